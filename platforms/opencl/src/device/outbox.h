/* Sends small values without a wait. All of a runtime's must take the same queue. */
#ifndef CLUSTERPAIR_DEVICE_OUTBOX_H
#define CLUSTERPAIR_DEVICE_OUTBOX_H

#include "device/buffer.h"

/* The caller may change the values at once. They are narrowed to numbers of `size` bytes. */
cp_status cp_outbox_send(const Queue *queue, const Buffer *buffer, size_t offset, size_t count, size_t size,
                         const double *values);

#endif
