#include "evaluation/outputs.h"

#include <stdlib.h>

cp_status cp_outputs_start(Runtime *runtime, Outputs *outputs, unsigned want, int capacity) {
    outputs->forces = (want & CP_WANT_FORCES) != 0;
    outputs->tally_kind = want & CP_WANT_DETAILS  ? TALLY_DETAILS
                          : want & CP_WANT_ENERGY ? TALLY_ENERGY
                                                  : TALLY_NOTHING;
    outputs->row_count = outputs->direct_rows = 0;
    const size_t column_bytes = (size_t)capacity * runtime->mixed_size;
    const Section sections[] = {{&outputs->derivatives, column_bytes * (size_t)outputs->derivative_count},
                                {0}};
    return cp_buffer_reserve_sections(runtime, &outputs->tallies, column_bytes * (size_t)row_length(outputs),
                                      sections);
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
    } else if (column == COLUMN_CUSTOM) {
        result->custom_energy += value;
    } else if (is_direct) {
        result->terms[direct_terms[column]] += value;
    } else {
        result->terms[column == COLUMN_LJ ? CP_TERM_LJ_RECIPROCAL : CP_TERM_COULOMB_RECIPROCAL] += value;
    }
}

cp_status cp_outputs_add_details(const Queue *queue, const Outputs *outputs, cp_result *result) {
    const size_t count = (size_t)outputs->row_count * COLUMN_COUNT;
    double *cells = NULL;
    TRY(ALLOCATE(queue->runtime->error, cells, count));
    const cp_status status = cp_buffer_read_mixed(queue, &outputs->tallies, 0, count, cells);
    for (size_t k = 0; k < count && status == CP_OK; k++)
        add_cell(result, (int)(k / COLUMN_COUNT) < outputs->direct_rows, (int)(k % COLUMN_COUNT), cells[k]);
    free(cells);
    return status;
}
