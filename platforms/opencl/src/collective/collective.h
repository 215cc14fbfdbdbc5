/* All the collective forces, laid out for the bonded launch. */
#ifndef CLUSTERPAIR_COLLECTIVE_COLLECTIVE_H
#define CLUSTERPAIR_COLLECTIVE_COLLECTIVE_H

#include "collective/tables.h"

/* A zeroed one has no forces. */
typedef struct {
    Parts parts;
    bool is_laid; /* all the rest */
    /* Those with anything to compute, those that read the box, and those with derivatives. */
    unsigned groups, periodic_groups, derivative_groups;
    int derivative_count;
    Schedule schedule;
    Tables tables;
    Buffer rows;
    KeptSource source;
} Collective;

/* As the functions of cp_simulation. `bonded` has the sets, and its runtime owns what these make. */
cp_status cp_collective_add(Collective *collective, const Bonded *bonded, const cp_collective *force,
                            int *number, cp_error *error);
cp_status cp_collective_update_rmsd(Collective *collective, const Bonded *bonded, int force, int variable,
                                    const cp_rmsd *rmsd, cp_error *error);

/* Brings the device and the source up to date, but for the globals. */
cp_status cp_collective_lay(Collective *collective, Runtime *runtime);

#endif
