/* When replicas search. One whose list goes stale must search and repeat its steps alone, while the device is
 * nearly idle. So all search together, a little before the first list is likely to. The schedule follows from
 * the trajectories alone, so the bits repeat. */
#ifndef CLUSTERPAIR_REPLICAS_PACE_H
#define CLUSTERPAIR_REPLICAS_PACE_H

#include "dynamics/run.h"

typedef struct {
    double period;     /* in steps */
    double good_lists; /* that have lasted their period since one did not */
} Pace;

Pace cp_pace_start(void);

/* Searches, and takes the steps. Adds 1 to `stale_count` if a list did not last for them. */
cp_status cp_pace_take_steps(Run *run, const cp_integrator *integrator, int step_count, int *stale_count,
                             cp_error *error);

/* After so many replicas have taken those steps. */
void cp_pace_learn(Pace *pace, int step_count, int replica_count, int stale_count);

#endif
