#include "launch.h"

#include <stdio.h>

/* The largest argument is the pair kernel's four fits. */
enum { MAX_REALS = 4 * MAX_FIT_TERMS + 1 };

static cp_status check(const Runtime *runtime, cl_int code, const char *call, const Kernel *kernel) {
    if (code == CL_SUCCESS)
        return CP_OK;
    char action[128];
    (void)snprintf(action, sizeof action, "%s for the kernel %s", call, kernel->name);
    return cp_check_opencl(runtime->error, code, action);
}

static cl_int set_argument(const Runtime *runtime, const Kernel *kernel, cl_uint index, Argument argument) {
    if (!argument.holds_reals || is_double(runtime))
        return clSetKernelArg(kernel->handle, index, argument.bytes, argument.value);
    float narrowed[MAX_REALS];
    const size_t count = argument.bytes / sizeof(double);
    for (size_t i = 0; i < count; i++)
        narrowed[i] = (float)((const double *)argument.value)[i];
    return clSetKernelArg(kernel->handle, index, count * sizeof(float), narrowed);
}

cp_status cp_launch(Queue *queue, const Kernel *kernel, int groups, cl_event *done,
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
