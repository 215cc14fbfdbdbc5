/* All the bonded terms, in one launch on the host's queue. */
#ifndef CLUSTERPAIR_BONDED_BONDED_H
#define CLUSTERPAIR_BONDED_BONDED_H

#include "bonded/strips.h"
#include "bonded/tiles.h"
#include "device/launch.h"

/* It starts with its first two members, and without sets. */
typedef struct {
    Runtime *runtime;
    int atom_count, set_count;
    BondedSet **sets;
    unsigned periodic_groups; /* those that read the state's box */

    bool are_tiles_laid, are_strips_laid; /* by the next evaluation */
    Tiles tiles;
    Strips strips;
    Kernel kernel;
    bool was_built_periodic;
    int built_revision; /* of the strips */
} Bonded;

/* An engine's finished sums of forces, which this launch can add to the host's in place of one of its own. */
typedef struct {
    cl_mem force_planes, atom_of_slot;
    int count, stride; /* the first is 0 if there are none */
} Delivery;

/* The buffers are as in cp_request. */
typedef struct {
    unsigned want;   /* as in cp_evaluation */
    unsigned groups; /* a bit for each */
    cl_mem positions, forces, energies;
    int force_stride, energy_count;
    cl_mem states, derivatives;
    int derivative_count;
    Delivery delivery; /* only if nothing but forces is wanted */
} BondedRequest;

/* As of the last evaluation. */
static inline bool has_terms_in(const Bonded *bonded, unsigned groups) {
    return (groups & (bonded->tiles.groups | bonded->strips.groups)) != 0;
}

/* As the functions of cp_simulation. */
cp_status cp_bonded_add(Bonded *bonded, const cp_bonded_set *set, cp_error *error);
cp_status cp_bonded_update_terms(Bonded *bonded, int number, int first, int count, const double *parameters,
                                 cp_error *error);
cp_status cp_bonded_update_functions(Bonded *bonded, int number, const cp_bonded_set *set, cp_error *error);
cp_status cp_bonded_set_globals(Bonded *bonded, int number, const double *values, cp_error *error);

/* For a launch that adds to so many derivatives. */
cp_status cp_bonded_check_request(const Bonded *bonded, const BondedRequest *request, bool needs_box,
                                  int derivative_count, cp_error *error);

/* Adds to the request's buffers, and does not wait for the device. */
cp_status cp_bonded_evaluate(Bonded *bonded, const BondedRequest *request, cp_error *error);

#endif
