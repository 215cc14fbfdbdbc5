#include "atoms/stages.h"

cp_status cp_form_clusters(Queue *queue, const Atoms *atoms, const Pass *pass, const Buffer *sorted,
                           InertTest last, int list_count) {
    const ClusterScalars scalars = {.atom_count = atoms->count,
                                    .stride = atoms->stride,
                                    .periodic = atoms->periodic,
                                    .list_count = list_count,
                                    .inert_column = last.column,
                                    .inert_component = last.component};
    return LAUNCH(queue, &atoms->assign_slots, groups_for(&atoms->assign_slots, atoms->count), AS_IS(scalars),
                  BUFFER(*sorted), MEMORY(pass->host_positions), BUFFER(atoms->columns), BUFFER(atoms->order),
                  MEMORY(pass->status), MEMORY(pass->state));
}
