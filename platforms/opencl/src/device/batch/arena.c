/* All the seats' buffers lie in one, since a kernel can only reach memory through its arguments. */
#include "device/batch/state.h"

/* A seat's buffer, and after its release a hole. The batch's list owns the holes. */
typedef struct Extent {
    Batch *batch;
    size_t place, bytes;
    struct Extent *next;
} Extent;

static void join_next(Extent *hole) {
    Extent *next = hole->next;
    if (next == NULL || hole->place + hole->bytes != next->place)
        return;
    hole->bytes += next->bytes;
    hole->next = next->next;
    free(next);
}

static void give_back(void *user, UNUSED void *memory) {
    Extent *hole = user, *before = NULL, **link = &hole->batch->holes;
    for (; *link != NULL && (*link)->place < hole->place; link = &before->next)
        before = *link;
    hole->next = *link;
    *link = hole;
    join_next(hole);
    if (before != NULL)
        join_next(before);
}

void cp_batch_forget_holes(Batch *batch) {
    while (batch->holes != NULL) {
        Extent *hole = batch->holes;
        batch->holes = hole->next;
        free(hole);
    }
}

static cp_status move_to(Batch *batch, Buffer *larger_arena, size_t needed) {
    Runtime *runtime = &batch->runtime;
    const size_t roomy = needed + needed / 2, most = (size_t)runtime->device.max_buffer_bytes;
    TRY(cp_buffer_reserve(runtime, larger_arena, roomy <= most ? roomy : needed > most ? needed : most));
    /* A driver may allocate only now. */
    TRY(cp_buffer_clear(&runtime->queue, larger_arena, ARENA_ALIGNMENT));
    if (batch->arena_end > 0)
        TRY_CL(runtime->error, clEnqueueCopyBuffer, runtime->queue.handle, batch->arena.memory,
               larger_arena->memory, 0, 0, batch->arena_end, 0, NULL, NULL);
    return cp_queue_finish(&runtime->queue);
}

/* A lack of memory is one seat's failure, not the batch's. */
static cp_status take_end(Batch *batch, Extent *extent, cp_error *error) {
    if (batch->arena_end + extent->bytes > batch->arena.bytes) {
        Buffer larger_arena = {0};
        TRY(IN_BATCH(batch, cp_batch_finish(batch), error));
        const cp_status status = move_to(batch, &larger_arena, batch->arena_end + extent->bytes);
        cp_buffer_release(&batch->runtime, status == CP_OK ? &batch->arena : &larger_arena);
        if (status != CP_OK) {
            *error = batch->error;
            return status;
        }
        batch->arena = larger_arena;
    }
    extent->place = batch->arena_end;
    batch->arena_end += extent->bytes;
    return CP_OK;
}

static cp_status find_place(Batch *batch, Extent *extent, cp_error *error) {
    Extent **link = &batch->holes;
    while (*link != NULL && (*link)->bytes < extent->bytes)
        link = &(*link)->next;
    Extent *hole = *link;
    if (hole == NULL)
        return take_end(batch, extent, error);
    /* Different seats' commands have no order, and the last owner's must come first. */
    TRY(IN_BATCH(batch, cp_batch_finish(batch), error));
    extent->place = hole->place;
    hole->place += extent->bytes;
    hole->bytes -= extent->bytes;
    if (hole->bytes == 0) {
        *link = hole->next;
        free(hole);
    }
    return CP_OK;
}

cp_status cp_seat_allocate(Runtime *runtime, size_t bytes, cl_mem *memory) {
    Extent *extent = malloc(sizeof *extent);
    if (extent == NULL)
        return OUT_OF_MEMORY(runtime->error);
    *extent = (Extent){.batch = runtime->seat->batch,
                       .bytes = (bytes + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT};
    const cp_status status = find_place(extent->batch, extent, runtime->error);
    if (status != CP_OK) {
        free(extent);
        return status;
    }
    *memory = (cl_mem)(extent->place + 1); // NOLINT(performance-no-int-to-ptr): it is never followed
    return cp_pool_hold(&runtime->pool, give_back, extent, *memory, runtime->error);
}
