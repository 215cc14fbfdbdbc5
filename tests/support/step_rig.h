/* A host for cp_step: its buffers, and the comparison of its moves with the oracle's. */
#ifndef TESTS_STEP_RIG_H
#define TESTS_STEP_RIG_H

#include "driver.h"
#include "molecules.h"

typedef struct {
    cp_host host;
    struct Runtime *runtime; /* owns what the parts make */
    cp_step *step;
    cp_coordinates atoms;
    cl_mem forces, random, displacements;
    int count;
    driver driver;
    cp_error error;
} step_rig;

/* With the molecules in its buffers, but no handle. It is closed when the test ends. */
step_rig *step_rig_without_handle(const molecules *m, cp_precision precision);
step_rig *step_rig_open(const molecules *m, cp_precision precision);
/* Makes the runtime, for parts of the test's own. */
cp_status step_rig_attach(step_rig *r);
/* Also makes the step, and plans it. */
cp_status step_rig_start(step_rig *r, const molecules *m);
/* Releases the runtime, and checks that nothing leaked. */
void step_rig_stop(step_rig *r);

void step_rig_write(step_rig *r, const molecules *m);
void step_rig_write_vectors(step_rig *r, cl_mem buffer, double (*vectors)[3]);
void step_rig_read_vectors(step_rig *r, cl_mem buffer, double (*vectors)[3]);
/* Fills the positions, velocities and forces. */
void step_rig_read(step_rig *r, molecules *m);

/* 2 fs, with strong friction and as tight a tolerance as suits the precision. It removes the drift. */
cp_move step_rig_move(const step_rig *r, cp_scheme scheme);

void check_vectors(const char *what, int count, double (*found)[3], double (*expected)[3], double tolerance);
/* `tolerance` is relative, and `rounding` in nm. */
void check_lengths(const molecules *m, double tolerance, double rounding);
/* Makes the move on the device and on the CPU, and compares them. Then `m` holds the device's state. */
void check_move(step_rig *r, molecules *m, const cp_move *move);
cp_step_findings step_rig_findings(step_rig *r);
void check_no_findings(step_rig *r);

typedef struct {
    int loose_atoms, triangles, stars, patches, networks, pieces; /* see docs/internals/dynamics.md */
    long long whole_solves;                                       /* how often a network's pieces disagreed */
} step_description;

step_description step_rig_describe(step_rig *r);

#endif
