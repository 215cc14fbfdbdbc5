#include "device/outbox.h"

#include "device/pinned.h"

struct Outbox {
    Pinned ring;
    size_t used_bytes;
};

/* A value must last until the queue has copied it, so each is staged behind the one before. Only when the
 * ring is spent does the CPU make sure that they have all left. */
enum { MIN_RING_BYTES = 1 << 16, MIN_SENDS_A_RING = 64 };

static cp_status take_room(const Queue *queue, size_t bytes, void **room) {
    TRY(cp_queue_catch_up(queue)); /* first, because a replay may send too */
    if (queue->runtime->outbox == NULL)
        TRY(ALLOCATE_FOR(queue->runtime, queue->runtime->outbox, 1));
    struct Outbox *outbox = queue->runtime->outbox;
    if (outbox->used_bytes + bytes > outbox->ring.bytes) {
        if (outbox->used_bytes > 0)
            TRY(cp_queue_finish(queue));
        outbox->used_bytes = 0;
        if (MIN_SENDS_A_RING * bytes > outbox->ring.bytes)
            TRY(cp_pinned_reserve(queue, &outbox->ring, MIN_RING_BYTES + MIN_SENDS_A_RING * bytes));
    }
    *room = (char *)outbox->ring.data + outbox->used_bytes;
    outbox->used_bytes += (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    return CP_OK;
}

cp_status cp_outbox_send(const Queue *queue, const Buffer *buffer, size_t offset, size_t count, size_t size,
                         const double *values) {
    void *room = NULL;
    if (count == 0)
        return CP_OK;
    TRY(take_room(queue, count * size, &room));
    cp_narrow(values, count, size, room);
    return cp_buffer_send(queue, buffer, offset, count * size, room);
}
