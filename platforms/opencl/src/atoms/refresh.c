#include "atoms/stages.h"

static cp_status bound_districts(Queue *queue, const Atoms *atoms, const Pass *pass, cl_event *done) {
    const DistrictScalars scalars = {.sections = atoms->sections,
                                     .super_count = atoms->stride / SUPER_SIZE,
                                     .cutoff = atoms->longest_cutoff};
    const int groups = groups_for(&atoms->bound_districts, divide_up(scalars.super_count, DISTRICT_SUPERS));
    cp_queue_enter_stage(queue, CP_STAGE_SEARCH);
    return LAUNCH_MARKED(queue, &atoms->bound_districts, groups, done, SCALARS(scalars), BUFFER(atoms->slots),
                         MEMORY(pass->status));
}

cp_status cp_refresh(Queue *queue, Atoms *atoms, const Pass *pass, cl_event *done) {
    const bool is_new = !atoms->is_sorted;
    const RefreshScalars scalars = {.sections = atoms->sections,
                                    .scalars = atoms->scalars,
                                    .pass = pass->number,
                                    .ticket = pass->ticket,
                                    .atom_count = atoms->count,
                                    .stride = atoms->stride,
                                    .periodic = atoms->periodic,
                                    .sets_anchors = is_new,
                                    .point_columns = atoms->point_columns,
                                    .copied_columns =
                                        is_new || atoms->values_are_stale ? atoms->value_columns : 0,
                                    .sum_planes = atoms->sum_planes,
                                    .buffer = cp_atoms_list_radius(atoms, 0),
                                    .shortest_cutoff = atoms->shortest_cutoff,
                                    .cutoff = atoms->longest_cutoff};
    atoms->values_are_stale = false;
    cp_queue_enter_stage(queue, CP_STAGE_REFRESH);
    TRY(LAUNCH_MARKED(queue, &atoms->refresh, atoms->stride / SUPER_SIZE, is_new ? NULL : done,
                      SCALARS(scalars), MEMORY(pass->host_positions), BUFFER(atoms->order),
                      BUFFER(atoms->columns), BUFFER(atoms->slots), BUFFER(atoms->force_planes),
                      MEMORY(pass->status), MEMORY(pass->state)));
    return is_new ? bound_districts(queue, atoms, pass, done) : CP_OK;
}

cp_status cp_atoms_refresh_values(Queue *queue, Atoms *atoms) {
    const ValueScalars scalars = {.sections = atoms->sections,
                                  .scalars = atoms->scalars,
                                  .slot_count = atoms->cluster_count * CLUSTER_SIZE,
                                  .stride = atoms->stride,
                                  .point_columns = atoms->point_columns,
                                  .value_columns = atoms->value_columns,
                                  .sum_planes = atoms->sum_planes};
    if (!atoms->values_are_stale && atoms->sum_planes == 0)
        return CP_OK;
    atoms->values_are_stale = false;
    cp_queue_enter_stage(queue, CP_STAGE_REFRESH);
    return LAUNCH(queue, &atoms->refresh_values, atoms->stride / SUPER_SIZE, AS_IS(scalars),
                  BUFFER(atoms->order), BUFFER(atoms->columns), BUFFER(atoms->slots),
                  MEMORY_IF(atoms->sum_planes > 0, atoms->force_planes.memory));
}
