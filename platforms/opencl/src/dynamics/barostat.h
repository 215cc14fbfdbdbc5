/* A Monte Carlo barostat. A move takes two potential energies and nothing else, and the positions stay on the
 * device. */
#ifndef CLUSTERPAIR_DYNAMICS_BAROSTAT_H
#define CLUSTERPAIR_DYNAMICS_BAROSTAT_H

#include "clusterpair/simulation.h"
#include "dynamics/box_trials.h"
#include "dynamics/scaling.h"

typedef struct {
    cp_barostat settings;
    long long steps_since_move;
    Reach reaches[3];
    Scaler scaler;
} Barostat;

/* Tries a move if one is due. */
cp_status cp_barostat_count_step(Barostat *barostat, cp_simulation *run, bool *spoils_forces,
                                 cp_error *error);

#endif
