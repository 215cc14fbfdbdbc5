/* What a cp_bath is made of. bath.c has the atoms' roles, and chains.c its chains. */
#ifndef CLUSTERPAIR_DYNAMICS_BATH_H
#define CLUSTERPAIR_DYNAMICS_BATH_H

#include "dynamics/constraints/solver.h"
#include "kernels/dynamics/baths.h"

struct cp_bath {
    struct cp_simulation *run;
    cp_step *step;
    Buffer buffer;
    BathWork work;
    int pair_count, longest_chain;
    Chain *chains; /* as the device has them */
    cp_bath *next;
};

/* Whether the chains can be propagated. */
cp_status cp_bath_check_chains(const cp_bath *bath, cp_error *error);

/* Zeroes the beads of a list of baths, which a blow-up spoils along with the velocities. */
cp_status cp_baths_rest(cp_bath *first, cp_error *error);

#endif
