#include "listing.h"

#include "evaluation/state.h"

static cp_status record_pairs(cp_engine *engine, const cp_request *request, Recording *recording,
                              cp_selection *selections, int (*pairs)[2], size_t *count) {
    const Queue *queue = &engine->main_queue;
    cp_request first_only = *request;
    first_only.want = 0;
    first_only.is_aside = false;
    first_only.derivatives = NULL;
    first_only.selections = selections;
    selections[0] = (cp_selection){true, false, request->selections->globals};
    cl_ulong found = 0;
    TRY(cp_buffer_reserve_zeroed(queue, &recording->buffer,
                                 sizeof found + recording->capacity * sizeof *pairs));
    engine->recording = recording;
    TRY(cp_engine_run_pass(engine, &first_only));
    TRY(cp_buffer_read(queue, &recording->buffer, 0, sizeof found, &found));
    *count = (size_t)found;
    const size_t bytes = (*count < recording->capacity ? *count : recording->capacity) * sizeof *pairs;
    TRY(cp_buffer_read(queue, &recording->buffer, sizeof found, bytes, pairs));
    cp_timers_discard(&engine->timers);
    engine->is_unsettled = false;
    return CP_OK;
}

cp_status list_engine_pairs(cp_engine *engine, const cp_request *request, int (*pairs)[2], size_t capacity,
                            size_t *count, cp_error *error) {
    engine->runtime.error = error;
    cp_selection *selections = NULL;
    TRY(ALLOCATE(error, selections, engine->forces.count));
    Recording recording = {.capacity = capacity};
    const cp_status status = record_pairs(engine, request, &recording, selections, pairs, count);
    engine->recording = NULL;
    cp_buffer_release(&engine->runtime, &recording.buffer);
    free(selections);
    return status;
}
