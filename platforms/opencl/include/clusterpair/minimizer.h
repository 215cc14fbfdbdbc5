/* A search for a local minimum of the energy that holds the constraints. */
#ifndef CLUSTERPAIR_MINIMIZER_H
#define CLUSTERPAIR_MINIMIZER_H

#include "clusterpair/status.h"

#include <stdbool.h>

typedef enum {
    CP_CONVERGED,
    CP_STOPPED,   /* by max_iterations or by the report */
    CP_STALLED,   /* neither the energy nor the force falls any more */
    CP_UNBOUNDED, /* the energy falls without end; the atoms are back at the start */
    CP_NOT_FINITE /* the energy is infinite or NaN, and not from a clash; the atoms are back at the start */
} cp_outcome;

/* Of the last point that was accepted. */
typedef struct {
    int iterations, evaluations;
    double energy;
    double force;            /* in the measure of the tolerance */
    double constraint_error; /* the largest, relative to the length */
    cp_outcome outcome;      /* once the search is over */
} cp_progress;

typedef struct {
    /* Of the root mean square force along the free directions: for each atom that can move, or for each
     * degree of freedom if those are fewer. */
    double tolerance;
    double constraint_tolerance;
    int max_iterations; /* or 0 */
    unsigned groups;    /* of the forces that act */

    /* May be NULL. Follows each iteration, with the atoms at its point. `gradient` lies along the free
     * directions, and has three values for each place of the buffers. A status other than CP_OK ends the
     * search. */
    cp_status (*report)(void *user, const cp_progress *progress, const double *gradient, bool *stops,
                        cp_error *error);
    void *user;
} cp_minimization;

#endif
