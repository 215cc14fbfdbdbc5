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

#define COUNT_IN(table, type) ((int)((table).bytes / sizeof(type)))
cp_status cp_table_append(Pool *pool, Table *table, const void *item, size_t bytes, cp_error *error);

typedef struct {
    StepCounts counts;
    Table loose_atoms, shapes, shape_lengths;
    Table patches, entries, links, ends, lengths, networks;
    Table bunch_starts, sites, far_parents, site_rules;
    int whole_entries, whole_constraints; /* those of the networks as wholes, which come first */
    int bent_atom;                        /* as in the Graph */
} Plan;

static inline int step_group_size(StepCounts counts) {
    return counts.networks + counts.patches > 0 ? PATCH_SIZE : SHAPE_GROUP_SIZE;
}

/* The work-groups of `advance`. */
static inline int step_groups(StepCounts counts) {
    const int size = step_group_size(counts);
    return counts.pieces + counts.patches + divide_up(counts.triangles, size) +
           divide_up(counts.stars, size) + divide_up(counts.loose_atoms, size);
}

/* Checks the topology. The pool owns the plan, and what went into making it. */
cp_status cp_plan_create(Pool *pool, const cp_topology *topology, Plan *plan, cp_error *error);

#endif
