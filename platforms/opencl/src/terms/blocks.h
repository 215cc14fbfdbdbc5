/* Items in blocks, so that a change rewrites only the blocks that it touches. */
#ifndef CLUSTERPAIR_TERMS_BLOCKS_H
#define CLUSTERPAIR_TERMS_BLOCKS_H

#include "device/pool.h"

enum { BLOCK_SIZE = 512 };

typedef struct {
    int item_count, count;
    bool *is_marked;
    bool has_marks;
} Blocks;

cp_status cp_blocks_create(Pool *pool, int item_count, bool all_marked, Blocks *blocks, cp_error *error);

static inline void mark_item(Blocks *blocks, int item) {
    blocks->has_marks = blocks->is_marked[item / BLOCK_SIZE] = true;
}

/* `scratch` has room for the items from `first` up to `end`. */
typedef cp_status (*BlockWriter)(void *context, int first, int end, double *scratch);

/* Writes each run of marked blocks, and unmarks it. */
cp_status cp_blocks_write(Blocks *blocks, int doubles_per_item, BlockWriter write, void *context,
                          cp_error *error);

#endif
