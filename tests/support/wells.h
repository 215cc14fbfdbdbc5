/* A host for a simulation's minimizer. Each atom lies in a harmonic well of its own, which the CPU evaluates.
 */
#ifndef TESTS_WELLS_H
#define TESTS_WELLS_H

#include "simulation_rig.h"

typedef struct {
    simulation_rig *host; /* half of the energy is in its accumulators */
    step_rig *rig;
    molecules *now; /* as of the last evaluation */
    double centres[MAX_MOLECULE_ATOMS][3], stiffnesses[MAX_MOLECULE_ATOMS];
    cp_minimization task;
    cp_progress progress;
} wells;

/* The wells are up to 0.05 nm away along each axis, and their stiffnesses span a factor of a thousand. */
wells *wells_open(const molecules *m, cp_precision precision);

/* Reads the positions, and leaves them with their forces in `now` and on the device. */
double wells_energy(wells *w);

/* Makes a simulation, runs the task, and checks that nothing leaked. */
cp_status wells_minimize(wells *w);

#endif
