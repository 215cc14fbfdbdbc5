#include "evaluation/collect.h"
#include "evaluation/state.h"

View cp_engine_view(cp_engine *engine, cp_error *error) {
    engine->runtime.error = error;
    return (View){.engine = engine,
                  .attachment = &engine->attachment,
                  .runtime = &engine->runtime,
                  .queue = &engine->main_queue,
                  .forces = &engine->forces,
                  .atoms = &engine->forces.atoms,
                  .pass = &engine->pass,
                  .is_first_part = engine->options.part == 0,
                  .holds_evaluation = engine->holds_evaluation && !engine->is_unsettled,
                  .meshes_done = engine->side_work == SIDE_MESH ? engine->side_done : NULL,
                  .idle_queue = engine->monitor.has_own_queue && !engine->has_unseen_pass
                                    ? &engine->monitor.queue
                                    : &engine->main_queue};
}

cp_status cp_view_open(const View *view) {
    return cp_engine_settle(view->engine);
}

cp_status cp_view_close(const View *view, cp_status status) {
    cp_engine *engine = view->engine;
    /* The host's next move would not wait for the timers' queue. */
    if (status == CP_OK && engine->options.timers)
        status = cp_queue_finish(&engine->main_queue);
    if (status == CP_OK) {
        cp_timers_discard(&engine->timers);
        engine->is_unsettled = false;
    }
    engine->pass.adds_cutoff_steps = engine->pass.follows_its_like = false;
    cp_aside_leave(engine);
    return status;
}

void cp_view_use_evaluation(const View *view) {
    view->engine->is_unsettled = true;
}

static cp_status run_aside(const View *view, cp_request request, unsigned want, cl_mem forces) {
    request.want = want;
    request.forces = forces;
    request.force_stride = view->atoms->stride;
    request.derivatives = NULL;
    request.is_aside = true;
    return cp_engine_run_pass(view->engine, &request);
}

static cp_status refuse_many_body(const View *view, const cp_request *request) {
    cp_error *error = view->runtime->error;
    for (int k = 0; request->selections != NULL && k < view->forces->count; k++)
        REQUIRE(!view->forces->items[k].term->is_many_body || !request->selections[k].direct,
                "this query takes the pairs one by one, but those of force %d depend on all the atoms", k);
    return CP_OK;
}

cp_status cp_view_place_atoms(const View *view, const cp_request *request) {
    TRY(refuse_many_body(view, request));
    view->engine->aside.only_places_atoms = true;
    return run_aside(view, *request, 0, NULL);
}

cp_status cp_view_evaluate_virial(const View *view, const cp_request *request, cl_mem forces) {
    TRY(refuse_many_body(view, request));
    view->engine->pass.adds_cutoff_steps = true;
    TRY(run_aside(view, *request, CP_WANT_FORCES | CP_WANT_DETAILS, forces));
    return cp_collect(view->engine);
}

cp_status cp_view_tally_energy(const View *view, const cp_request *request) {
    cp_engine *engine = view->engine;
    TRY(engine->aside.is_on ? cp_engine_repeat_pass(engine, request->selections)
                            : run_aside(view, *request, CP_WANT_ENERGY, NULL));
    for (int k = 0; k < engine->forces.count; k++)
        engine->forces.items[k].evaluations += is_selected(&engine->forces.items[k]);
    return CP_OK;
}

cp_status cp_view_select(const View *view, const cp_selection *selections) {
    return cp_engine_select(view->engine, selections);
}
