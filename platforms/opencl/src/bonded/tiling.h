/* Deals bonded terms into tiles; see kernels/bonded/layout.h. */
#ifndef CLUSTERPAIR_BONDED_TILING_H
#define CLUSTERPAIR_BONDED_TILING_H

#include "device/pool.h"
#include "device/shared.h"
#include "kernels/bonded/layout.h"

typedef struct {
    int tile_count;
    TileTerm *terms;
    TileAtom *atoms;
    int *atom_starts;
} Tiling;

/* Takes terms without slots, and writes each one's place among the tiles' terms to `places`. The pool owns
 * the tiling. */
cp_status cp_tiling_create(Pool *pool, int atom_count, const TileTerm *terms, int term_count, int *places,
                           Tiling *tiling, cp_error *error);

#endif
