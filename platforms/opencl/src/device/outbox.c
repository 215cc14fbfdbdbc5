#include "device/outbox.h"

/* A value must last until the queue has copied it, so each is staged behind the one before. Only when the
 * ring is spent does the CPU make sure that they have all left. */
enum { MIN_RING_BYTES = 1 << 16, MIN_SENDS_A_RING = 64 };

cp_status cp_outbox_send(const Queue *queue, Outbox *outbox, const Buffer *buffer, size_t offset,
                         size_t count, size_t size, const double *values) {
    const size_t bytes = count * size;
    if (outbox->used_bytes + bytes > outbox->ring.bytes) {
        if (outbox->used_bytes > 0)
            TRY(cp_queue_finish(queue));
        outbox->used_bytes = 0;
        TRY(cp_pinned_reserve(queue, &outbox->ring, MIN_RING_BYTES + MIN_SENDS_A_RING * bytes));
    }
    void *staged = (char *)outbox->ring.data + outbox->used_bytes;
    cp_narrow(values, count, size, staged);
    outbox->used_bytes += (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    return cp_buffer_send(queue, buffer, offset, bytes, staged);
}
