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
    Storage layout; /* the atoms' subsystems if there are any, and then the pairs */
    Chain *chains;  /* as the device has them */
    cp_bath *next;
};

/* Whether the chains can be propagated. */
cp_status cp_bath_check_chains(const cp_bath *bath, cp_error *error);

/* As it was last given. */
cp_bath_layout cp_bath_layout_of(const cp_bath *bath);
/* The chains' settings and beads, between baths of one shape. It waits for both devices. */
cp_status cp_bath_take_chains(cp_bath *bath, cp_bath *source, cp_error *error);

/* Zeroes the beads of a list of baths, which a blow-up spoils along with the velocities. */
cp_status cp_baths_rest(cp_bath *first, cp_error *error);

#endif
