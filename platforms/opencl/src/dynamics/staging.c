#include "dynamics/staging.h"

cp_status cp_staging_reserve(const Queue *queue, Staging *staging, size_t count) {
    const size_t bytes = count * queue->runtime->mixed_size;
    TRY(cp_buffer_reserve(queue->runtime, &staging->buffer, bytes));
    return cp_pinned_reserve(queue, &staging->values, bytes);
}

cp_status cp_staging_send(const Queue *queue, Staging *staging, size_t count, const double *values) {
    Runtime *runtime = queue->runtime;
    const size_t bytes = count * runtime->mixed_size;
    TRY(cp_staging_reserve(queue, staging, count));
    TRY(cp_queue_catch_up(queue));
    TRY(cp_pinned_await(runtime, &staging->values));
    cp_narrow(values, count, runtime->mixed_size, staging->values.data);
    return cp_pinned_send(queue, &staging->values, &staging->buffer, bytes);
}

cp_status cp_staging_fetch(const Queue *queue, Staging *staging, size_t count, double *values) {
    const size_t size = queue->runtime->mixed_size;
    TRY(cp_buffer_read(queue, &staging->buffer, 0, count * size, staging->values.data));
    cp_widen(staging->values.data, count, size, values);
    return CP_OK;
}
