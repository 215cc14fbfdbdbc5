/* A host that gives a cp_simulation buffers and seeded random numbers, and leaves the rest to it. */
#ifndef TESTS_SIMULATION_RIG_H
#define TESTS_SIMULATION_RIG_H

#include "clusterpair/simulation.h"
#include "host_fft.h"
#include "rig.h"
#include "step_rig.h"

enum { GAUSSIAN_BUFFERS = 64 };

typedef struct {
    step_rig *rig;
    cp_setup setup;
    cp_buffers buffers;
    cp_simulation *simulation;
    host_fft fft;
    cl_mem gaussians[GAUSSIAN_BUFFERS]; /* used in turn */
    int reservations;
    rng random, uniform; /* for the Gaussians, and for the barostats */
} simulation_rig;

/* With the molecules in its buffers, in the order of their numbers. It is stopped when the test ends. */
simulation_rig *simulation_rig_open(const molecules *m, cp_precision precision);
simulation_rig *simulation_rig_on(step_rig *r, const molecules *m);
/* Makes the simulation from the setup and the buffers. */
cp_status simulation_rig_start(simulation_rig *s);
/* Destroys the simulation, and checks that it leaked nothing. */
void simulation_rig_stop(void *opened);

/* Calls one of the simulation's functions under the rig's driver. */
#define SIMULATE(s, function, ...)                                                                           \
    WATCHED((s)->rig, cp_simulation_##function((s)->simulation, __VA_ARGS__, &(s)->rig->error))

/* Two atoms, a length and a strength for each. */
static inline cp_bonded_set harmonic_bonds(int group, int count, const int *atoms, const double *parameters) {
    return (cp_bonded_set){.kind = CP_HARMONIC_BONDS,
                           .group = group,
                           .term_count = count,
                           .point_count = 2,
                           .parameter_count = 2,
                           .points = atoms,
                           .parameters = parameters};
}

#endif
