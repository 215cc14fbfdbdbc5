#include "dynamics/constraints/watch.h"

static cp_status start_read(const Queue *queue, Watch *watch, const Buffer *status) {
    TRY(cp_pinned_fetch(queue, &watch->status, status, sizeof(StepStatus), NULL));
    watch->unread_launches = 0;
    return CP_OK;
}

static cp_status finish_read(const Queue *queue, Watch *watch, const Buffer *status) {
    if (!is_on_its_way(&watch->status))
        return CP_OK;
    TRY(cp_pinned_await(queue->runtime, &watch->status));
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
