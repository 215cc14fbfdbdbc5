#include "atoms/stages.h"

/* The curve's cells are near cubes, and each edge of a periodic box holds a power of two of them. */
static void choose_cells(const Atoms *atoms, const Box *box, double cells_per_nm[3]) {
    const double edges[3] = {box->vectors.ax, box->vectors.by, box->vectors.cz};
    const double longest = fmax(edges[0], fmax(edges[1], edges[2])), cutoff = atoms->reference_cutoff;
    for (int axis = 0; axis < 3; axis++) {
        const int halvings = smaller((int)lround(log2(longest / edges[axis])), CURVE_BITS);
        cells_per_nm[axis] = atoms->periodic ? ldexp(1 / edges[axis], CURVE_BITS - halvings)
                                             : 16 / (cutoff < MAX_COORDINATE ? cutoff : 1);
    }
}

cp_status cp_sort(Queue *queue, const Atoms *atoms, const Pass *pass, const Buffer **sorted) {
    SortScalars runs = {.atom_count = atoms->count, .periodic = atoms->periodic};
    choose_cells(atoms, &pass->box, runs.cells_per_nm);
    cp_queue_enter_stage(queue, CP_STAGE_SORT);
    TRY(LAUNCH(queue, &atoms->sort_runs, divide_up(atoms->count, SORT_RUN), SCALARS(runs),
               MEMORY(pass->host_positions), BUFFER(atoms->keys[0]), MEMORY(pass->states)));
    int from = 0;
    for (int length = SORT_RUN; length < atoms->count; length *= MERGE_WAYS, from = 1 - from) {
        const MergeScalars merge = {.key_count = atoms->count, .run_length = length};
        TRY(LAUNCH(queue, &atoms->merge_runs, groups_for(&atoms->merge_runs, atoms->count), AS_IS(merge),
                   BUFFER(atoms->keys[from]), BUFFER(atoms->keys[1 - from])));
    }
    *sorted = &atoms->keys[from];
    return CP_OK;
}
