/* What the CPU and collect.cl share. It follows mesh/layout.h. */
#ifndef CLUSTERPAIR_STEP_LAYOUT_H
#define CLUSTERPAIR_STEP_LAYOUT_H

/* A count of zero leaves that output alone: weights.atom_count for the forces. */
typedef struct {
    Weights weights;
    Offset pass, derivatives;
    int gathers, stride, host_stride, accumulator_count;
    int energy_rows, row_length;
    int derivative_rows, derivative_count, host_derivative_count;
    REALS_FOLLOW;
    Box box;
} CollectScalars;

#endif
