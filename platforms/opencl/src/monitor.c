#include "monitor.h"

enum { STATUS_BYTES = STATUS_WORDS * sizeof(cl_ulong) };

cp_status cp_monitor_create(const Queue *main_queue, bool has_own_queue, Monitor *monitor) {
    Runtime *runtime = main_queue->runtime;
    TRY(cp_buffer_reserve_zeroed(main_queue, &monitor->status, STATUS_BYTES));
    monitor->has_own_queue = has_own_queue;
    TRY(has_own_queue ? cp_queue_create(runtime, true, NULL, &monitor->queue)
                      : cp_queue_borrow(runtime, main_queue->handle, &monitor->queue));
    /* Only a read into pinned memory returns at once. */
    cl_int code = CL_SUCCESS;
    monitor->pinned = clCreateBuffer(runtime->context, CL_MEM_ALLOC_HOST_PTR, STATUS_BYTES, NULL, &code);
    TRY(cp_check_opencl(runtime->error, code, "clCreateBuffer"));
    monitor->words = clEnqueueMapBuffer(monitor->queue.handle, monitor->pinned, CL_TRUE,
                                        CL_MAP_READ | CL_MAP_WRITE, 0, STATUS_BYTES, 0, NULL, NULL, &code);
    return cp_check_opencl(runtime->error, code, "clEnqueueMapBuffer");
}

void cp_monitor_release(Runtime *runtime, Monitor *monitor) {
    if (monitor->words != NULL)
        (void)clEnqueueUnmapMemObject(monitor->queue.handle, monitor->pinned, monitor->words, 0, NULL, NULL);
    cp_queue_release(&monitor->queue);
    if (monitor->pinned != NULL)
        (void)clReleaseMemObject(monitor->pinned);
    cp_event_release(&monitor->arrival);
    cp_buffer_release(runtime, &monitor->status);
    *monitor = (Monitor){0};
}

cp_status cp_monitor_request(Monitor *monitor, cl_event after) {
    cp_event_release(&monitor->arrival);
    TRY_CL(monitor->queue.runtime->error, clEnqueueReadBuffer, monitor->queue.handle, monitor->status.memory,
           CL_FALSE, 0, STATUS_BYTES, monitor->words, monitor->has_own_queue,
           monitor->has_own_queue ? &after : NULL, &monitor->arrival);
    return monitor->has_own_queue ? cp_queue_flush(&monitor->queue) : CP_OK;
}

cp_status cp_monitor_wait(Monitor *monitor) {
    return CHECK_CL(monitor->queue.runtime->error, clWaitForEvents, 1, &monitor->arrival);
}
