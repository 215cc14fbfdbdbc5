/* A checked copy of one set of bonded terms, and its source and numbers for any kernel. It needs no device.
 */
#ifndef CLUSTERPAIR_BONDED_SET_H
#define CLUSTERPAIR_BONDED_SET_H

#include "bonded/function.h"

/* So that the indices of terms fit an int. */
enum { MAX_BONDED_TERMS = 1 << 27 };

typedef struct {
    /* Of the maps and the formula it keeps only map_count and global_count. It is periodic if a measure is.
     */
    cp_bonded_set model;
    double *parameters; /* the model's */
    double *globals;
    int (*maps)[2]; /* each one's first cell in the table, and its size */
    TermFunction function;
    long long revision, globals_revision; /* count the updates, and the changes of the globals */
    Pool memory;
} BondedSet;

/* A term's points must be under `point_limit`, if the set has a group. The pool owns the set. */
cp_status cp_set_create(Pool *owner, const cp_bonded_set *model, int point_limit, BondedSet **set,
                        cp_error *error);

/* As it now is, with its present globals for defaults, and without derivatives. */
cp_bonded_set cp_set_description(const BondedSet *set);

cp_status cp_set_check_points(const cp_bonded_set *model, int limit, cp_error *error);

/* As the functions of cp_simulation. A refusal changes nothing. */
cp_status cp_set_update_terms(BondedSet *set, int first, int count, const double *parameters,
                              cp_error *error);
cp_status cp_set_update_functions(BondedSet *set, const cp_bonded_set *model, cp_error *error);
bool cp_set_has_globals(const BondedSet *set, const double *values);
cp_status cp_set_take_globals(BondedSet *set, const double *values, cp_error *error);

/* Writes this, which needs kernels/bonded/measures.cl and terms.cl. It sets the forces, adds to the
 * derivatives and returns the energy. INLINE real NAME_NUMBER(const real3 *at, TermData data, real3 *forces,
 * mixed *derivatives) */
void cp_set_write_function(const BondedSet *set, const char *name, int number, Text *source);
bool cp_sets_share_function(const BondedSet *a, const BondedSet *b);

/* TermData's parameters, of which each term has cp_set_packed_count, and its function.uniform_count uniforms.
 */
int cp_set_packed_count(const BondedSet *set);
void cp_set_pack_term(const BondedSet *set, int term, double *packed);
void cp_set_pack_uniforms(const BondedSet *set, double *uniforms);

static inline bool has_group(const BondedSet *set) {
    return set->model.group != CP_NO_GROUP;
}

static inline bool fits_tiles(const BondedSet *set) {
    return has_group(set) && set->model.kind <= CP_PERIODIC_TORSIONS;
}

#endif
