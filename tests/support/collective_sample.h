/* A collective force with one of everything: FACTOR times an RMSD times a spring between two centroids. */
#ifndef TESTS_COLLECTIVE_SAMPLE_H
#define TESTS_COLLECTIVE_SAMPLE_H

#include "simulation_rig.h"

#define FACTOR 3.0
/* The spring has no length, and joins the mean of the first few atoms to that of all the others. */
#define STIFFNESS 4.0
enum { FEW = 3 };
/* The reference is the atoms' own shape, turned and so much larger. */
#define SWELLING 1.25

/* Adds the sets to the simulation, which must have none. The function's derivative by FACTOR is output 0. */
cp_collective collective_sample(simulation_rig *s, const molecules *m);

#endif
