/* The sets that fit tiles, on the device; see kernels/bonded/layout.h. */
#ifndef CLUSTERPAIR_BONDED_TILES_H
#define CLUSTERPAIR_BONDED_TILES_H

#include "bonded/set.h"
#include "bonded/tiling.h"
#include "device/buffer.h"

/* A zeroed one has no terms. */
typedef struct {
    int count;
    unsigned groups;
    bool is_periodic;        /* any of its terms */
    int *first_terms;        /* of each set, among the places */
    int *places;             /* of each term in the tiles */
    double (*parameters)[4]; /* by place */
    Buffer buffer;
    TileSections sections;
} Tiles;

cp_status cp_tiles_lay(Tiles *tiles, Runtime *runtime, BondedSet *const *sets, int set_count, int atom_count);
cp_status cp_tiles_update(Tiles *tiles, Runtime *runtime, const BondedSet *set, int number, int first,
                          int count);

#endif
