/* CPU memory whose transfers return at once, which those of ordinary memory do not. A zeroed one is empty.
 * Its Runtime releases it in place, so it must not move or end sooner. */
#ifndef CLUSTERPAIR_DEVICE_PINNED_H
#define CLUSTERPAIR_DEVICE_PINNED_H

#include "device/batch/seat.h"

typedef struct {
    cl_mem memory;
    void *data;
    size_t bytes;
    cl_event arrival;  /* of a transfer that has not been awaited */
    FetchNumber fetch; /* the same on a seat, whose memory is ordinary */
} Pinned;

/* Makes room for at least `bytes`. Growing loses the content, and waits for the queue. */
cp_status cp_pinned_reserve(const Queue *queue, Pinned *pinned, size_t bytes);

/* Starts to read the buffer's first bytes, and neither waits nor catches up. `after` is an event of another
 * queue, or NULL. */
cp_status cp_pinned_fetch(const Queue *queue, Pinned *pinned, const Buffer *buffer, size_t bytes,
                          cl_event after);

/* Starts to write the buffer's first bytes. */
cp_status cp_pinned_send(const Queue *queue, Pinned *pinned, const Buffer *buffer, size_t bytes);

static inline bool is_on_its_way(const Pinned *pinned) {
    return pinned->arrival != NULL || pinned->fetch != 0;
}

/* After this, the data are those of the last fetch, if there was one. */
cp_status cp_pinned_await(const Runtime *runtime, Pinned *pinned);

#endif
