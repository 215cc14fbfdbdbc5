#include "dynamics/run.h"

#include "model/box.h"

#include <string.h>

cp_status cp_simulation_add_barostat(Run *run, const cp_barostat *settings, const int *molecule_of_atom,
                                     int molecule_count, int *barostat, cp_error *error) {
    REQUIRE(run->callbacks.draw_uniform != NULL && run->callbacks.peek_uniform != NULL,
            "the host gives a barostat no random numbers");
    Barostat *all =
        cp_pool_resize(&run->atoms.runtime->pool, run->barostats, (run->barostat_count + 1) * sizeof *all);
    if (all == NULL)
        return OUT_OF_MEMORY(error);
    run->barostats = all;
    const Reach first = cp_first_reach(settings->kind, run->moment.box);
    all[run->barostat_count] = (Barostat){.settings = *settings, .reaches = {first, first, first}};
    TRY(cp_scaling_create(&run->atoms, run->solver.state, molecule_of_atom, molecule_count,
                          &all[run->barostat_count].scaler, error));
    *barostat = run->barostat_count++;
    return CP_OK;
}

static cp_status request_outcome(Run *run, cp_error *error) {
    BoxMove *move = &run->box_move;
    return cp_pinned_fetch(queue_for(run->atoms.runtime, error), &move->outcome,
                           &run->barostats[move->barostat].scaler.record, sizeof(MoveOutcome), NULL);
}

static cp_status await_outcome(Run *run, cp_error *error) {
    BoxMove *move = &run->box_move;
    const MoveOutcome *outcome = move->outcome.data;
    const Queue *queue = queue_for(run->atoms.runtime, error);
    TRY(cp_pinned_await(queue->runtime, &move->outcome));
    if (outcome->number == move->number)
        return CP_OK;
    /* The device had halted before the move. */
    TRY(cp_queue_catch_up(queue));
    TRY(request_outcome(run, error));
    TRY(cp_pinned_await(queue->runtime, &move->outcome));
    REQUIRE(outcome->number == move->number, "a barostat's move was cut short by an earlier failure");
    return CP_OK;
}

cp_status cp_barostat_settle(Run *run, cp_error *error) {
    BoxMove *move = &run->box_move;
    if (!move->is_open)
        return CP_OK;
    move->is_open = false;
    const cp_status status = await_outcome(run, error);
    if (status != CP_OK) {
        cp_state_note_box(run->solver.state, &(Box){0}); /* so that the next evaluation sends its own */
        return status;
    }
    const MoveOutcome *outcome = move->outcome.data;
    if (outcome->is_uphill) /* only then does OpenMM spend a number */
        run->callbacks.draw_uniform(run->callbacks.user);
    cp_record_attempt(&run->barostats[move->barostat].reaches[move->trial.axis], outcome->is_accepted,
                      move->trial.largest_reach);
    if (outcome->is_accepted)
        return CP_OK;
    cp_state_note_box(run->solver.state, &move->old_box);
    memcpy(run->moment.box, move->old_vectors, sizeof move->old_vectors);
    return CALL_HOST(run, take_back_box, move->old_vectors, error);
}

/* A host that heeds no shortcuts adds up the whole energy itself. */
static EnergyCells energy_on_device(const Run *run) {
    const cp_buffers *buffers = buffers_of(run);
    return run->heeds_shortcuts ? (EnergyCells){buffers->energies, buffers->energy_count} : (EnergyCells){0};
}

/* `rest` is the energy that is not left on the device. */
static cp_status evaluate(const Barostat *barostat, Run *run, double *rest, cp_error *error) {
    run->leaves_energy_on_device = run->heeds_shortcuts;
    const cp_status status =
        cp_simulation_evaluate(run, (cp_evaluation){CP_WANT_ENERGY, barostat->settings.groups}, rest, error);
    run->leaves_energy_on_device = false;
    return status;
}

static cp_status enter_trial(Barostat *barostat, Run *run, const BoxTrial *trial, cp_error *error) {
    Box box;
    TRY(CALL_HOST(run, try_box, trial->box, error));
    TRY(cp_box_from_vectors(true, 0, trial->box, &box, error));
    memcpy(run->moment.box, trial->box, sizeof trial->box);
    /* OpenMM rounds the factors like this in every precision. */
    const double factors[] = {(float)trial->factors[0], (float)trial->factors[1], (float)trial->factors[2]};
    return cp_scaling_apply(&barostat->scaler, &box, factors, error);
}

/* A move stands if a uniform number is at most exp(-cost). */
static Rule rule_for(const Barostat *barostat, const Run *run, double known_change) {
    const BoxMove *move = &run->box_move;
    const double thermal_energy = barostat->settings.thermal_energy;
    const double growth = volume_of(move->trial.box) / volume_of(move->old_vectors);
    const double log_weight = move->trial.log_weight + barostat->scaler.molecule_count * log(growth);
    return (Rule){.number = move->number,
                  .thermal_energy = thermal_energy,
                  .known_cost = (known_change + move->trial.work) / thermal_energy - log_weight,
                  .highest_cost = -log(run->callbacks.peek_uniform(run->callbacks.user))};
}

static cp_status open_move(Barostat *barostat, Run *run, cp_error *error) {
    BoxMove *move = &run->box_move;
    move->number++;
    move->barostat = (int)(barostat - run->barostats);
    move->trial = cp_draw_box_trial(&barostat->settings, run->moment.box, barostat->reaches, &run->callbacks);
    memcpy(move->old_vectors, run->moment.box, sizeof move->old_vectors);
    TRY(cp_pinned_reserve(queue_for(run->atoms.runtime, error), &move->outcome, sizeof(MoveOutcome)));
    TRY(cp_box_from_vectors(true, 0, move->old_vectors, &move->old_box, error));
    TRY(cp_state_set_box(run->solver.state, &move->old_box, error));

    double before, after;
    TRY(evaluate(barostat, run, &before, error));
    TRY(cp_scaling_save(&barostat->scaler, energy_on_device(run), error));
    TRY(enter_trial(barostat, run, &move->trial, error));
    TRY(evaluate(barostat, run, &after, error));
    TRY(cp_scaling_judge(&barostat->scaler, energy_on_device(run), rule_for(barostat, run, after - before),
                         error));
    move->is_open = true;
    return request_outcome(run, error);
}

static bool can_move(const cp_barostat *settings) {
    const bool *is_free = settings->is_free;
    return settings->interval != 0 &&
           (settings->kind != CP_ANISOTROPIC || is_free[0] || is_free[1] || is_free[2]);
}

cp_status cp_barostat_count_step(Barostat *barostat, Run *run, bool *spoils_forces, cp_error *error) {
    const cp_barostat *settings = &barostat->settings;
    if (++barostat->steps_since_move < settings->interval || !can_move(settings))
        return CP_OK;
    REQUIRE((unsigned)settings->kind <= CP_FLEXIBLE, "unknown kind of barostat, %d", (int)settings->kind);
    barostat->steps_since_move = 0;
    *spoils_forces = true; /* an energy clears them, whatever comes of the move */
    TRY(cp_barostat_settle(run, error));
    TRY(open_move(barostat, run, error));
    return cp_barostat_settle(run, error);
}

cp_status cp_simulation_apply_barostat(Run *run, int barostat, const cp_barostat *settings,
                                       bool *spoils_forces, cp_error *error) {
    REQUIRE(barostat >= 0 && barostat < run->barostat_count, "there is no barostat %d", barostat);
    run->barostats[barostat].settings = *settings;
    return cp_barostat_count_step(&run->barostats[barostat], run, spoils_forces, error);
}
