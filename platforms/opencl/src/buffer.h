/* Device memory. A zeroed Buffer is an empty one. */
#ifndef CLUSTERPAIR_BUFFER_H
#define CLUSTERPAIR_BUFFER_H

#include "queue.h"

typedef struct {
    cl_mem memory;
    size_t bytes;
} Buffer;

/* Makes room for at least `bytes`. Growing loses the content. */
cp_status cp_buffer_reserve(Runtime *runtime, Buffer *buffer, size_t bytes);
cp_status cp_buffer_reserve_zeroed(const Queue *queue, Buffer *buffer, size_t bytes);

/* Accepts a buffer that is empty or already released. */
void cp_buffer_release(Runtime *runtime, Buffer *buffer);

/* These wait for the transfer. Writes of reals narrow them to the device's precision. */
cp_status cp_buffer_write(const Queue *queue, const Buffer *buffer, size_t offset, size_t bytes,
                          const void *data);
cp_status cp_buffer_write_reals(const Queue *queue, const Buffer *buffer, size_t first, size_t count,
                                const double *values);
cp_status cp_buffer_read(const Queue *queue, const Buffer *buffer, size_t bytes, void *data);

/* Reserve, then write from the start. */
cp_status cp_buffer_assign(const Queue *queue, Buffer *buffer, size_t bytes, const void *data);
cp_status cp_buffer_assign_reals(const Queue *queue, Buffer *buffer, size_t count, const double *values);

#endif
