/* Divides the virtual sites among work-groups; see kernels/dynamics/sites/layout.h.
 *
 * Each work-group of `advance` has a bunch: the sites whose parents it moves. The others are strays. Their
 * bunches follow, and take launches of their own. */
#ifndef CLUSTERPAIR_DYNAMICS_SITES_BUNCHES_H
#define CLUSTERPAIR_DYNAMICS_SITES_BUNCHES_H

#include "dynamics/constraints/plan.h"
#include "dynamics/sites/lineage.h"

/* Completes a plan that has every atom but the sites. The strays become its last loose atoms. */
cp_status cp_plan_add_sites(Pool *pool, const Lineage *lineage, Plan *plan, cp_error *error);

#endif
