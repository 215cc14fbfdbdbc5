/* When a simulation spreads the forces on its virtual sites and places them, and the launches for that where
 * no move does it. */
#ifndef CLUSTERPAIR_DYNAMICS_SITES_LAUNCHES_H
#define CLUSTERPAIR_DYNAMICS_SITES_LAUNCHES_H

#include "clusterpair/simulation.h"
#include "device/program.h"

/* They follow constraints/tables.h in a program, which must define SITE_KINDS as the StepCounts have it. */
#define SITE_SOURCES cp_source_sites_layout, cp_source_sites_geometry, cp_source_sites_bunch

typedef struct {
    Kernel place, spread;
    bool owes_spreading; /* to the next move, or to a read of the forces */
} Sites;

/* A launch that follows the plan's work-groups leaves only the strays; see bunches.h. */
typedef enum { ALL_SITES, STRAY_SITES } SiteChoice;

/* Comes before such a launch, and says whether it must spread the forces on its bunches. */
cp_status cp_sites_hand_over(cp_simulation *run, int *spreads, cp_error *error);
cp_status cp_sites_place(cp_simulation *run, SiteChoice choice, cp_error *error);

#endif
