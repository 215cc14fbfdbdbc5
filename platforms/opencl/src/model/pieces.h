/* A force's interaction groups, cut into pieces whose two sets are either disjoint or the same. */
#ifndef CLUSTERPAIR_MODEL_PIECES_H
#define CLUSTERPAIR_MODEL_PIECES_H

#include "clusterpair/custom.h"

typedef struct {
    const int *atoms; /* ascending */
    int count;
} AtomSet;

/* A pair's first particle is from the first set, or within one set the lower. */
typedef struct {
    AtomSet first, second;
} Piece;

typedef struct {
    Piece *items;
    int count;
    int *storage;
} Pieces;

static inline bool is_one_set(Piece piece) {
    return piece.first.atoms == piece.second.atoms;
}

/* Free them after a failure too. */
cp_status cp_pieces_create(const cp_custom_model *model, Pieces *pieces, cp_error *error);
void cp_pieces_free(Pieces *pieces);

int cp_compare_ints(const void *first, const void *second);

#endif
