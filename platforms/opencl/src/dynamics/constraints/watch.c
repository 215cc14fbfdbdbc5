#include "dynamics/constraints/watch.h"

cp_status cp_watch_create(const Queue *queue, Watch *watch) {
    return cp_pinned_reserve(queue, &watch->status, sizeof(StepStatus));
}

void cp_watch_release(const Queue *queue, Watch *watch) {
    cp_pinned_release(queue, &watch->status);
    cp_event_release(&watch->arrival);
    *watch = (Watch){0};
}

static cp_status start_read(const Queue *queue, Watch *watch, const Buffer *status) {
    cp_event_release(&watch->arrival);
    TRY_CL(queue->runtime->error, clEnqueueReadBuffer, queue->handle, status->memory, CL_FALSE, 0,
           sizeof(StepStatus), watch->status.data, 0, NULL, &watch->arrival);
    watch->unread_launches = 0;
    return CP_OK;
}

static cp_status finish_read(const Queue *queue, Watch *watch, const Buffer *status) {
    if (watch->arrival == NULL)
        return CP_OK;
    TRY_CL(queue->runtime->error, clWaitForEvents, 1, &watch->arrival);
    cp_event_release(&watch->arrival);
    const StepStatus *verdict = watch->status.data;
    watch->whole_solves = verdict->whole_solves;
    for (int kind = 0; kind < REPORT_KINDS; kind++) {
        static const int none = 0;
        if (verdict->reports[kind] == none)
            continue;
        if (watch->reports[kind] == none)
            watch->reports[kind] = verdict->reports[kind];
        TRY(cp_buffer_send(queue, status, offsetof(StepStatus, reports) + kind * sizeof none, sizeof none,
                           &none));
    }
    return CP_OK;
}

cp_status cp_watch_count(const Queue *queue, Watch *watch, const Buffer *status) {
    if (++watch->unread_launches < CP_CHECK_INTERVAL)
        return CP_OK;
    TRY(finish_read(queue, watch, status));
    return start_read(queue, watch, status);
}

cp_status cp_watch_check(const Queue *queue, Watch *watch, const Buffer *status) {
    if (watch->unread_launches > 0)
        TRY(start_read(queue, watch, status));
    return finish_read(queue, watch, status);
}
