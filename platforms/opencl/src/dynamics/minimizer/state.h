/* What a cp_minimizer holds. */
#ifndef CLUSTERPAIR_DYNAMICS_MINIMIZER_STATE_H
#define CLUSTERPAIR_DYNAMICS_MINIMIZER_STATE_H

#include "clusterpair/minimizer.h"
#include "device/pinned.h"
#include "dynamics/coordinates.h"

#include "kernels/dynamics/constraints/tables.h"
#include "kernels/dynamics/minimizer/layout.h"

struct cp_minimizer {
    Coordinates host;
    Buffer search; /* the Search, and the sections behind it */
    Buffer pulls;
    cp_step *solver; /* of the constraints, on the pulls */
    MinimizerWork constants;
    int averaged_count; /* the tolerance is of a mean over this many */
    Kernel begin_search, place_trial, measure_trial, judge_trial;
    Pinned progress;
};

#endif
