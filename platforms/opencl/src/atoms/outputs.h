/* What a pass is asked for, and the rows in which its work-groups leave all but the forces; see sums.cl. */
#ifndef CLUSTERPAIR_ATOMS_OUTPUTS_H
#define CLUSTERPAIR_ATOMS_OUTPUTS_H

#include "device/buffer.h"

typedef struct {
    bool forces;
    int tally_kind;       /* TALLY_NOTHING, TALLY_ENERGY or TALLY_DETAILS */
    int derivative_count; /* the same in every pass of an engine */
    Buffer tallies;
    Offset derivatives; /* their rows, one for each direct row */
    int row_count;
    int direct_rows; /* these come first, and the reciprocal ones follow */
} Outputs;

/* Starts a pass in which at most `capacity` rows are claimed. */
cp_status cp_outputs_start(Runtime *runtime, Outputs *outputs, unsigned want, int capacity);

/* Returns the first of `count` new rows. */
static inline int claim_rows(Outputs *outputs, int count) {
    outputs->row_count += count;
    return outputs->row_count - count;
}

static inline int row_length(const Outputs *outputs) {
    return outputs->tally_kind == TALLY_DETAILS ? COLUMN_COUNT : outputs->tally_kind == TALLY_ENERGY;
}

#define TALLIES(outputs)                                                                                     \
    MEMORY_IF(row_length(outputs) + (outputs)->derivative_count > 0, (outputs)->tallies.memory)

/* Waits for a pass of TALLY_DETAILS, and adds its terms and virial to `result`. */
cp_status cp_outputs_add_details(const Queue *queue, const Outputs *outputs, cp_result *result);

#endif
