/* The pair forces of a simulation: on each device, an engine for each family. A family agrees on whether
 * there is a cutoff and a periodic box. */
#ifndef CLUSTERPAIR_EVALUATION_PAIR_FORCES_H
#define CLUSTERPAIR_EVALUATION_PAIR_FORCES_H

#include "evaluation/sums.h"

enum { MAX_FAMILIES = CP_CUTOFF_PERIODIC + 1 };

typedef struct {
    int family, place; /* its engines, and its number in them */
    unsigned direct_groups, reciprocal_groups;
    bool has_derivatives, has_offset_derivatives;
    int global_count;
    const double *globals;
} Member;

/* It starts with its devices alone. */
typedef struct {
    DeviceShare *devices;
    int device_count;
    Pool memory;
    Member *members;
    cp_selection *selections; /* room for any family's */
    int count, family_count;
    cp_engine *(*engines)[MAX_FAMILIES]; /* by device */
} PairForces;

/* As cp_simulation_set_pair_forces. */
cp_status cp_pair_forces_set(PairForces *set, const cp_pair_force *forces, int count, int changed,
                             const cp_options *options, cp_error *error);
void cp_pair_forces_release(PairForces *set);

static inline cp_status check_member(const PairForces *set, int force, cp_error *error) {
    REQUIRE(force >= 0 && force < set->count, "there is no pair force %d", force);
    return CP_OK;
}

static inline bool is_in_groups(const Member *member, unsigned groups) {
    return ((member->direct_groups | member->reciprocal_groups) & groups) != 0;
}

/* Fills the selections for a family. A choice without forces takes all of them. Returns whether any counts.
 */
bool cp_pair_forces_select(PairForces *set, int family, cp_choice choice);
/* With those selections, and without the derivatives. */
cp_request cp_pair_forces_request(const PairForces *set, int device, const cp_moment *moment, unsigned want);

/* The first device's copy, which follows the updates. */
cp_force cp_pair_forces_model(const PairForces *set, int force);

/* Whether all the forces can be evaluated in this box. */
bool cp_pair_forces_fit(const PairForces *set, const double box[3][3]);

void cp_pair_forces_tell_engines(const PairForces *set, void (*tell)(cp_engine *engine));
/* The devices divide the pairs by their sorted order. One that fails sorts again, so the others must too. */
cp_status cp_pair_forces_keep_together(const PairForces *set, cp_status status);

#endif
