/* The one launch of the bonded terms and the collective forces, on the host's queue. A large collective force
 * adds up to three more of the same kernel. */
#ifndef CLUSTERPAIR_EVALUATION_BONDED_LAUNCH_H
#define CLUSTERPAIR_EVALUATION_BONDED_LAUNCH_H

#include "collective/collective.h"
#include "device/draft.h"
#include "device/launch.h"

/* What decides the kernel's source. */
typedef struct {
    int strips_revision, collective_revision;
    int has_periodic_tiles;
} BondedVariant;

/* It starts with the first two members of `bonded`, and is otherwise zero. */
typedef struct {
    Bonded bonded;
    Collective collective;
    Kernel kernel;
    BondedVariant variant;
} BondedLaunch;

/* An engine's finished sums of forces, which this launch can add to the host's in place of one of its own. */
typedef struct {
    cl_mem force_planes, atom_of_slot;
    int count, stride; /* the first is 0 if there are none */
} Delivery;

/* What a launch leaves out, beside other groups. The masks are as in BondedWork. */
typedef struct {
    bool tiles;
    unsigned sets, collectives;
} Omissions;

/* The buffers are as in cp_request. */
typedef struct {
    unsigned want;   /* as in cp_evaluation */
    unsigned groups; /* a bit for each */
    cl_mem positions, forces, energies;
    int force_stride, energy_count;
    cl_mem state, derivatives;
    int derivative_count;
    Delivery delivery; /* only if nothing but forces is wanted */
    int first_energy;  /* of its accumulators */
    Omissions omitted;
} BondedRequest;

/* Comes before the others in each evaluation. It waits for the device only if something was updated. */
cp_status cp_bonded_launch_lay(BondedLaunch *launch, cp_error *error);

static inline bool has_terms_in(const BondedLaunch *launch, unsigned groups) {
    return (groups &
            (launch->bonded.tiles.groups | launch->bonded.strips.groups | launch->collective.groups)) != 0;
}

static inline bool has_chains(const BondedLaunch *launch) {
    return launch->collective.parts.force_count > 0;
}

/* Whether an evaluation of these groups reads the state's box. */
static inline bool needs_box(const BondedLaunch *launch, unsigned groups) {
    return (groups & (launch->bonded.periodic_groups | launch->collective.periodic_groups)) != 0;
}

/* Adds to the request's buffers, and does not wait. */
cp_status cp_bonded_launch(BondedLaunch *launch, const BondedRequest *request, cp_error *error);

/* The parts of that which a joint launch shares. */
cp_status cp_bonded_prepare(BondedLaunch *launch, const BondedRequest *request, BondedWork *work,
                            cp_error *error);
int cp_bonded_groups(const BondedRequest *request, BondedWork work, ChainWork chains);
BondedVariant cp_bonded_variant(const BondedLaunch *launch);
void cp_bonded_draft(const BondedLaunch *launch, const Device *device, Draft *draft);

#endif
