/* The step: moves a host's atoms under forces that are already summed, and holds their constraints.
 * It is independent of cp_engine. One handle takes calls from one thread at a time. */
#ifndef CLUSTERPAIR_STEP_H
#define CLUSTERPAIR_STEP_H

#include "clusterpair/coordinates.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cp_step cp_step;

typedef struct {
    int atoms[2];
    double length;
} cp_constraint;

typedef struct {
    int atom_count, constraint_count;
    const double *masses;             /* an atom whose mass is zero or infinite stays where it is */
    const cp_constraint *constraints; /* one between two such atoms is ignored */
} cp_topology;

typedef enum { CP_VERLET, CP_LANGEVIN_MIDDLE } cp_scheme;

typedef struct {
    cl_mem memory;
    int words; /* of 32 bits */
} cp_cleared;

#define CP_MAX_CLEARED 3

typedef struct {
    cp_scheme scheme;
    double step_size;
    double tolerance; /* of each constraint, relative to its length */
    cl_mem forces;    /* long[3][force_stride], scaled by 2^32 */
    int force_stride;

    /* CP_LANGEVIN_MIDDLE only. Atom i takes the xyz of the float4 random[first_random + i]. */
    double friction, thermal_energy;
    cl_mem random;
    int first_random;

    /* First subtracts the velocity of the centre of mass from every atom's; see cp_step_forget_momentum. */
    bool removes_drift;
    /* Leaves zeros in the atoms' forces, and in any other buffers named here. */
    bool clears_forces;
    cp_cleared cleared[CP_MAX_CLEARED];
} cp_move;

typedef struct {
    int loose_atoms, triangles, stars, patches, networks, pieces; /* see docs/internals/dynamics.md */
    long long whole_solves; /* how often a network's pieces disagreed, as of the last check */
} cp_step_description;

/* Checks the topology and keeps no pointer into it. Kernels are compiled when they are first needed. */
cp_status cp_step_create(const cp_host *host, const cp_coordinates *coordinates, const cp_topology *topology,
                         cp_step **step, cp_error *error);
void cp_step_destroy(cp_step *step); /* accepts NULL */

/* What the calls below came across. Each is the first such atom, or -1. */
typedef struct {
    int broken;   /* its constraints were far from converging, so it and its neighbours were made NaN */
    int strained; /* its constraints had no exact solution, and hold as closely as they can */
    int runaway;  /* its position or velocity is NaN, or beyond the limits of cp_runaways */
} cp_step_findings;

/* The next five order their work on the host's queue, and do not wait for it. */
cp_status cp_step_advance(cp_step *step, const cp_move *move, cp_error *error);

/* Corrects `displacements` (laid out like the velocities; w is overwritten) along the present directions of
 * the constraints, so that the positions plus them satisfy those. The positions do not change. */
cp_status cp_step_constrain_displacements(cp_step *step, cl_mem displacements, double tolerance,
                                          cp_error *error);

/* Corrects the velocities, so that no constraint's length changes by over `tolerance` of itself in 1 ps. */
cp_status cp_step_constrain_velocities(cp_step *step, double tolerance, cp_error *error);

/* The same, after the forces have acted on the velocities for `time`. */
cp_status cp_step_shift_velocities(cp_step *step, cl_mem forces, int force_stride, double time,
                                   double tolerance, cp_error *error);

/* Corrects positions that are not far off. Those whose constraints it cannot solve stay as they are. */
cp_status cp_step_correct_positions(cp_step *step, double tolerance, cp_error *error);

/* Corrects the positions, however far off they are, and waits for the device. They stay finite: constraints
 * that cannot be met count as strained. */
cp_status cp_step_constrain_positions(cp_step *step, double tolerance, cp_error *error);

/* Hands over the findings since the last check. Waits for the device if anything was launched since. */
cp_status cp_step_check(cp_step *step, cp_step_findings *findings, cp_error *error);

/* Whether a check is known to have a finding. It does not wait, and lags by at most twice the interval. */
bool cp_step_has_findings(const cp_step *step);
#define CP_CHECK_INTERVAL 64 /* launches */

/* For a host that judges each move and takes the bad ones back, which it may do by arithmetic. While this is
 * on, broken constraints make nothing NaN. */
void cp_step_keep_broken_moves(cp_step *step, bool keeps);

/* A move that removes the drift leaves the momentum for the next one. Call this after anything else has
 * changed the velocities. */
void cp_step_forget_momentum(cp_step *step);

void cp_step_describe(const cp_step *step, cp_step_description *description);

#ifdef __cplusplus
}
#endif
#endif
