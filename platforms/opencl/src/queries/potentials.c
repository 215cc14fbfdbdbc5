#include "queries/potentials.h"

#include "mesh/stages.h"
#include "model/method.h"

static bool sums_waves(const Force *force) {
    return !uses_mesh(&force->nonbonded->parameters.model);
}

static cp_status build_kernels(Queries *queries, bool for_waves) {
    const View *view = &queries->view;
    if (queries->potentials[for_waves].handle != NULL)
        return CP_OK;
    const char *const sources[] = {QUERY_LAYOUTS, for_waves ? cp_source_mesh_influence : "",
                                   for_waves ? cp_source_mesh_waves : cp_source_mesh_splines,
                                   cp_source_queries_potentials};
    const Define defines[] = {{"SUMS_WAVES", for_waves}};
    const Export exports[] = {{"mask", &queries->masks[for_waves]},
                              {"potentials", &queries->potentials[for_waves]}};
    return cp_build(view->runtime, (Recipe){ITEMS(sources), ITEMS(defines), ITEMS(exports)});
}

static cp_status read_plane(Queries *queries, const Force *force, Targets targets, int plane, GridSize size,
                            float curvature, const Buffer *field) {
    const View *view = &queries->view;
    const Atoms *atoms = view->atoms;
    const Kernel *kernel = &queries->potentials[sums_waves(force)];
    const PotentialScalars scalars = {.points = column_place(view->runtime, atoms, force->term->points),
                                      .targets = targets.atoms,
                                      .results = targets.results + (size_t)plane * (size_t)targets.count *
                                                                       view->runtime->mixed_size,
                                      .size = size,
                                      .curvature = curvature,
                                      .stride = atoms->stride,
                                      .target_count = targets.count,
                                      .box = atoms->sections.box};
    return LAUNCH(targets.queue, kernel, groups_for(kernel, targets.count), AS_IS(scalars),
                  BUFFER(atoms->slots), BUFFER(atoms->order), BUFFER(*targets.words), BUFFER(*field),
                  BUFFER(*targets.output));
}

/* One power of the weights feels the complementary one. */
static cp_status solve_power(MeshJob job, int power) {
    ConversionScalars conversion;
    TRY(cp_spread(job, GRID_POWERS - 1 - power, &conversion));
    TRY(cp_host_transform_forward(job, conversion, 0));
    TRY(cp_host_transform_solve(job, false, binomial(GRID_POWERS - 1, power)));
    return cp_host_transform_back(job, 0);
}

static cp_status enqueue(Queries *queries, Force *force, const Atoms *sources, bool is_solved,
                         Targets targets) {
    const View *view = &queries->view;
    Reciprocal *reciprocal = &force->reciprocal;
    Outputs outputs = {.forces = !sums_waves(force)};
    Pass pass = *view->pass;
    pass.outputs = &outputs;
    if (sums_waves(force)) {
        const int *limit = force->nonbonded->parameters.model.coulomb_mesh.size;
        if (!is_solved)
            TRY(cp_waves_enqueue(targets.queue, &reciprocal->waves, force->nonbonded, sources, &pass));
        return read_plane(queries, force, targets, 0, (GridSize){limit[0], limit[1], limit[2]}, 0,
                          &reciprocal->waves.amplitudes);
    }
    for (int plane = 0; plane < targets.plane_count; plane++) {
        Mesh *mesh = plane == 0 ? &reciprocal->coulomb : &reciprocal->dispersion;
        const MeshJob job = {.queue = targets.queue,
                             .mesh = mesh,
                             .force = force->nonbonded,
                             .atoms = sources,
                             .pass = &pass,
                             .leaves_gather = true};
        if (mesh->couples_powers)
            TRY(solve_power(job, plane - 1));
        else if (!is_solved)
            TRY(cp_mesh_enqueue(job));
        TRY(read_plane(queries, force, targets, plane, mesh->size, mesh->curvature, &mesh->potential));
    }
    return CP_OK;
}

bool cp_potentials_are_left(const View *view, const Force *force, int plane_count) {
    return plane_count == 0 || (view->pass->outputs->forces &&
                                (plane_count == 1 || !force->reciprocal.dispersion.couples_powers));
}

cp_status cp_potentials_of_all(Queries *queries, Force *force, Targets targets) {
    const View *view = &queries->view;
    TRY(build_kernels(queries, sums_waves(force)));
    return enqueue(queries, force, view->atoms, view->pass->outputs->forces, targets);
}

cp_status cp_potentials_of_group(Queries *queries, Force *force, int list, int group, Targets targets) {
    const View *view = &queries->view;
    Runtime *runtime = view->runtime;
    const Kernel *mask = &queries->masks[sums_waves(force)];
    Atoms sources = *view->atoms;
    TRY(build_kernels(queries, sums_waves(force)));
    TRY(cp_buffer_reserve(runtime, &queries->masked_slots, sources.slots.bytes));
    TRY_CL(runtime->error, clEnqueueCopyBuffer, view->queue->handle, sources.slots.memory,
           queries->masked_slots.memory, 0, 0, sources.slots.bytes, 0, NULL, NULL);
    sources.slots = queries->masked_slots;
    const MaskScalars scalars = {.points = column_place(runtime, &sources, force->term->points),
                                 .lj = sources.sections.values +
                                       column_place(runtime, &sources, force->term->column),
                                 .atom_count = sources.count,
                                 .list = list,
                                 .group = group};
    TRY(LAUNCH(view->queue, mask, groups_for(mask, sources.count), AS_IS(scalars), BUFFER(queries->labels),
               BUFFER(sources.order), BUFFER(sources.slots)));
    return enqueue(queries, force, &sources, false, targets);
}
