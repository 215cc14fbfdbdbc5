#include "terms/blocks.h"

#include "device/shared.h"

#include <stdlib.h>
#include <string.h>

cp_status cp_blocks_create(Pool *pool, int item_count, bool all_marked, Blocks *blocks, cp_error *error) {
    *blocks = (Blocks){
        .item_count = item_count, .count = divide_up(item_count, BLOCK_SIZE), .has_marks = all_marked};
    TRY(ALLOCATE_IN(pool, error, blocks->is_marked, blocks->count));
    memset(blocks->is_marked, all_marked, (size_t)blocks->count);
    return CP_OK;
}

cp_status cp_blocks_write(Blocks *blocks, int doubles_per_item, BlockWriter write, void *context,
                          cp_error *error) {
    for (int block = 0; blocks->has_marks && block < blocks->count; block++) {
        const int start = block, first = start * BLOCK_SIZE;
        while (block < blocks->count && blocks->is_marked[block])
            block++;
        if (block == start)
            continue;
        const int end = smaller(block * BLOCK_SIZE, blocks->item_count);
        double *scratch = NULL;
        TRY(ALLOCATE(error, scratch, (size_t)doubles_per_item * (size_t)(end - first)));
        const cp_status status = write(context, first, end, scratch);
        free(scratch);
        TRY(status);
        memset(blocks->is_marked + start, false, (size_t)(block - start));
    }
    blocks->has_marks = false;
    return CP_OK;
}
