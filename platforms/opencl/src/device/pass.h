/* One attempt at an evaluation, as all its launches see it; state.cl and sums.cl are the kernels' side. An
 * evaluation takes a second pass if its lists were stale. */
#ifndef CLUSTERPAIR_DEVICE_PASS_H
#define CLUSTERPAIR_DEVICE_PASS_H

#include "device/launch.h"

/* What a pass is asked for, and the rows in which its work-groups leave all but the forces. */
typedef struct {
    bool forces;
    int tally_kind;       /* TALLY_NOTHING, TALLY_ENERGY or TALLY_DETAILS */
    int derivative_count; /* the same in every pass of an engine */
    Buffer tallies;
    Offset derivatives; /* their rows, one for each direct row */
    int row_count;
    int direct_rows; /* these come first, and the reciprocal ones follow */
} Outputs;

typedef struct {
    cl_ulong number;
    cl_uint ticket; /* as in a cp_request */
    Box box;        /* for the CPU's terms: no launch depends on it. Without periodicity the unit cube */
    cl_mem host_positions, status, state;
    Outputs *outputs;
    bool adds_cutoff_steps; /* to the forces and the virial of TALLY_DETAILS; see cutoff_step.cl */
    bool follows_its_like;  /* the last had the same positions, forces and tallies, but other globals */
} Pass;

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

#endif
