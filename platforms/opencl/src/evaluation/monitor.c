#include "evaluation/monitor.h"

cp_status cp_monitor_create(const Queue *main_queue, bool has_own_queue, int list_count, Monitor *monitor) {
    Runtime *runtime = main_queue->runtime;
    const size_t bytes = (STATUS_LIST_SIZES + (size_t)list_count) * sizeof(cl_ulong);
    TRY(cp_buffer_reserve_zeroed(main_queue, &monitor->status, bytes));
    monitor->has_own_queue = has_own_queue;
    TRY(has_own_queue ? cp_queue_create(runtime, true, NULL, &monitor->queue)
                      : cp_queue_borrow(runtime, main_queue->handle, &monitor->queue));
    return cp_pinned_reserve(&monitor->queue, &monitor->words, bytes);
}

cp_status cp_monitor_request(Monitor *monitor, cl_event after) {
    TRY(cp_pinned_fetch(&monitor->queue, &monitor->words, &monitor->status, monitor->status.bytes, after));
    const bool flushes = monitor->has_own_queue || may_hold_commands(&monitor->queue.runtime->device);
    return flushes ? cp_queue_flush(&monitor->queue) : CP_OK;
}
