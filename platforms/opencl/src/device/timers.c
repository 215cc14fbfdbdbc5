#include "device/timers.h"

#include "device/runtime.h"

static cp_status add_launch(Timers *timers, const TimedLaunch *launch, cp_error *error) {
    cl_ulong start = 0, end = 0;
    TRY_CL(error, clWaitForEvents, 1, &launch->event);
    TRY_CL(error, clGetEventProfilingInfo, launch->event, CL_PROFILING_COMMAND_START, sizeof start, &start,
           NULL);
    TRY_CL(error, clGetEventProfilingInfo, launch->event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    if (launch->follows_transform && start > timers->last_end)
        timers->seconds[CP_STAGE_TRANSFORM] += 1e-9 * (double)(start - timers->last_end);
    timers->seconds[launch->stage] += 1e-9 * (double)(end - start);
    timers->last_end = end;
    return CP_OK;
}

cp_status cp_timers_settle(Timers *timers, cp_error *error) {
    cp_status status = CP_OK;
    for (int i = 0; i < timers->pending_count && status == CP_OK; i++)
        status = add_launch(timers, &timers->pending[i], error);
    cp_timers_discard(timers);
    return status;
}

cp_status cp_timers_record(Timers *timers, cl_event event, cp_error *error) {
    const bool follows_transform = timers->host_transform_queued;
    if (timers->pending_count == TIMER_CAPACITY)
        TRY(cp_timers_settle(timers, error));
    TRY_CL(error, clRetainEvent, event);
    timers->pending[timers->pending_count++] = (TimedLaunch){event, timers->stage, follows_transform};
    timers->host_transform_queued = false;
    return CP_OK;
}

void cp_timers_discard(Timers *timers) {
    for (int i = 0; i < timers->pending_count; i++)
        cp_event_release(&timers->pending[i].event);
    timers->pending_count = 0;
    timers->host_transform_queued = false;
}

const char *cp_stage_name(cp_stage stage) {
    static const char *const names[CP_STAGE_COUNT] = {"sort",   "search",    "refresh", "pairs",
                                                      "spread", "transform", "solve",   "gather"};
    return (unsigned)stage < CP_STAGE_COUNT ? names[stage] : "unknown";
}
