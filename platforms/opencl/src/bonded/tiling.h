/* Deals bonded terms into tiles; see kernels/bonded/tiles.h. */
#ifndef CLUSTERPAIR_BONDED_TILING_H
#define CLUSTERPAIR_BONDED_TILING_H

#include "clusterpair/bonded.h"
#include "device/error.h"
#include "device/shared.h"
#include "kernels/bonded/tiles.h"

typedef struct {
    int tile_count;
    TileTerm *terms;
    TileAtom *atoms;
    int *atom_starts;
} Tiling;

/* Writes each term's place among the tiles' terms to `places`. Free the tiling after a failure too. */
cp_status cp_tiling_create(int atom_count, const cp_bonded_term *terms, int term_count, int *places,
                           Tiling *tiling, cp_error *error);
void cp_tiling_free(Tiling *tiling);

#endif
