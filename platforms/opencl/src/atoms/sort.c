#include "atoms/stages.h"

cp_status cp_sort(Queue *queue, const Atoms *atoms, const Pass *pass, const Buffer **sorted) {
    const SortScalars runs = {.atom_count = atoms->count,
                              .periodic = atoms->periodic,
                              .cells_per_nm = 16 / atoms->reference_cutoff};
    cp_queue_enter_stage(queue, CP_STAGE_SORT);
    TRY(LAUNCH(queue, &atoms->sort_runs, divide_up(atoms->count, SORT_RUN), SCALARS(runs),
               MEMORY(pass->host_positions), BUFFER(atoms->keys[0]), MEMORY(pass->state)));
    int from = 0;
    for (int length = SORT_RUN; length < atoms->count; length *= MERGE_WAYS, from = 1 - from) {
        const MergeScalars merge = {.key_count = atoms->count, .run_length = length};
        TRY(LAUNCH(queue, &atoms->merge_runs, groups_for(&atoms->merge_runs, atoms->count), AS_IS(merge),
                   BUFFER(atoms->keys[from]), BUFFER(atoms->keys[1 - from])));
    }
    *sorted = &atoms->keys[from];
    return CP_OK;
}
