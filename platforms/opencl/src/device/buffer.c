#include "device/buffer.h"

#include "device/batch/seat.h"

#include <stdlib.h>
#include <string.h>

static void release(UNUSED void *user, void *memory) {
    (void)clReleaseMemObject(memory);
}

static cp_status allocate(Runtime *runtime, size_t bytes, cl_mem *memory) {
    if (runtime->seat != NULL)
        return cp_seat_allocate(runtime, bytes, memory);
    cl_int code = CL_SUCCESS;
    *memory = clCreateBuffer(runtime->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    TRY(cp_check_opencl(runtime->error, code, "clCreateBuffer"));
    return cp_pool_hold(&runtime->pool, release, NULL, *memory, runtime->error);
}

cp_status cp_buffer_reserve(Runtime *runtime, Buffer *buffer, size_t bytes) {
    if (bytes <= buffer->bytes)
        return CP_OK;
    if (bytes > runtime->device.max_buffer_bytes)
        return FAIL(runtime->error, CP_OUT_OF_MEMORY, "a buffer of %zu bytes is needed, but %s allows %llu",
                    bytes, runtime->device.name, (unsigned long long)runtime->device.max_buffer_bytes);
    if (buffer->memory != NULL) /* a journal may name it */
        TRY(cp_queue_catch_up(&runtime->queue));
    cp_buffer_release(runtime, buffer);
    cl_mem memory = NULL;
    TRY(allocate(runtime, bytes, &memory));
    *buffer = (Buffer){memory, bytes};
    runtime->device_bytes += bytes;
    return CP_OK;
}

cp_status cp_buffer_clear(const Queue *queue, const Buffer *buffer, size_t bytes) {
    const cl_uint zero = 0;
    if (bytes == 0)
        return CP_OK;
    TRY(cp_queue_catch_up(queue));
    if (queue->runtime->seat != NULL)
        return cp_seat_clear(queue->runtime, buffer->memory, bytes);
    return CHECK_CL(queue->runtime->error, clEnqueueFillBuffer, queue->handle, buffer->memory, &zero,
                    sizeof zero, 0, bytes, 0, NULL, NULL);
}

cp_status cp_buffer_reserve_zeroed(const Queue *queue, Buffer *buffer, size_t bytes) {
    TRY(cp_buffer_reserve(queue->runtime, buffer, bytes));
    return cp_buffer_clear(queue, buffer, bytes);
}

cp_status cp_buffer_reserve_sections(Runtime *runtime, Buffer *buffer, size_t first_bytes,
                                     const Section *sections) {
    size_t end = first_bytes;
    for (; sections->place != NULL; sections++) {
        *sections->place = (end + SECTION_ALIGNMENT - 1) / SECTION_ALIGNMENT * SECTION_ALIGNMENT;
        end = *sections->place + sections->bytes;
    }
    return cp_buffer_reserve(runtime, buffer, end);
}

void cp_buffer_release(Runtime *runtime, Buffer *buffer) {
    cp_pool_drop(&runtime->pool, buffer->memory);
    runtime->device_bytes -= buffer->bytes;
    *buffer = (Buffer){0};
}

static cp_status send(const Queue *queue, const Buffer *buffer, cl_bool waits, size_t offset, size_t bytes,
                      const void *data) {
    if (bytes == 0)
        return CP_OK;
    TRY(cp_queue_catch_up(queue));
    if (queue->runtime->seat != NULL)
        return cp_seat_send(queue->runtime, buffer->memory, offset, bytes, data);
    return CHECK_CL(queue->runtime->error, clEnqueueWriteBuffer, queue->handle, buffer->memory, waits, offset,
                    bytes, data, 0, NULL, NULL);
}

cp_status cp_buffer_write(const Queue *queue, const Buffer *buffer, size_t offset, size_t bytes,
                          const void *data) {
    return send(queue, buffer, CL_TRUE, offset, bytes, data);
}

cp_status cp_buffer_send(const Queue *queue, const Buffer *buffer, size_t offset, size_t bytes,
                         const void *data) {
    return send(queue, buffer, CL_FALSE, offset, bytes, data);
}

void cp_narrow(const double *values, size_t count, size_t size, void *narrowed) {
    if (size == sizeof(double)) {
        memcpy(narrowed, values, count * size);
        return;
    }
    for (size_t i = 0; i < count; i++)
        ((float *)narrowed)[i] = (float)values[i];
}

cp_status cp_buffer_write_narrowed(const Queue *queue, const Buffer *buffer, size_t offset, size_t count,
                                   size_t size, const double *values) {
    if (size == sizeof(double))
        return cp_buffer_write(queue, buffer, offset, count * size, values);
    float *narrowed = NULL;
    TRY(ALLOCATE(queue->runtime->error, narrowed, count));
    cp_narrow(values, count, size, narrowed);
    const cp_status status = cp_buffer_write(queue, buffer, offset, count * size, narrowed);
    free(narrowed);
    return status;
}

cp_status cp_buffer_write_reals(const Queue *queue, const Buffer *buffer, size_t offset, size_t count,
                                const double *values) {
    return cp_buffer_write_narrowed(queue, buffer, offset, count, queue->runtime->real_size, values);
}

cp_status cp_buffer_read(const Queue *queue, const Buffer *buffer, size_t offset, size_t bytes, void *data) {
    if (bytes == 0)
        return CP_OK;
    TRY(cp_queue_catch_up(queue));
    if (queue->runtime->seat != NULL) {
        FetchNumber number = 0;
        TRY(cp_seat_fetch(queue->runtime, buffer->memory, offset, bytes, data, &number));
        return cp_seat_await(queue->runtime->seat, number, queue->runtime->error);
    }
    return CHECK_CL(queue->runtime->error, clEnqueueReadBuffer, queue->handle, buffer->memory, CL_TRUE,
                    offset, bytes, data, 0, NULL, NULL);
}

void cp_widen(const void *narrowed, size_t count, size_t size, double *values) {
    if (size == sizeof(double)) {
        memmove(values, narrowed, count * size);
        return;
    }
    /* From the end, so that widening in place overwrites only what has been read. */
    for (size_t i = count; i-- > 0;) {
        float value = 0;
        memcpy(&value, (const char *)narrowed + i * size, sizeof value);
        values[i] = value;
    }
}

cp_status cp_buffer_read_mixed(const Queue *queue, const Buffer *buffer, size_t offset, size_t count,
                               double *values) {
    const size_t size = queue->runtime->mixed_size;
    TRY(cp_buffer_read(queue, buffer, offset, count * size, values));
    cp_widen(values, count, size, values);
    return CP_OK;
}

cp_status cp_buffer_add_columns(const Queue *queue, cl_mem cells, int rows, int columns, double *sums) {
    const size_t count = (size_t)rows * columns;
    double *values = NULL;
    TRY(ALLOCATE(queue->runtime->error, values, count));
    const cp_status status = cp_buffer_read_mixed(queue, &(Buffer){.memory = cells}, 0, count, values);
    for (size_t i = 0; status == CP_OK && i < count; i++)
        sums[i % columns] += values[i];
    free(values);
    return status;
}

cp_status cp_buffer_assign_reals(const Queue *queue, Buffer *buffer, size_t count, const double *values) {
    TRY(cp_buffer_reserve(queue->runtime, buffer, count * queue->runtime->real_size));
    return cp_buffer_write_reals(queue, buffer, 0, count, values);
}
