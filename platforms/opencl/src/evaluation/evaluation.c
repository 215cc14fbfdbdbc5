/* One evaluation. Its work is queued on the guess that the lists still hold, and the device's verdict is read
 * while that work runs. If the guess was wrong the work does nothing, and a second pass searches first. With
 * a ticket the verdict is left to verdict.c. */
#include "evaluation/collect.h"
#include "evaluation/outputs.h"
#include "evaluation/queues.h"
#include "evaluation/state.h"
#include "evaluation/verdict.h"
#include "model/box.h"

cp_status cp_engine_settle(cp_engine *engine) {
    engine->is_begun = false;
    if (!engine->is_unsettled)
        return CP_OK;
    cp_aside_leave(engine);
    engine->forces.atoms.is_sorted = false;
    engine->main_queue.gate = engine->side_queue.gate = engine->monitor.queue.gate = NULL;
    TRY(cp_queue_finish(&engine->main_queue));
    if (engine->side_queue.handle != NULL)
        TRY(cp_queue_finish(&engine->side_queue));
    TRY(cp_queue_finish(&engine->monitor.queue));
    cp_event_release(&engine->side_done);
    cp_timers_discard(&engine->timers);
    engine->is_unsettled = false;
    return CP_OK;
}

/* The test of the first term that the traversals can skip. */
static InertTest last_in_cluster(const Forces *forces) {
    for (int k = 0; k < forces->count; k++) {
        const Term *term = forces->items[k].term;
        if (forces->items[k].list != NULL && !term->is_idle && term->inert.column >= 0)
            return (InertTest){term->column + term->inert.column, term->inert.component};
    }
    return NEVER_INERT;
}

static int searched_lists(const cp_engine *engine) {
    return engine->has_searched && has_lists(&engine->forces.atoms) ? engine->forces.list_count : 0;
}

/* A pass without a refresh keeps the last one's number, and has no verdict. */
static bool can_spare_refresh(const cp_engine *engine) {
    const Forces *forces = &engine->forces;
    const Atoms *atoms = &forces->atoms;
    return engine->request.pace.ticket != 0 && engine->has_clear_sums && engine->side_work == SIDE_NOTHING &&
           !must_sort(atoms) && !atoms->values_are_stale && forces->bundle_count > 0 &&
           renews_slots(atoms, &forces->bundles[0]);
}

static cp_status enqueue_lists(cp_engine *engine) {
    engine->has_searched = false;
    if (can_spare_refresh(engine))
        return CP_OK;
    Queue *queue = &engine->main_queue;
    Forces *forces = &engine->forces;
    const cp_pace *pace = &engine->request.pace;
    /* An event costs the CPU half a launch. */
    const bool is_awaited =
        pace->ticket == 0 || pace->looks || (engine->side_work != SIDE_NOTHING && !engine->joint.is_used);
    cl_event *done = engine->monitor.has_own_queue && is_awaited ? &engine->lists_ready : NULL;
    cp_event_release(&engine->lists_ready);
    engine->pass.number++;
    TRY(cp_aside_protect(engine));
    TRY(cp_atoms_update(queue, &forces->atoms, &engine->pass, last_in_cluster(forces), forces->list_count,
                        done));
    engine->has_searched = !forces->atoms.is_sorted;
    for (int k = 0; k < searched_lists(engine); k++)
        TRY(cp_search(queue, &engine->search, &forces->lists[k], k, &forces->atoms, &engine->pass, done));
    if (pace->ticket == 0)
        return cp_monitor_request(&engine->monitor, engine->lists_ready);
    engine->has_unseen_pass |= engine->pass.ticket != 0;
    return pace->looks ? cp_verdict_look(engine, engine->runtime.error) : CP_OK;
}

/* Afterwards the atoms are sorted if the pass holds. If not, the next pass builds lists that do. */
static cp_status review_lists(cp_engine *engine) {
    Forces *forces = &engine->forces;
    TRY(cp_pinned_await(&engine->runtime, &engine->monitor.words));
    if (is_rehearsing(&engine->runtime)) {
        forces->atoms.is_sorted = true;
        return CP_OK;
    }
    const cl_ulong *words = engine->monitor.words.data;
    TRY(cp_joint_review(engine, words));
    TRY(cp_atoms_review(&engine->runtime, &forces->atoms, &engine->pass, words));
    if (engine->has_searched && !engine->request.is_aside)
        engine->searched_pass = engine->pass.number;
    for (int k = 0; k < searched_lists(engine); k++)
        TRY(cp_list_review(&engine->runtime, &forces->lists[k], &forces->atoms,
                           (size_t)words[STATUS_LIST_SIZES + k]));
    engine->searches += engine->has_searched && forces->atoms.is_sorted;
    return CP_OK;
}

