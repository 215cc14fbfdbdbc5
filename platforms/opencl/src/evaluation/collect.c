#include "evaluation/collect.h"

#include "evaluation/state.h"

static bool has_mesh(const cp_engine *engine) {
    bool has = false;
    for (int k = 0; k < engine->forces.count; k++)
        has |= engine->forces.items[k].reciprocal.coulomb.sums.memory != NULL;
    return has;
}

void cp_collect_draft(const cp_engine *engine, Gathering gathering, Draft *draft) {
    cp_gather_draft(&engine->runtime, gathering, draft);
    DRAFT_INCLUDE(draft, cp_source_evaluation_layout, cp_source_evaluation_collect);
    DRAFT_DEFINE(draft, {"HAS_MESH", has_mesh(engine)});
}

Delivery cp_collect_hand_over(cp_engine *engine) {
    const Atoms *atoms = &engine->forces.atoms;
    engine->is_handed_over = engine->request.pace.ticket != 0 && !engine->joint.is_used &&
                             engine->left_mesh.mesh == NULL && engine->side_done == NULL;
    if (!engine->is_handed_over)
        return (Delivery){0};
    return (Delivery){atoms->force_planes.memory, atoms->order.memory, atoms->count, atoms->stride};
}

CollectScalars cp_collect_scalars(const cp_engine *engine, Gathering gathering) {
    const cp_request *request = &engine->request;
    const Atoms *atoms = &engine->forces.atoms;
    const Outputs *outputs = &engine->outputs;
    const Mesh *mesh = engine->left_mesh.mesh;
    CollectScalars scalars = {
        .weights = mesh != NULL ? cp_mesh_weights(engine->left_mesh, WEIGHT_IS_CHARGE) : (Weights){0},
        .derivatives = outputs->derivatives,
        .job_count = divide_up(atoms->count, gathering.atoms),
        .gathers = mesh != NULL && outputs->forces,
        .stride = atoms->stride,
        .host_stride = request->force_stride,
        .accumulator_count = request->energy_count,
        .energy_rows = request->want & CP_WANT_ENERGY ? outputs->row_count : 0,
        .row_length = row_length(outputs),
        .derivative_rows = outputs->direct_rows,
        .derivative_count = request->derivatives != NULL ? outputs->derivative_count : 0,
        .host_derivative_count = request->derivative_count};
    scalars.weights.atom_count = outputs->forces ? atoms->count : 0;
    return scalars;
}

cp_status cp_collect(cp_engine *engine) {
    const cp_request *request = &engine->request;
    const Atoms *atoms = &engine->forces.atoms;
    if (engine->is_handed_over)
        return CP_OK;
    const Gathering gathering =
        has_mesh(engine) ? cp_gather_plan(&engine->runtime, atoms->count) : NO_GATHERING;
    if (engine->collect.handle == NULL) {
        Draft draft = {0};
        cp_collect_draft(engine, gathering, &draft);
        TRY(cp_draft_build_one(&engine->runtime, &draft, "collect", &engine->collect));
    }
    const CollectScalars scalars = cp_collect_scalars(engine, gathering);
    cp_queue_enter_stage(&engine->main_queue, CP_STAGE_GATHER);
    /* Intel's compiler for CPUs loads the box from the slots even if nothing is gathered. */
    return LAUNCH(
        &engine->main_queue, &engine->collect, scalars.job_count, AS_IS(scalars), BUFFER(atoms->force_planes),
        BUFFER(atoms->order), MEMORY_IF(has_mesh(engine), atoms->slots.memory),
        MEMORY_IF(scalars.gathers, engine->left_mesh.mesh->potential.memory), TALLIES(&engine->outputs),
        MEMORY(request->forces), MEMORY_IF(scalars.energy_rows > 0, request->energies),
        MEMORY_IF(scalars.derivative_count > 0, request->derivatives),
        MEMORY_IF(gathering.uses_tile, engine->pass.status));
}
