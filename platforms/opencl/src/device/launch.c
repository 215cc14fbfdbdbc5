#include "device/launch.h"

#include "device/batch/seat.h"
#include "device/rehearsal.h"

#include <stdio.h>
#include <string.h>

static cp_status check(const Runtime *runtime, cl_int code, const char *call, const Kernel *kernel) {
    if (code == CL_SUCCESS)
        return CP_OK;
    char action[128];
    (void)snprintf(action, sizeof action, "%s for the kernel %s", call, kernel->name);
    return cp_check_opencl(runtime->error, code, action);
}

static bool is_narrowed(const Runtime *runtime, const Argument *argument) {
    return argument->reals_start < argument->bytes && !is_double(runtime);
}

size_t cp_argument_bytes(const Runtime *runtime, const Argument *argument) {
    if (!is_narrowed(runtime, argument))
        return argument->bytes;
    const size_t reals = (argument->bytes - argument->reals_start) / sizeof(double);
    /* REALS_FOLLOW has eight bytes, so the device pads such a structure to a multiple of them. */
    return argument->reals_start + (reals + (argument->reals_start > 0 ? reals % 2 : 0)) * sizeof(float);
}

void cp_argument_write(const Runtime *runtime, const Argument *argument, void *place) {
    if (!is_narrowed(runtime, argument)) {
        memcpy(place, argument->value, argument->bytes);
        return;
    }
    const size_t start = argument->reals_start;
    ((float *)place)[cp_argument_bytes(runtime, argument) / sizeof(float) - 1] = 0; /* if that is padding */
    memcpy(place, argument->value, start);
    cp_narrow((const double *)argument->value + start / sizeof(double),
              (argument->bytes - start) / sizeof(double), sizeof(float), (char *)place + start);
}

static cl_int set_argument(const Runtime *runtime, const Kernel *kernel, cl_uint index,
                           const Argument *argument) {
    if (!is_narrowed(runtime, argument))
        return clSetKernelArg(kernel->handle, index, argument->bytes, argument->value);
    if (argument->bytes > MAX_ARGUMENT_BYTES)
        return CL_INVALID_ARG_SIZE;
    float narrowed[MAX_ARGUMENT_BYTES / sizeof(float)];
    cp_argument_write(runtime, argument, narrowed);
    return clSetKernelArg(kernel->handle, index, cp_argument_bytes(runtime, argument), narrowed);
}

cp_status cp_launch(Queue *queue, const Kernel *kernel, int groups, cl_event *done,
                    const Argument *arguments) {
    TRY(cp_queue_catch_up(queue));
    return cp_launch_at_once(queue, kernel, groups, done, arguments);
}

cp_status cp_launch_at_once(Queue *queue, const Kernel *kernel, int groups, cl_event *done,
                            const Argument *arguments) {
    if (is_rehearsing(queue->runtime)) {
        queue->gate = NULL;
        return CP_OK;
    }
    if (queue->runtime->seat != NULL)
        return cp_seat_launch(queue->runtime, kernel, groups, arguments);
    return cp_launch_grid(queue, kernel, (Grid){groups, 1}, done, arguments);
}

cp_status cp_launch_grid(Queue *queue, const Kernel *kernel, Grid grid, cl_event *done,
                         const Argument *arguments) {
    const Runtime *runtime = queue->runtime;
    for (cl_uint i = 0; arguments[i].value != NULL; i++)
        TRY(check(runtime, set_argument(runtime, kernel, i, &arguments[i]), "clSetKernelArg", kernel));

    const size_t local[] = {(size_t)kernel->group_size, 1},
                 global[] = {(size_t)grid.groups * local[0], (size_t)grid.seats};
    const bool is_gated = queue->gate != NULL, wants_event = done != NULL || queue->timers != NULL;
    cl_event event = NULL;
    const cl_int code =
        clEnqueueNDRangeKernel(queue->handle, kernel->handle, grid.seats > 1 ? 2 : 1, NULL, global, local,
                               is_gated, is_gated ? &queue->gate : NULL, wants_event ? &event : NULL);
    queue->gate = NULL;
    TRY(check(runtime, code, "clEnqueueNDRangeKernel", kernel));

    const cp_status status =
        queue->timers != NULL ? cp_timers_record(queue->timers, event, runtime->error) : CP_OK;
    cp_event_release(done != NULL ? done : &event);
    if (done != NULL)
        *done = event;
    return status;
}
