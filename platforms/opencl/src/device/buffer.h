/* Device memory, which its Runtime owns. A zeroed Buffer is an empty one. */
#ifndef CLUSTERPAIR_DEVICE_BUFFER_H
#define CLUSTERPAIR_DEVICE_BUFFER_H

#include "device/runtime.h"

/* As a buffer of its own would have, so that a team's loads span no more cache lines. */
enum { SECTION_ALIGNMENT = 256 };

typedef struct {
    cl_mem memory;
    size_t bytes;
} Buffer;

/* Makes room for at least `bytes`. Growing loses the content. */
cp_status cp_buffer_reserve(Runtime *runtime, Buffer *buffer, size_t bytes);
cp_status cp_buffer_clear(const Queue *queue, const Buffer *buffer, size_t bytes);
cp_status cp_buffer_reserve_zeroed(const Queue *queue, Buffer *buffer, size_t bytes);

typedef struct {
    Offset *place;
    size_t bytes;
} Section;

/* Makes room for one array of `first_bytes` and those that follow it, and sets their places; see layout.h.
 * The list ends with a zeroed item. */
cp_status cp_buffer_reserve_sections(Runtime *runtime, Buffer *buffer, size_t first_bytes,
                                     const Section *sections);

/* Before the end of the runtime. Accepts a buffer that is empty. */
void cp_buffer_release(Runtime *runtime, Buffer *buffer);

/* These wait for the transfer. Offsets are in bytes. Reals are narrowed to the device's precision. */
cp_status cp_buffer_write(const Queue *queue, const Buffer *buffer, size_t offset, size_t bytes,
                          const void *data);
cp_status cp_buffer_write_reals(const Queue *queue, const Buffer *buffer, size_t offset, size_t count,
                                const double *values);
cp_status cp_buffer_write_narrowed(const Queue *queue, const Buffer *buffer, size_t offset, size_t count,
                                   size_t size, const double *values);
cp_status cp_buffer_read(const Queue *queue, const Buffer *buffer, size_t offset, size_t bytes, void *data);
cp_status cp_buffer_read_mixed(const Queue *queue, const Buffer *buffer, size_t offset, size_t count,
                               double *values);
/* Of mixed[rows][columns]. */
cp_status cp_buffer_add_columns(const Queue *queue, cl_mem cells, int rows, int columns, double *sums);

/* This does not wait, so `data` must last until the queue has got there. */
cp_status cp_buffer_send(const Queue *queue, const Buffer *buffer, size_t offset, size_t bytes,
                         const void *data);

/* Copies the values as numbers of `size` bytes. */
void cp_narrow(const double *values, size_t count, size_t size, void *narrowed);
/* The way back, also in place. */
void cp_widen(const void *narrowed, size_t count, size_t size, double *values);

/* Reserve, then write from the start. */
cp_status cp_buffer_assign_reals(const Queue *queue, Buffer *buffer, size_t count, const double *values);

#endif