static cp_status enqueue_first_pass(cp_engine *engine) {
    const bool doubts_lists = engine->expects_jump && has_lists(&engine->forces.atoms);
    engine->expects_jump = false;
    TRY(enqueue_lists(engine));
    if (doubts_lists && !engine->has_searched) {
        TRY(review_lists(engine));
        if (!engine->forces.atoms.is_sorted)
            TRY(enqueue_lists(engine));
    }
    return cp_enqueue_forces(engine);
}

/* Ends with a good pass in the queues, and the main queue's next launch gated on the side queue. */
static cp_status confirm_pass(cp_engine *engine) {
    for (;;) {
        if (engine->request.pace.ticket == 0)
            TRY(review_lists(engine));
        engine->main_queue.gate = engine->side_done;
        if (engine->forces.atoms.is_sorted)
            return CP_OK;
        TRY(enqueue_lists(engine));
        TRY(cp_enqueue_forces(engine));
        TRY(cp_enqueue_owed_forces(engine));
    }
}

static cp_status check_request(const cp_engine *engine, const cp_request *request, cp_error *error) {
    const unsigned want = request->want;
    REQUIRE(want <= (CP_WANT_FORCES | CP_WANT_ENERGY | CP_WANT_DETAILS),
            "the request wants something unknown, %u", want);
    REQUIRE(request->positions != NULL, "the request has no positions");
    REQUIRE(request->selections != NULL, "the request has no selection of its forces");
    if (want & CP_WANT_FORCES)
        REQUIRE(request->forces != NULL && request->force_stride >= engine->forces.atoms.count,
                "the request's force buffer is missing, or its stride is too small");
    if (want & CP_WANT_ENERGY)
        REQUIRE(request->energies != NULL && request->energy_count > 0, "the request has no energy buffer");
    if (request->derivatives != NULL)
        REQUIRE(request->host_derivatives != NULL && request->energy_count > 0 &&
                    request->derivative_count >= engine->outputs.derivative_count,
                "the request has no room for %d derivatives", engine->outputs.derivative_count);
    return CP_OK;
}

/* The timers' queue takes turns with the host's, so that each stage is timed alone. */
static cp_status take_turn(const cp_engine *engine, const Queue *previous) {
    return engine->options.timers ? cp_queue_finish(previous) : CP_OK;
}

/* Comes before any pass is queued. Between a begin and its finish, another engine may have set another box.
 */
static cp_status take_over(cp_engine *engine) {
    if (engine->forces.atoms.periodic)
        TRY(cp_state_set_box(engine->state, &engine->pass.box, engine->runtime.error));
    return take_turn(engine, &engine->runtime.queue);
}

cp_status cp_engine_select(cp_engine *engine, const cp_selection *selections) {
    Forces *forces = &engine->forces;
    const Site site = {&engine->main_queue, &forces->atoms, &forces->constants};
    for (int k = 0; k < forces->count; k++) {
        Force *force = &forces->items[k];
        force->selection = selections[k];
        if (is_selected(force))
            TRY(force->term->kind->prepare(force->term, site, force->selection.globals));
    }
    cp_form_bundles(forces);
    return CP_OK;
}

static cp_status begin(cp_engine *engine, const cp_request *request, bool will_finish) {
    cp_error *error = engine->runtime.error;
    const Atoms *atoms = &engine->forces.atoms;
    TRY(cp_engine_settle(engine));
    TRY(check_request(engine, request, error));
    TRY(cp_box_from_vectors(atoms->periodic, atoms->longest_cutoff, request->box, &engine->pass.box, error));
    TRY(take_over(engine));
    engine->request = *request;
    engine->pass.host_positions = request->positions;
    engine->is_unsettled = true;
    engine->holds_evaluation = engine->is_handed_over = engine->owes_pairs = false;
    if (request->is_aside)
        cp_aside_enter(engine);
    TRY(cp_engine_select(engine, request->selections));
    engine->joint.is_used = will_finish && cp_joint_serves(engine);
    engine->joint.terms = (JointTerms){0};
    engine->pass.ticket = has_lists(atoms) ? request->pace.ticket : 0;
    TRY(enqueue_first_pass(engine));
    return take_turn(engine, &engine->main_queue);
}

