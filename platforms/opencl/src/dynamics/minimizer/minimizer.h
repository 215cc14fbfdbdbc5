/* What cp_simulation_minimize keeps between calls. */
#ifndef CLUSTERPAIR_DYNAMICS_MINIMIZER_MINIMIZER_H
#define CLUSTERPAIR_DYNAMICS_MINIMIZER_MINIMIZER_H

#include "dynamics/constraints/solver.h"

#include "kernels/dynamics/constraints/tables.h"
#include "kernels/dynamics/minimizer/layout.h"

typedef struct {
    Buffer search; /* the Search, and the sections behind it */
    Buffer pulls;
    cp_step solver; /* of the constraints, on the pulls */
    MinimizerWork constants;
    int averaged_count; /* the tolerance is of a mean over this many */
    Kernel begin_search, place_trial, measure_trial, judge_trial;
    Pinned progress;
} Minimizer;

/* Makes the buffers and kernels on first use, for the atoms and constraints of the run's step. */
cp_status cp_minimizer_prepare(Minimizer *minimizer, const cp_step *step, cp_error *error);

#endif
