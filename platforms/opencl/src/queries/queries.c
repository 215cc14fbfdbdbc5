#include "queries/queries.h"

#include <stdlib.h>
#include <string.h>

static void release(void *data, const Queue *queue) {
    Queries *queries = data;
    Runtime *runtime = queue->runtime;
    for (int k = 0; k < queries->force_count; k++) {
        ForceQueries *own = &queries->forces[k];
        cp_kernel_release(&own->gradients);
        cp_kernel_release(&own->group_pairs);
        cp_kernel_release(&own->harvest);
        cp_buffer_release(runtime, &own->words);
        free(own->targets.room.data);
    }
    Kernel *kernels[] = {&queries->masks[0], &queries->masks[1], &queries->potentials[0],
                         &queries->potentials[1], &queries->pressure};
    Buffer *buffers[] = {&queries->results, &queries->masked_slots, &queries->labels, &queries->molecules};
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        cp_kernel_release(kernels[i]);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        cp_buffer_release(runtime, buffers[i]);
    free(queries->input.data);
    cp_pinned_release(queue, &queries->output);
    free(queries->members.room.data);
    free(queries->forces);
    free(queries);
}

cp_status cp_query_start(View view, Queries **queries) {
    cp_error *error = view.runtime->error;
    TRY(cp_view_open(&view));
    Queries *own = view.attachment->data;
    if (own == NULL) {
        TRY(ALLOCATE(error, own, 1));
        *view.attachment = (Attachment){own, release};
    }
    if (own->forces == NULL)
        TRY(ALLOCATE(error, own->forces, view.forces->count));
    own->force_count = view.forces->count;
    own->view = view;
    *queries = own;
    return CP_OK;
}

cp_status cp_room_reserve(Room *room, size_t bytes, cp_error *error) {
    if (room->data != NULL && bytes <= room->bytes)
        return CP_OK;
    free(room->data);
    *room = (Room){malloc(bytes + 1), bytes};
    return room->data != NULL ? CP_OK : OUT_OF_MEMORY(error);
}

bool cp_memo_has(const Memo *memo, const void *data, size_t bytes) {
    return bytes > 0 && memo->bytes == bytes && memcmp(memo->room.data, data, bytes) == 0;
}

cp_status cp_memo_keep(Memo *memo, const void *data, size_t bytes, cp_error *error) {
    memo->bytes = 0;
    TRY(cp_room_reserve(&memo->room, bytes, error));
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
