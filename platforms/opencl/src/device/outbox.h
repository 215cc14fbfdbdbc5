/* Sends small values without a wait. A zeroed Outbox is an empty one, and must not move once it is used. */
#ifndef CLUSTERPAIR_DEVICE_OUTBOX_H
#define CLUSTERPAIR_DEVICE_OUTBOX_H

#include "device/pinned.h"

typedef struct {
    Pinned ring;
    size_t used_bytes;
} Outbox;

/* The caller may change the values at once. They are narrowed to numbers of `size` bytes. */
cp_status cp_outbox_send(const Queue *queue, Outbox *outbox, const Buffer *buffer, size_t offset,
                         size_t count, size_t size, const double *values);

#endif
