#include "device/launch.h"

#include <stdio.h>
#include <string.h>

static cp_status check(const Runtime *runtime, cl_int code, const char *call, const Kernel *kernel) {
    if (code == CL_SUCCESS)
        return CP_OK;
    char action[128];
    (void)snprintf(action, sizeof action, "%s for the kernel %s", call, kernel->name);
    return cp_check_opencl(runtime->error, code, action);
}

static cl_int set_argument(const Runtime *runtime, const Kernel *kernel, cl_uint index, Argument argument) {
    if (argument.reals_start == argument.bytes || is_double(runtime))
        return clSetKernelArg(kernel->handle, index, argument.bytes, argument.value);
    if (argument.bytes > MAX_ARGUMENT_BYTES)
        return CL_INVALID_ARG_SIZE;
    float narrowed[MAX_ARGUMENT_BYTES / sizeof(float)];
    memcpy(narrowed, argument.value, argument.reals_start);
    size_t end = argument.reals_start / sizeof(float);
    for (size_t i = argument.reals_start / sizeof(double); i < argument.bytes / sizeof(double); i++)
        narrowed[end++] = (float)((const double *)argument.value)[i];
    /* REALS_FOLLOW has eight bytes, so the device pads such a structure to a multiple of them. */
    if (argument.reals_start > 0 && end % 2 != 0)
        narrowed[end++] = 0;
    return clSetKernelArg(kernel->handle, index, end * sizeof(float), narrowed);
}

cp_status cp_launch(Queue *queue, const Kernel *kernel, int groups, cl_event *done,
                    const Argument *arguments) {
    TRY(cp_queue_catch_up(queue));
    return cp_launch_at_once(queue, kernel, groups, done, arguments);
}

cp_status cp_launch_at_once(Queue *queue, const Kernel *kernel, int groups, cl_event *done,
                            const Argument *arguments) {
    const Runtime *runtime = queue->runtime;
    for (cl_uint i = 0; arguments[i].value != NULL; i++)
        TRY(check(runtime, set_argument(runtime, kernel, i, arguments[i]), "clSetKernelArg", kernel));

    const size_t local = (size_t)kernel->group_size, global = (size_t)groups * local;
    const bool is_gated = queue->gate != NULL, wants_event = done != NULL || queue->timers != NULL;
    cl_event event = NULL;
    const cl_int code =
        clEnqueueNDRangeKernel(queue->handle, kernel->handle, 1, NULL, &global, &local, is_gated,
                               is_gated ? &queue->gate : NULL, wants_event ? &event : NULL);
    queue->gate = NULL;
    TRY(check(runtime, code, "clEnqueueNDRangeKernel", kernel));

    const cp_status status =
        queue->timers != NULL ? cp_timers_record(queue->timers, event, runtime->error) : CP_OK;
    cp_event_release(done != NULL ? done : &event);
    if (done != NULL)
        *done = event;
    return status;
}
