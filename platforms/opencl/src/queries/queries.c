#include "queries/queries.h"

#include <string.h>

cp_status cp_query_start(View view, Queries **queries) {
    TRY(cp_view_open(&view));
    Queries *own = *view.attachment;
    if (own == NULL)
        TRY(ALLOCATE_FOR(view.runtime, own, 1));
    *view.attachment = own;
    if (own->forces == NULL)
        TRY(ALLOCATE_FOR(view.runtime, own->forces, view.forces->count));
    own->view = view;
    *queries = own;
    return CP_OK;
}

bool cp_memo_has(const Memo *memo, const void *data, size_t bytes) {
    return bytes > 0 && memo->bytes == bytes && memcmp(memo->room.data, data, bytes) == 0;
}

cp_status cp_memo_keep(Runtime *runtime, Memo *memo, const void *data, size_t bytes) {
    memo->bytes = 0;
    TRY(cp_storage_reserve(&runtime->pool, &memo->room, bytes, runtime->error));
    memcpy(memo->room.data, data, bytes);
    memo->bytes = bytes;
    return CP_OK;
}

cp_status cp_query_fetch(Queries *queries, size_t offset, size_t bytes) {
    const View *view = &queries->view;
    const Queue *queue = view->queue;
    if (bytes == 0)
        return CP_OK;
    /* Pinning is slow, and the size changes a little from frame to frame. */
    if (bytes > queries->output.bytes) {
        const size_t roomy = bytes + bytes / 2, most = queries->results.bytes;
        TRY(cp_pinned_reserve(queue, &queries->output, roomy < most ? roomy : most));
    }
    TRY_CL(view->runtime->error, clEnqueueReadBuffer, queue->handle, queries->results.memory, CL_FALSE,
           offset, bytes, queries->output.data, 0, NULL, NULL);
    return cp_queue_flush(queue);
}

cp_status cp_query_read(Queries *queries, size_t offset, size_t bytes) {
    const View *view = &queries->view;
    TRY(cp_query_fetch(queries, offset, bytes));
    return cp_queue_finish(view->queue);
}
