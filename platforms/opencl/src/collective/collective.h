/* All the collective forces, on the host's queue. Small ones share a launch, and none takes over four. */
#ifndef CLUSTERPAIR_COLLECTIVE_COLLECTIVE_H
#define CLUSTERPAIR_COLLECTIVE_COLLECTIVE_H

#include "bonded/bonded.h"
#include "clusterpair/collective.h"

/* NULL is one without forces. */
typedef struct Collective Collective;

/* As the functions of cp_simulation. `bonded` has the sets, and its runtime owns the Collective. */
cp_status cp_collective_add(Collective **collective, const Bonded *bonded, const cp_collective *force,
                            int *number, cp_error *error);
cp_status cp_collective_update_rmsd(Collective *collective, int force, int variable, const cp_rmsd *rmsd,
                                    cp_error *error);

/* Whether an evaluation of these groups reads the state's box. */
bool cp_collective_needs_box(const Collective *collective, unsigned groups);

/* Adds to the request's buffers, and does not wait for the device unless something was updated. */
cp_status cp_collective_evaluate(Collective *collective, const BondedRequest *request, cp_error *error);

#endif
