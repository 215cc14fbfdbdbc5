/* The sets that do not fit tiles, on the device; see kernels/bonded/layout.h. */
#ifndef CLUSTERPAIR_BONDED_STRIPS_H
#define CLUSTERPAIR_BONDED_STRIPS_H

#include "bonded/set.h"
#include "device/buffer.h"
#include "device/program.h"
#include "kernels/bonded/layout.h"

/* A zeroed one has no terms. */
typedef struct {
    int count, derivative_count;
    unsigned groups, derivative_groups;
    KeptSource source; /* the sets' functions, each once, and FOR_EACH_SHAPE */
    Strip *firsts;     /* of each set */
    double *uniforms;  /* of all the sets; they start the reals */
    int first_unsent, end_unsent;
    Buffer buffer;
    StripSections sections;
} Strips;

cp_status cp_strips_lay(Strips *strips, Runtime *runtime, BondedSet *const *sets, int set_count);
cp_status cp_strips_update(Strips *strips, Runtime *runtime, const BondedSet *set, int number, int first,
                           int count);

/* The second sends what the first has changed, in one transfer and without a wait. */
void cp_strips_take_globals(Strips *strips, const BondedSet *set, int number);
cp_status cp_strips_send_globals(Strips *strips, Runtime *runtime);

#endif
