/* All the forces of a simulation: its bonded terms, and on each device an engine for each family of pair
 * forces. A family agrees on whether there is a cutoff and a periodic box. */
#ifndef CLUSTERPAIR_EVALUATION_POTENTIAL_H
#define CLUSTERPAIR_EVALUATION_POTENTIAL_H

#include "clusterpair/bonded.h"
#include "clusterpair/evaluation.h"
#include "device/error.h"

enum { MAX_FAMILIES = CP_CUTOFF_PERIODIC + 1 };

typedef struct {
    cp_host host; /* with the simulation's own state */
    cp_buffers buffers;
    cp_engine *engines[MAX_FAMILIES];
} DeviceShare;

typedef struct {
    int family, place; /* its engines, and its number in them */
    unsigned direct_groups, reciprocal_groups;
    bool has_derivatives, has_offset_derivatives;
    const double *globals;
} Member;

typedef struct {
    DeviceShare *devices;
    int device_count;

    Member *members;
    cp_selection *selections; /* room for any family's */
    int member_count, family_count;

    cp_bonded_term *terms;
    int atom_count, term_count;
    cp_bonded *bonded; /* made for the first evaluation */

    long long begun_evaluation; /* by the moment's count */
    bool is_begun[MAX_FAMILIES], wants_derivatives[MAX_FAMILIES];
    double *derivatives; /* what the first device's buffer lacks */
} Potential;

cp_status cp_potential_create(const cp_host *hosts, int device_count, int atom_count, Potential *potential,
                              cp_error *error);
void cp_potential_release(Potential *potential);

/* As the functions of cp_simulation. */
cp_status cp_potential_set_pair_forces(Potential *potential, const cp_pair_force *forces, int count,
                                       int changed, const cp_options *options, cp_error *error);
cp_status cp_potential_begin(Potential *potential, const cp_moment *moment, cp_evaluation evaluation,
                             cp_error *error);
cp_status cp_potential_add_bonded(Potential *potential, cp_evaluation evaluation, cp_error *error);
cp_status cp_potential_finish(Potential *potential, const cp_moment *moment, double *energy,
                              const double **derivatives, cp_error *error);

/* For a host that leaves the sums to the simulation. The second waits for the device. */
cp_status cp_potential_clear(const Potential *potential, cp_error *error);
cp_status cp_potential_add_energies(const Potential *potential, double *energy, cp_error *error);

static inline bool is_in_groups(const Member *member, unsigned groups) {
    return ((member->direct_groups | member->reciprocal_groups) & groups) != 0;
}

/* Fills the selections for a family. A choice without forces takes all of them. Returns whether any counts.
 */
bool cp_potential_select(Potential *potential, int family, cp_choice choice);
/* With those selections, and without the derivatives. */
cp_request cp_potential_request(const Potential *potential, int device, const cp_moment *moment,
                                unsigned want);

void cp_potential_forget_lists(const Potential *potential);
/* The devices divide the pairs by their sorted order. One that fails sorts again, so the others must too. */
cp_status cp_potential_keep_together(const Potential *potential, cp_status status);

#endif
