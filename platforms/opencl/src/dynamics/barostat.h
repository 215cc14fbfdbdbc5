/* A Monte Carlo barostat. A move takes two potential energies and nothing else, and the positions stay on the
 * device. */
#ifndef CLUSTERPAIR_DYNAMICS_BAROSTAT_H
#define CLUSTERPAIR_DYNAMICS_BAROSTAT_H

#include "dynamics/box_trials.h"
#include "dynamics/run.h"

struct Barostat {
    cp_barostat settings;
    long long steps_since_move;
    Reach reaches[3];
    cp_scaling *scaling; /* made for the first move */
    int molecule_count;
    int molecule_of_atom[];
};

cp_status cp_barostat_create(const Run *run, const cp_barostat *settings, const int *molecule_of_atom,
                             int molecule_count, Barostat **barostat, cp_error *error);
void cp_barostat_destroy(Barostat *barostat);

/* Tries a move if one is due. */
cp_status cp_barostat_count_step(Barostat *barostat, Run *run, bool *spoils_forces, cp_error *error);

#endif
