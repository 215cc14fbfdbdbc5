/* How a topology's virtual sites depend on each other. */
#ifndef CLUSTERPAIR_DYNAMICS_SITES_LINEAGE_H
#define CLUSTERPAIR_DYNAMICS_SITES_LINEAGE_H

#include "clusterpair/coordinates.h"
#include "device/pool.h"

typedef struct {
    const cp_topology *topology;
    int *site_of_atom; /* or -1 */
    int *levels;       /* by site, as in a Site */
    int *trees;        /* by site: the first of the sites that depend on each other with it */
} Lineage;

/* Checks the sites of a topology whose masses and constraints are checked. */
cp_status cp_lineage_create(Pool *pool, const cp_topology *topology, Lineage *lineage, cp_error *error);

static inline const cp_site_parent *parents_of(const cp_topology *topology, const cp_site *site) {
    return topology->site_parents + site->first_parent;
}

#endif
