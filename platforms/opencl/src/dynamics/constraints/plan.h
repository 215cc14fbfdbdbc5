/* Divides the atoms among work-items and work-groups by their constraints; see
 * kernels/dynamics/constraints/tables.h. */
#ifndef CLUSTERPAIR_DYNAMICS_CONSTRAINTS_PLAN_H
#define CLUSTERPAIR_DYNAMICS_CONSTRAINTS_PLAN_H

#include "clusterpair/coordinates.h"
#include "device/pool.h"
#include "device/shared.h"

#include "kernels/dynamics/constraints/tables.h"

/* An array that grows. A zeroed one is empty. */
typedef struct {
    void *items;
    size_t bytes, capacity;
} Table;

typedef struct {
    StepCounts counts;
    Table loose_atoms, shapes, shape_lengths;
    Table patches, entries, links, ends, lengths, networks;
    int whole_entries, whole_constraints; /* those of the networks as wholes, which come first */
    int bent_atom;                        /* as in the Graph */
} Plan;

/* Checks the topology. The pool owns the plan, and what went into making it. */
cp_status cp_plan_create(Pool *pool, const cp_topology *topology, Plan *plan, cp_error *error);

#endif
