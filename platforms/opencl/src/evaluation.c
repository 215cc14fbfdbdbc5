/* One evaluation. Its work is queued on the guess that the list still holds, and the device's verdict is read
 * while that work runs. If the guess was wrong the work does nothing, and a second pass searches first. */
#include "box.h"
#include "constant_terms.h"
#include "method.h"
#include "state.h"

cp_status cp_engine_settle(cp_engine *engine) {
    engine->is_begun = false;
    if (!engine->is_unsettled)
        return CP_OK;
    engine->list.is_built = false;
    engine->main_queue.gate = engine->mesh_queue.gate = NULL;
    TRY(cp_queue_finish(&engine->main_queue));
    if (engine->mesh_queue.handle != NULL)
        TRY(cp_queue_finish(&engine->mesh_queue));
    TRY(cp_queue_finish(&engine->monitor.queue));
    cp_event_release(&engine->mesh_done);
    cp_timers_discard(&engine->timers);
    engine->is_unsettled = false;
    return CP_OK;
}

static bool has_reciprocal_work(const cp_engine *engine) {
    return engine->request.reciprocal && engine->options.part == 0 && uses_ewald(&engine->parameters.model);
}

static cp_status enqueue_reciprocal(cp_engine *engine, Queue *queue) {
    const cp_model *model = &engine->parameters.model;
    if (!uses_mesh(model))
        return cp_waves_enqueue(queue, &engine->waves, &engine->list, &engine->pass);
    if (model->method == CP_LJPME)
        TRY(cp_mesh_enqueue(queue, &engine->dispersion_mesh, &engine->list, &engine->pass));
    return cp_mesh_enqueue(queue, &engine->coulomb_mesh, &engine->list, &engine->pass);
}

static cp_status fork_reciprocal(cp_engine *engine) {
    Queue *queue = &engine->mesh_queue;
    if (queue->handle == NULL)
        return enqueue_reciprocal(engine, &engine->main_queue);
    queue->gate = engine->list_ready;
    TRY(enqueue_reciprocal(engine, queue));
    TRY(cp_queue_mark(queue, &engine->mesh_done));
    return cp_queue_flush(queue);
}

static cp_status enqueue_pass(cp_engine *engine) {
    const unsigned want = engine->request.want;
    const int kind = want & CP_WANT_DETAILS  ? TALLY_DETAILS
                     : want & CP_WANT_ENERGY ? TALLY_ENERGY
                                             : TALLY_NOTHING;
    const int rows = cp_direct_max_rows(&engine->runtime, &engine->direct, &engine->list) +
                     cp_mesh_max_rows(&engine->coulomb_mesh) + cp_mesh_max_rows(&engine->dispersion_mesh) +
                     WAVE_MAX_ROWS;
    Queue *queue = &engine->main_queue;
    TRY(cp_tallies_start(&engine->runtime, &engine->tallies, kind, rows));
    engine->pass.number++;
    const bool has_side_queues = engine->monitor.has_own_queue;
    TRY(cp_pair_list_update(queue, &engine->list, &engine->pass,
                            has_side_queues ? &engine->list_ready : NULL));
    TRY(cp_monitor_request(&engine->monitor, engine->list_ready));
    cp_event_release(&engine->mesh_done);
    if (engine->request.direct)
        TRY(cp_direct_enqueue(queue, &engine->direct, &engine->list, &engine->pass, engine->recording));
    engine->tallies.direct_rows = engine->tallies.row_count;
    if (has_side_queues)
        TRY(cp_queue_flush(queue));
    return has_reciprocal_work(engine) ? fork_reciprocal(engine) : CP_OK;
}

/* Ends with a good pass in the queues, and the main queue's next launch gated on the mesh. */
static cp_status confirm_pass(cp_engine *engine) {
    for (;;) {
        bool holds = false;
        TRY(cp_monitor_wait(&engine->monitor));
        TRY(cp_pair_list_review(&engine->runtime, &engine->list, &engine->pass, engine->monitor.words,
                                &holds));
        engine->main_queue.gate = engine->mesh_done;
        if (holds)
            return CP_OK;
        TRY(enqueue_pass(engine));
    }
}

static cp_status check_request(const cp_engine *engine, const cp_request *request, cp_error *error) {
    const unsigned want = request->want;
    if (want > CP_WANT_DETAILS)
        return FAIL(error, CP_BAD_INPUT, "details cannot be wanted together with forces or energy");
    if (request->positions == NULL)
        return FAIL(error, CP_BAD_INPUT, "the request has no positions");
    if ((want & CP_WANT_FORCES) &&
        (request->forces == NULL || request->force_stride < engine->list.atom_count))
        return FAIL(error, CP_BAD_INPUT, "the request's force buffer is missing, or its stride is too small");
    if ((want & CP_WANT_ENERGY) && (request->energies == NULL || request->energy_count < 1))
        return FAIL(error, CP_BAD_INPUT, "the request has no energy buffer");
    return CP_OK;
}

/* The timers' queue takes turns with the host's, so that each stage is timed alone. */
static cp_status take_turn(const cp_engine *engine, const Queue *previous) {
    return engine->options.timers ? cp_queue_finish(previous) : CP_OK;
}

static cp_status begin(cp_engine *engine, const cp_request *request, const Recording *recording) {
    cp_error *error = engine->runtime.error;
    TRY(cp_engine_settle(engine));
    TRY(check_request(engine, request, error));
    TRY(cp_box_from_vectors(&engine->parameters.model, request->box, &engine->pass.box, error));
    TRY(take_turn(engine, &engine->host_queue));
    TRY(cp_parameters_upload(&engine->parameters, request->globals, &engine->main_queue,
                             &engine->parameter_buffers));
    engine->request = *request;
    engine->recording = recording;
    engine->pass.host_positions = request->positions;
    engine->pass.wants_forces = (request->want & CP_WANT_FORCES) != 0;
    engine->is_unsettled = true;
    TRY(enqueue_pass(engine));
    return take_turn(engine, &engine->main_queue);
}

