/* A cohort is the connected sets of constraints that virtual sites tie together. If one work-group moves it
 * whole, that work-group can also spread its sites' forces and place them. */
#ifndef CLUSTERPAIR_DYNAMICS_CONSTRAINTS_COHORTS_H
#define CLUSTERPAIR_DYNAMICS_CONSTRAINTS_COHORTS_H

#include "dynamics/sites/lineage.h"

/* In the order in which the kernels' tables hold them. */
typedef enum { NETWORK, PATCH, TRIANGLE, STAR, LOOSE_ATOM } SetKind;

/* A connected set, by its first atom. */
typedef struct {
    int atom;
    SetKind kind;
    /* The room that it needs in a work-group. The first of a cohort asks for that of all. */
    int sets, atoms, constraints;
    int cohort;
} Root;

/* Drops the sites' own roots. Gives each cohort that fits a work-group one kind, and puts it in a row. */
cp_status cp_gather_cohorts(Pool *pool, const Lineage *lineage, Root *roots, int *count, cp_error *error);

#endif
