#include "device/pinned.h"

static void release(void *queue, void *object) {
    Pinned *pinned = object;
    cp_event_release(&pinned->arrival);
    if (pinned->data != NULL)
        (void)clEnqueueUnmapMemObject(queue, pinned->memory, pinned->data, 0, NULL, NULL);
    (void)clReleaseMemObject(pinned->memory);
    *pinned = (Pinned){0};
}

cp_status cp_pinned_reserve(const Queue *queue, Pinned *pinned, size_t bytes) {
    Runtime *runtime = queue->runtime;
    if (bytes <= pinned->bytes)
        return CP_OK;
    if (runtime->seat != NULL) {
        TRY(cp_pinned_await(runtime, pinned));
        cp_pool_drop(&runtime->pool, pinned->data);
        *pinned = (Pinned){.data = cp_pool_allocate(&runtime->pool, bytes, 1)};
        pinned->bytes = pinned->data != NULL ? bytes : 0;
        return pinned->data != NULL ? CP_OK : OUT_OF_MEMORY(runtime->error);
    }
    if (pinned->memory != NULL)
        cp_pool_drop(&runtime->pool, pinned);
    cl_int code = CL_SUCCESS;
    pinned->memory = clCreateBuffer(runtime->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    TRY(cp_check_opencl(runtime->error, code, "clCreateBuffer"));
    TRY(cp_pool_hold(&runtime->pool, release, runtime->queue.handle, pinned, runtime->error));
    pinned->data = clEnqueueMapBuffer(queue->handle, pinned->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      bytes, 0, NULL, NULL, &code);
    TRY(cp_check_opencl(runtime->error, code, "clEnqueueMapBuffer"));
    pinned->bytes = bytes;
    return CP_OK;
}

cp_status cp_pinned_fetch(const Queue *queue, Pinned *pinned, const Buffer *buffer, size_t bytes,
                          cl_event after) {
    if (queue->runtime->seat != NULL)
        return cp_seat_fetch(queue->runtime, buffer->memory, 0, bytes, pinned->data, &pinned->fetch);
    cp_event_release(&pinned->arrival);
    return CHECK_CL(queue->runtime->error, clEnqueueReadBuffer, queue->handle, buffer->memory, CL_FALSE, 0,
                    bytes, pinned->data, after != NULL, after != NULL ? &after : NULL, &pinned->arrival);
}

cp_status cp_pinned_send(const Queue *queue, Pinned *pinned, const Buffer *buffer, size_t bytes) {
    if (queue->runtime->seat != NULL)
        return cp_seat_send(queue->runtime, buffer->memory, 0, bytes, pinned->data);
    cp_event_release(&pinned->arrival);
    return CHECK_CL(queue->runtime->error, clEnqueueWriteBuffer, queue->handle, buffer->memory, CL_FALSE, 0,
                    bytes, pinned->data, 0, NULL, &pinned->arrival);
}

cp_status cp_pinned_await(const Runtime *runtime, Pinned *pinned) {
    if (pinned->fetch != 0)
        TRY(cp_seat_await(runtime->seat, pinned->fetch, runtime->error));
    pinned->fetch = 0;
    if (pinned->arrival != NULL)
        TRY_CL(runtime->error, clWaitForEvents, 1, &pinned->arrival);
    cp_event_release(&pinned->arrival);
    return CP_OK;
}
