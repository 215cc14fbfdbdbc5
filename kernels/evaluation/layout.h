/* What the CPU and collect.cl share. It follows mesh/layout.h. */
#ifndef CLUSTERPAIR_EVALUATION_LAYOUT_H
#define CLUSTERPAIR_EVALUATION_LAYOUT_H

/* A count of zero leaves that output alone: weights.atom_count for the forces. */
typedef struct {
    Weights weights;
    Offset derivatives;
    int gathers, stride, host_stride, accumulator_count;
    int energy_rows, row_length;
    int derivative_rows, derivative_count, host_derivative_count;
} CollectScalars;

#endif
