#include "device/batch/seat.h"

#include <CL/cl_ext.h>

cp_status cp_queue_create(Runtime *runtime, bool urgent, Timers *timers, Queue *queue) {
    const cl_command_queue_properties flags = timers != NULL ? CL_QUEUE_PROFILING_ENABLE : 0;
    *queue = (Queue){.runtime = runtime, .timers = timers};
    if (runtime->seat != NULL)
        return FAIL(runtime->error, CP_UNSUPPORTED, "a batch has only one queue");
    cl_int code = CL_SUCCESS;
    if (urgent && runtime->device.has_priorities) {
        const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, CL_QUEUE_PRIORITY_KHR,
                                                  CL_QUEUE_PRIORITY_HIGH_KHR, 0};
        queue->handle =
            clCreateCommandQueueWithProperties(runtime->context, runtime->device.id, properties, &code);
    } else {
        queue->handle = clCreateCommandQueue(runtime->context, runtime->device.id, flags, &code);
    }
    return cp_check_opencl(runtime->error, code, "clCreateCommandQueue");
}

cp_status cp_queue_borrow(Runtime *runtime, cl_command_queue handle, Queue *queue) {
    TRY_CL(runtime->error, clRetainCommandQueue, handle);
    *queue = (Queue){.runtime = runtime, .handle = handle};
    return CP_OK;
}

/* Here and in the other releases, a failure leaves nothing to do and nobody to tell. */
void cp_queue_release(Queue *queue) {
    if (queue->handle == NULL)
        return;
    (void)clFinish(queue->handle);
    (void)clReleaseCommandQueue(queue->handle);
    queue->handle = NULL;
}

cp_status cp_queue_flush(const Queue *queue) {
    if (queue->runtime->seat != NULL)
        return CP_OK;
    return CHECK_CL(queue->runtime->error, clFlush, queue->handle);
}

cp_status cp_queue_finish(const Queue *queue) {
    TRY(cp_queue_catch_up(queue));
    if (queue->runtime->seat != NULL)
        return cp_seat_await_all(queue->runtime->seat, queue->runtime->error);
    return CHECK_CL(queue->runtime->error, clFinish, queue->handle);
}

void cp_event_release(cl_event *event) {
    if (*event != NULL)
        (void)clReleaseEvent(*event);
    *event = NULL;
}

cp_status cp_queue_mark(Queue *queue, cl_event *event) {
    cp_event_release(event);
    return CHECK_CL(queue->runtime->error, clEnqueueMarkerWithWaitList, queue->handle, 0, NULL, event);
}

cp_status cp_queue_await(const Queue *queue, cl_event event) {
    return CHECK_CL(queue->runtime->error, clEnqueueBarrierWithWaitList, queue->handle, 1, &event, NULL);
}
