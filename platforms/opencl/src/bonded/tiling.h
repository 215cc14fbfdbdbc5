/* Deals bonded terms into tiles; see kernels/bonded/tiles.h. */
#ifndef CLUSTERPAIR_BONDED_TILING_H
#define CLUSTERPAIR_BONDED_TILING_H

#include "clusterpair/bonded.h"
#include "device/pool.h"
#include "device/shared.h"
#include "kernels/bonded/tiles.h"

typedef struct {
    int tile_count;
    TileTerm *terms;
    TileAtom *atoms;
    int *atom_starts;
} Tiling;

/* Writes each term's place among the tiles' terms to `places`. The pool owns the tiling. */
cp_status cp_tiling_create(Pool *pool, int atom_count, const cp_bonded_term *terms, int term_count,
                           int *places, Tiling *tiling, cp_error *error);

#endif
