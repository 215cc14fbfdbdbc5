/* Moves a run's atoms to a local minimum of its energy. */
#ifndef CLUSTERPAIR_DYNAMICS_MINIMIZER_MINIMIZER_H
#define CLUSTERPAIR_DYNAMICS_MINIMIZER_MINIMIZER_H

#include "clusterpair/minimizer.h"
#include "device/pinned.h"
#include "dynamics/coordinates.h"
#include "dynamics/run.h"

#include "kernels/dynamics/constraints/tables.h"
#include "kernels/dynamics/minimizer/layout.h"

typedef struct {
    Coordinates host;
    Buffer search; /* the Search, and the sections behind it */
    Buffer pulls;
    cp_step *solver; /* of the constraints, on the pulls */
    MinimizerWork constants;
    int averaged_count; /* the tolerance is of a mean over this many */
    Kernel begin_search, place_trial, measure_trial, judge_trial;
    Pinned progress;
} Minimizer;

cp_status cp_minimizer_create(const Run *run, Minimizer **minimizer, cp_error *error);
void cp_minimizer_destroy(Minimizer *minimizer); /* accepts NULL */

/* As cp_simulation_minimize, but atoms without mass end where they began. */
cp_status cp_minimize(Minimizer *minimizer, Run *run, const cp_minimization *task, cp_progress *progress,
                      cp_error *error);

#endif
