#include "tallies.h"

#include <stdlib.h>

cp_status cp_tallies_start(Runtime *runtime, Tallies *tallies, int kind, int capacity) {
    const size_t columns = kind == TALLY_DETAILS ? COLUMN_COUNT : kind == TALLY_ENERGY ? 1 : 0;
    *tallies = (Tallies){.rows = tallies->rows, .kind = kind};
    return cp_buffer_reserve(runtime, &tallies->rows, (size_t)capacity * columns * runtime->mixed_size);
}

static void add_cell(cp_result *result, bool is_direct, int column, double value) {
    static const cp_term direct_terms[] = {[COLUMN_LJ] = CP_TERM_LENNARD_JONES,
                                           [COLUMN_COULOMB] = CP_TERM_COULOMB,
                                           [COLUMN_LJ_14] = CP_TERM_LENNARD_JONES_14,
                                           [COLUMN_COULOMB_14] = CP_TERM_COULOMB_14};
    static const int axes[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    if (column >= COLUMN_VIRIAL) {
        const int i = axes[column - COLUMN_VIRIAL][0], j = axes[column - COLUMN_VIRIAL][1];
        result->virial[j][i] = result->virial[i][j] += value;
    } else if (is_direct) {
        result->terms[direct_terms[column]] += value;
    } else {
        result->terms[column == COLUMN_LJ ? CP_TERM_LJ_RECIPROCAL : CP_TERM_COULOMB_RECIPROCAL] += value;
    }
}

cp_status cp_tallies_add_details(const Queue *queue, const Tallies *tallies, cp_result *result) {
    const size_t count = (size_t)tallies->row_count * COLUMN_COUNT, size = queue->runtime->mixed_size;
    void *cells = calloc(count + 1, size);
    if (cells == NULL)
        return FAIL(queue->runtime->error, CP_OUT_OF_MEMORY, "out of host memory");
    const cp_status status = cp_buffer_read(queue, &tallies->rows, count * size, cells);
    for (size_t k = 0; k < count && status == CP_OK; k++)
        add_cell(result, (int)(k / COLUMN_COUNT) < tallies->direct_rows, (int)(k % COLUMN_COUNT),
                 size == sizeof(double) ? ((const double *)cells)[k] : ((const float *)cells)[k]);
    free(cells);
    return status;
}
