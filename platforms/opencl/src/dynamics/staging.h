/* Transfers through pinned memory. A zeroed Staging is an empty one. */
#ifndef CLUSTERPAIR_DYNAMICS_STAGING_H
#define CLUSTERPAIR_DYNAMICS_STAGING_H

#include "device/pinned.h"

typedef struct {
    Buffer buffer; /* the values on the device */
    Pinned values;
} Staging;

/* The count must be the same in every call. */
cp_status cp_staging_reserve(const Queue *queue, Staging *staging, size_t count);

/* Narrows the values to the `mixed` type, and does not wait for the device. */
cp_status cp_staging_send(const Queue *queue, Staging *staging, size_t count, const double *values);

/* Waits for the buffer's values. */
cp_status cp_staging_fetch(const Queue *queue, Staging *staging, size_t count, double *values);

#endif