cp_status cp_engine_begin(cp_engine *engine, const cp_request *request, cp_error *error) {
    engine->runtime.error = error;
    TRY(begin(engine, request, NULL));
    engine->is_begun = true;
    return CP_OK;
}

static cp_status build_collect(cp_engine *engine) {
    const char *const sources[] = {cp_source_splines, cp_source_interpolate, cp_source_collect, NULL};
    const int lanes = uses_mesh(&engine->parameters.model) ? gather_lanes(&engine->runtime) : 1;
    const Define defines[] = {{"GATHER_LANES", lanes}, {0}};
    const Export exports[] = {{"collect", &engine->collect}, {0}};
    return cp_build(&engine->runtime, (Recipe){sources, defines, exports});
}

static cp_status collect(cp_engine *engine) {
    const cp_request *request = &engine->request;
    const PairList *list = &engine->list;
    const Mesh *mesh = &engine->coulomb_mesh;
    const Pass *pass = &engine->pass;
    if (engine->collect.handle == NULL)
        TRY(build_collect(engine));
    const bool gathers = has_reciprocal_work(engine) && uses_mesh(&engine->parameters.model);
    const int rows = request->want & CP_WANT_ENERGY ? engine->tallies.row_count : 0;
    cp_queue_enter_stage(&engine->main_queue, CP_STAGE_GATHER);
    return LAUNCH(&engine->main_queue, &engine->collect, gather_groups(&engine->collect, list->atom_count),
                  BUFFER(list->force_planes), INT(list->stride), ULONG(pass->number),
                  BUFFER(list->atom_of_slot), INT(pass->wants_forces ? list->atom_count : 0), INT(gathers),
                  BUFFER(list->clusters), REALS(pass->box), AS_IS(mesh->size), BUFFER(mesh->potential),
                  MEMORY_IF(rows > 0, engine->tallies.rows.memory), INT(rows), MEMORY(request->forces),
                  INT(request->force_stride), MEMORY_IF(rows > 0, request->energies),
                  INT(request->energy_count));
}

static cp_status read_details(cp_engine *engine, cp_result *result) {
    if (engine->mesh_done != NULL)
        TRY_CL(engine->runtime.error, clWaitForEvents, 1, &engine->mesh_done);
    engine->main_queue.gate = NULL;
    return cp_tallies_add_details(&engine->main_queue, &engine->tallies, result);
}

cp_status cp_engine_finish(cp_engine *engine, cp_result *result, cp_error *error) {
    engine->runtime.error = error;
    *result = (cp_result){0};
    if (!engine->is_begun)
        return FAIL(error, CP_BAD_INPUT, "there is no evaluation to finish");
    engine->is_begun = false;
    const unsigned want = engine->request.want;
    TRY(take_turn(engine, &engine->host_queue));
    TRY(confirm_pass(engine));
    const cp_status status = want & CP_WANT_DETAILS ? read_details(engine, result) : collect(engine);
    if (engine->options.timers) {
        /* Even after a failure, the timers' queue must not write to the host's buffers later. */
        const cl_int drained = clFinish(engine->main_queue.handle);
        TRY(status);
        TRY(cp_check_opencl(error, drained, "clFinish"));
        TRY(cp_timers_settle(&engine->timers, error));
    }
    TRY(status);

    if (engine->options.part == 0) {
        cp_result unwanted = {0};
        const double energy =
            cp_add_constant_terms(&engine->parameters, &engine->direct.flavour, &engine->request,
                                  &engine->pass.box, want & CP_WANT_DETAILS ? result : &unwanted);
        result->host_energy = want & CP_WANT_ENERGY ? energy : 0;
    }
    engine->is_unsettled = false;
    engine->evaluations++;
    return CP_OK;
}

static cp_status record_pairs(cp_engine *engine, const cp_request *request, Recording *recording,
                              int (*pairs)[2], size_t *count) {
    const Queue *queue = &engine->main_queue;
    cp_request direct_only = *request;
    direct_only.want = 0;
    direct_only.direct = true;
    direct_only.reciprocal = false;
    TRY(cp_buffer_reserve(&engine->runtime, &recording->pairs, recording->capacity * sizeof *pairs));
    TRY(cp_buffer_reserve_zeroed(queue, &recording->count, sizeof(cl_ulong)));
    TRY(begin(engine, &direct_only, recording));
    TRY(confirm_pass(engine));
    cl_ulong found = 0;
    TRY(cp_buffer_read(queue, &recording->count, sizeof found, &found));
    *count = (size_t)found;
    TRY(cp_buffer_read(queue, &recording->pairs,
                       (*count < recording->capacity ? *count : recording->capacity) * sizeof *pairs, pairs));
    cp_timers_discard(&engine->timers);
    engine->is_unsettled = false;
    return CP_OK;
}

cp_status cp_engine_list_pairs(cp_engine *engine, const cp_request *request, int (*pairs)[2], size_t capacity,
                               size_t *count, cp_error *error) {
    engine->runtime.error = error;
    Recording recording = {.capacity = capacity};
    const cp_status status = record_pairs(engine, request, &recording, pairs, count);
    engine->recording = NULL;
    cp_buffer_release(&engine->runtime, &recording.pairs);
    cp_buffer_release(&engine->runtime, &recording.count);
    return status;
}
