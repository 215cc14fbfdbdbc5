/* All the bonded terms, in one launch on the host's queue. */
#ifndef CLUSTERPAIR_BONDED_BONDED_H
#define CLUSTERPAIR_BONDED_BONDED_H

#include "bonded/tiling.h"
#include "device/launch.h"

/* It starts with its first two members, and without terms. */
typedef struct {
    Runtime *runtime;
    int atom_count, term_count;
    cp_bonded_term *terms;
    unsigned groups;

    bool is_tiled;           /* by the first evaluation */
    int *places;             /* of each term in the tiles */
    double (*parameters)[4]; /* by place */
    Buffer tiles;
    TileWork constants;
    Kernel kernel;
} Bonded;

/* The buffers are as in cp_request. */
typedef struct {
    unsigned want;   /* CP_WANT_FORCES, CP_WANT_ENERGY or both */
    unsigned groups; /* a bit for each */
    cl_mem positions, forces, energies;
    int force_stride, energy_count;
} BondedRequest;

/* As the functions of cp_simulation. The next evaluation checks the terms that were added. */
cp_status cp_bonded_add(Bonded *bonded, const cp_bonded_term *terms, int count, cp_error *error);
cp_status cp_bonded_update(Bonded *bonded, int first, const cp_bonded_term *terms, int count,
                           cp_error *error);

/* Adds to the request's buffers, and does not wait for the device. */
cp_status cp_bonded_evaluate(Bonded *bonded, const BondedRequest *request, cp_error *error);

#endif
