/* The CPU's side of partners.cl. */
#ifndef CLUSTERPAIR_QUERIES_PARTNERS_H
#define CLUSTERPAIR_QUERIES_PARTNERS_H

#include "queries/queries.h"

/* Builds `body` around a force's term. With a `flavour`, that replaces the nonbonded force's own. */
cp_status cp_partners_build(Runtime *runtime, const Force *force, const Flavour *flavour, const char *body,
                            const Export *exports, size_t export_count);

/* For this many atoms whose partners are wanted, in the present pass. */
VisitScalars cp_partners_scalars(const View *view, const Force *force, int lead_count);

/* Null for a force with interaction groups. */
const Links *cp_links_of(const Force *force);

/* A custom force gets one without tables or fits. */
const Nonbonded *cp_nonbonded_of(const Force *force);

#endif
