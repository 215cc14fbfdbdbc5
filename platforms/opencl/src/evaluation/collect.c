#include "evaluation/collect.h"

#include "evaluation/state.h"
#include "kernels/evaluation/layout.h"

static cp_status build_kernel(cp_engine *engine) {
    bool has_mesh = false;
    for (int k = 0; k < engine->forces.count; k++)
        has_mesh |= engine->forces.items[k].reciprocal.coulomb.sums.memory != NULL;
    const char *const sources[] = {cp_source_mesh_layout, cp_source_evaluation_layout, cp_source_mesh_splines,
                                   cp_source_mesh_interpolate, cp_source_evaluation_collect};
    const Define defines[] = {{"HAS_MESH", has_mesh},
                              {"GATHER_LANES", has_mesh ? gather_lanes(&engine->runtime) : 1}};
    const Export exports[] = {{"collect", &engine->collect}};
    return cp_build(&engine->runtime, (Recipe){ITEMS(sources), ITEMS(defines), ITEMS(exports)});
}

Delivery cp_collect_hand_over(cp_engine *engine) {
    const Atoms *atoms = &engine->forces.atoms;
    engine->is_handed_over =
        engine->request.pace.ticket != 0 && engine->left_mesh.mesh == NULL && engine->side_done == NULL;
    if (!engine->is_handed_over)
        return (Delivery){0};
    return (Delivery){atoms->force_planes.memory, atoms->order.memory, atoms->count, atoms->stride};
}

cp_status cp_collect(cp_engine *engine) {
    const cp_request *request = &engine->request;
    const Atoms *atoms = &engine->forces.atoms;
    const Outputs *outputs = &engine->outputs;
    const Mesh *mesh = engine->left_mesh.mesh;
    if (engine->is_handed_over)
        return CP_OK;
    if (engine->collect.handle == NULL)
        TRY(build_kernel(engine));
    CollectScalars scalars = {
        .weights = mesh != NULL ? cp_mesh_weights(engine->left_mesh, WEIGHT_IS_CHARGE) : (Weights){0},
        .derivatives = outputs->derivatives,
        .gathers = mesh != NULL,
        .stride = atoms->stride,
        .host_stride = request->force_stride,
        .accumulator_count = request->energy_count,
        .energy_rows = request->want & CP_WANT_ENERGY ? outputs->row_count : 0,
        .row_length = row_length(outputs),
        .derivative_rows = outputs->direct_rows,
        .derivative_count = request->derivatives != NULL ? outputs->derivative_count : 0,
        .host_derivative_count = request->derivative_count};
    scalars.weights.atom_count = outputs->forces ? atoms->count : 0;
    cp_queue_enter_stage(&engine->main_queue, CP_STAGE_GATHER);
    return LAUNCH(&engine->main_queue, &engine->collect, gather_groups(&engine->collect, atoms->count),
                  AS_IS(scalars), BUFFER(atoms->force_planes), BUFFER(atoms->order),
                  MEMORY_IF(mesh != NULL, atoms->slots.memory),
                  MEMORY_IF(mesh != NULL, mesh->potential.memory), TALLIES(outputs), MEMORY(request->forces),
                  MEMORY_IF(scalars.energy_rows > 0, request->energies),
                  MEMORY_IF(scalars.derivative_count > 0, request->derivatives));
}
