/* What the CPU and the evaluation's kernels share. It follows mesh/layout.h. */
#ifndef CLUSTERPAIR_EVALUATION_LAYOUT_H
#define CLUSTERPAIR_EVALUATION_LAYOUT_H

/* A count of zero leaves that output alone: weights.atom_count for the forces. */
typedef struct {
    Weights weights;
    Offset derivatives;
    int job_count, gathers, stride, host_stride, accumulator_count;
    int energy_rows, row_length;
    int derivative_rows, derivative_count, host_derivative_count;
} CollectScalars;

/* What the work-groups of a joint launch count. Each count has a cache line of its own. */
#define DONE_SPREAD 0
#define DONE_FORWARD_Z 1
#define DONE_FORWARD_Y 2
#define DONE_SOLVE 3
#define DONE_INVERSE_Y 4
#define DONE_INVERSE_Z 5
#define DONE_DIRECT 6 /* the pairs' jobs, and the bonded terms' work-groups */
#define CONVOLUTION_JOBS_DRAWN 7
#define PAIR_JOBS_DRAWN 8
#define COUNT_KINDS 9
#define COUNT_SPACING 32

/* The roles of its work-groups, in their order. The first ones that take pairs do so beside the spread. */
#define TAKES_EARLY_PAIRS 0
#define TAKES_SPREAD 1
#define TAKES_CONVOLUTION 2
#define TAKES_BONDED 3
#define TAKES_PAIRS 4
#define TAKES_COLLECTION 5

typedef struct {
    int groups[TAKES_COLLECTION];
    int pair_jobs;
    int turn; /* which of two sets of counts it uses. It clears the other */
} JointRoles;

#endif
