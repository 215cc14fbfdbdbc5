/* Moves a host's atoms to a local minimum of an energy that the host evaluates, and holds their constraints.
 * It is independent of cp_engine. One handle takes calls from one thread at a time. */
#ifndef CLUSTERPAIR_MINIMIZER_H
#define CLUSTERPAIR_MINIMIZER_H

#include "clusterpair/step.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cp_minimizer cp_minimizer;

/* Checks the topology and keeps no pointer into it. Of the velocities, only the inverse masses are read. */
cp_status cp_minimizer_create(const cp_host *host, const cp_coordinates *coordinates,
                              const cp_topology *topology, cp_minimizer **minimizer, cp_error *error);
void cp_minimizer_destroy(cp_minimizer *minimizer); /* accepts NULL */

typedef enum {
    CP_CONVERGED,
    CP_STOPPED,   /* by max_iterations or by the report */
    CP_STALLED,   /* neither the energy nor the force falls any more */
    CP_UNBOUNDED, /* the energy falls without end; the atoms are back at the start */
    CP_NOT_FINITE /* the energy is infinite or NaN, and not from a clash; the atoms are back at the start */
} cp_outcome;

/* Of the best point so far. */
typedef struct {
    int iterations, evaluations;
    double energy;
    double force;            /* in the measure of the tolerance */
    double constraint_error; /* the largest, relative to the length */
} cp_progress;

typedef struct {
    /* Of the root mean square force along the free directions: for each atom that can move, or for each
     * degree of freedom if those are fewer. */
    double tolerance;
    double constraint_tolerance;
    int max_iterations; /* or 0 */

    /* Where `evaluate` leaves its results. */
    cl_mem forces; /* long[3][force_stride], scaled by 2^32 */
    int force_stride;
    cl_mem energies; /* energy_count accumulators; NULL if it returns the whole energy */
    int energy_count;

    /* A status other than CP_OK ends the call. */
    void *user;
    /* Queues the forces and the energy of the present positions on the host's queue. `host_energy` gets the
     * part that is not in the accumulators. */
    cp_status (*evaluate)(void *user, double *host_energy, cp_error *error);
    /* May be NULL. Follows each iteration, with the atoms at its point. `gradient` lies along the free
     * directions, and has three values for each place of the buffers. */
    cp_status (*report)(void *user, const cp_progress *progress, const double *gradient, bool *stops,
                        cp_error *error);
} cp_minimization;

/* Leaves the atoms at the best point, also if a function of the host's fails. Atoms without mass end where
 * they began, so the host places its virtual sites afterwards. The same call on the same positions gives the
 * same bits, with or without a report. */
cp_status cp_minimize(cp_minimizer *minimizer, const cp_minimization *task, cp_outcome *outcome,
                      cp_progress *progress, cp_error *error);

#ifdef __cplusplus
}
#endif
#endif
