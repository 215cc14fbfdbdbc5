/* The step: moves a host's atoms under forces that are already summed, and holds their constraints. Its
 * structure is in constraints/solver.h. */
#ifndef CLUSTERPAIR_DYNAMICS_STEP_H
#define CLUSTERPAIR_DYNAMICS_STEP_H

#include "clusterpair/coordinates.h"
#include "clusterpair/host.h"
#include "clusterpair/integrator.h"

typedef struct cp_step cp_step;

typedef struct {
    cp_scheme scheme;
    double step_size;
    double tolerance; /* of each constraint, relative to its length */
    cl_mem forces;    /* long[3][force_stride], scaled by 2^32 */
    int force_stride;

    /* As in a cp_integrator. */
    double friction, thermal_energy, relative_friction, relative_thermal_energy, wall_distance;
    cp_bath *bath;
    /* Atom i takes the xyz of the float4 random[first_random + i]. The bath says which a pair takes. */
    cl_mem random;
    int first_random;

    /* CP_VERLET only, unless this is NULL. The group of each atom, which collides after the drift is removed.
     * Group g takes the w of its random number. */
    cl_mem collision_groups;
    cp_collisions collisions;

    /* First spreads the forces on virtual sites. It places those anyway. Strays are left to the caller. */
    int spreads_sites;
    /* First subtracts the velocity of the centre of mass from every atom's; see knows_momentum. */
    bool removes_drift;
    /* Leaves zeros in the atoms' forces, and in any other buffers named here. */
    bool clears_forces;
    cp_cleared cleared[CP_MAX_CLEARED];
} cp_move;

/* What the calls below came across. Each is the first such atom, or -1. */
typedef struct {
    int broken;   /* its constraints were far from converging, so it and its neighbours were made NaN */
    int strained; /* its constraints had no exact solution, and hold as closely as they can */
    int runaway;  /* its position or velocity is NaN, or beyond the limits of cp_runaways */
} cp_step_findings;

/* Checks the topology and puts its tables on the device, unless that is done. The other calls do so too. */
cp_status cp_step_plan(cp_step *step, cp_error *error);

/* For a rehearsal: builds what constrains the velocities, and what makes the move unless that is NULL. */
cp_status cp_step_rehearse(cp_step *step, const cp_move *move, cp_error *error);

/* The next six order their work on the host's queue, and do not wait for it. With `keeps_broken_moves`,
 * broken constraints make nothing NaN. That is for a caller who takes bad moves back, perhaps by arithmetic.
 */
cp_status cp_step_advance(cp_step *step, const cp_move *move, cp_error *error);

/* Leaves rows of kinetic energies in the bath, as many as it says. */
cp_status cp_step_measure_heat(cp_step *step, const cp_bath *bath, int *row_count, cp_error *error);

/* Corrects `displacements` (laid out like the velocities; w is overwritten) along the present directions of
 * the constraints, so that the positions plus them satisfy those. The positions do not change. */
cp_status cp_step_constrain_displacements(cp_step *step, cl_mem displacements, double tolerance,
                                          bool keeps_broken_moves, cp_error *error);

/* Corrects the velocities, so that no constraint's length changes by over `tolerance` of itself in 1 ps. */
cp_status cp_step_constrain_velocities(cp_step *step, double tolerance, bool keeps_broken_moves,
                                       cp_error *error);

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

/* Waits as that does, so that it then need not. */
cp_status cp_step_await_findings(cp_step *step);

/* Whether a check is known to have a finding. It does not wait, and lags by at most twice the interval. */
bool cp_step_has_findings(const cp_step *step);
#define CP_CHECK_INTERVAL 64 /* launches */

#endif