cp_status cp_engine_begin(cp_engine *engine, const cp_request *request, cp_error *error) {
    engine->runtime.error = error;
    TRY(begin(engine, request, true));
    engine->is_begun = true;
    return CP_OK;
}

cp_status cp_engine_run_pass(cp_engine *engine, const cp_request *request) {
    TRY(begin(engine, request, false));
    return confirm_pass(engine);
}

cp_status cp_engine_repeat_pass(cp_engine *engine, const cp_selection *selections) {
    Queue *queue = &engine->main_queue;
    engine->pass.follows_its_like = true;
    for (int k = 0; k < engine->forces.count; k++) {
        const cp_selection last = engine->forces.items[k].selection;
        engine->pass.follows_its_like &=
            last.direct == selections[k].direct && last.reciprocal == selections[k].reciprocal;
    }
    TRY(cp_engine_select(engine, selections));
    TRY(cp_atoms_refresh_values(queue, &engine->forces.atoms));
    if (engine->side_work != SIDE_NOTHING) {
        TRY(cp_queue_mark(queue, &engine->lists_ready));
        TRY(cp_queue_flush(queue));
    }
    TRY(cp_enqueue_forces(engine));
    queue->gate = engine->side_done;
    return CP_OK;
}

static cp_status deliver(cp_engine *engine, cp_result *result) {
    const cp_request *request = &engine->request;
    if (request->want != CP_WANT_DETAILS || request->derivatives != NULL)
        TRY(cp_collect(engine));
    if (!(request->want & CP_WANT_DETAILS))
        return CP_OK;
    if (engine->side_done != NULL)
        TRY_CL(engine->runtime.error, clWaitForEvents, 1, &engine->side_done);
    engine->main_queue.gate = NULL;
    return cp_outputs_add_details(&engine->main_queue, &engine->outputs, result);
}

/* This comes last, so that a long-range correction is integrated while the device works. */
static cp_status add_constants(cp_engine *engine, cp_result *result) {
    const cp_request *request = &engine->request;
    Constants sum = {.volume = box_volume(&engine->pass.box),
                     .wants_energy = (request->want & (CP_WANT_ENERGY | CP_WANT_DETAILS)) != 0,
                     .derivatives = request->derivatives != NULL ? request->host_derivatives : NULL};
    TRY(cp_forces_add_constants(&engine->forces, &sum, engine->runtime.error));
    if (request->want & CP_WANT_ENERGY)
        result->host_energy = energy_of(&sum);
    if (request->want & CP_WANT_DETAILS) {
        for (int term = 0; term < CP_TERM_COUNT; term++)
            result->terms[term] += sum.terms[term];
        result->custom_energy += sum.custom_energy;
        for (int axis = 0; axis < 3; axis++)
            result->virial[axis][axis] += sum.virial;
    }
    return CP_OK;
}

cp_status cp_engine_finish(cp_engine *engine, cp_result *result, cp_error *error) {
    engine->runtime.error = error;
    *result = (cp_result){0};
    REQUIRE(engine->is_begun, "there is no evaluation to finish");
    engine->is_begun = false;
    TRY(take_over(engine));
    TRY(cp_enqueue_owed_forces(engine));
    TRY(confirm_pass(engine));
    const cp_status status = deliver(engine, result);
    if (engine->options.timers) {
        /* Even after a failure, the timers' queue must not write to the host's buffers later. */
        const cl_int drained = clFinish(engine->main_queue.handle);
        TRY(status);
        TRY(cp_check_opencl(error, drained, "clFinish"));
        TRY(cp_timers_settle(&engine->timers, error));
    }
    TRY(status);
    if (is_rehearsing(&engine->runtime)) {
        engine->is_unsettled = false;
        return CP_OK;
    }
    if (engine->options.part == 0)
        TRY(add_constants(engine, result));
    engine->is_unsettled = false;
    engine->holds_evaluation = !engine->request.is_aside;
    cp_aside_leave(engine);
    engine->joint.evaluations += engine->joint.is_used && !engine->request.pace.is_repeat;
    engine->unwaited_evaluations += engine->request.pace.ticket != 0;
    for (int k = 0; !engine->request.pace.is_repeat && k < engine->forces.count; k++)
        engine->forces.items[k].evaluations += is_selected(&engine->forces.items[k]);
    return CP_OK;
}
