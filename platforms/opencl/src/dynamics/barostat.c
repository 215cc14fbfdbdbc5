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
    bool failed = false;
    all[run->barostat_count].molecule_of_atom = cp_pool_copy(
        &run->atoms.runtime->pool, molecule_of_atom, run->atoms.buffers.atom_count, sizeof(int), &failed);
    if (failed)
        return OUT_OF_MEMORY(error);
    *barostat = run->barostat_count++;
    run->edition = 0;
    return CP_OK;
}

void cp_simulation_set_barostat(Run *run, int barostat, const cp_barostat *settings) {
    run->barostats[barostat].settings = *settings;
}

static cp_status request_outcome(Run *run, cp_error *error) {
    BoxMove *move = &run->box_move;
    return cp_pinned_fetch(queue_for(run->atoms.runtime, error), &move->outcome,
                           &run->barostats[move->barostat].scaler.record, sizeof(MoveOutcome), NULL);
}

cp_status cp_barostat_ask_again(Run *run, cp_error *error) {
    return run->box_move.is_open ? request_outcome(run, error) : CP_OK;
}

static cp_status await_outcome(Run *run, cp_error *error) {
    BoxMove *move = &run->box_move;
    const MoveOutcome *outcome = move->outcome.data;
    const Runtime *runtime = queue_for(run->atoms.runtime, error)->runtime;
    TRY(cp_pinned_await(runtime, &move->outcome));
    if (outcome->number == move->number)
        return CP_OK;
    /* The device had halted before the move. */
    TRY(cp_simulation_catch_up(run, error));
    TRY(request_outcome(run, error));
    TRY(cp_pinned_await(runtime, &move->outcome));
    REQUIRE(outcome->number == move->number, "a barostat's move was cut short by an earlier failure");
    return CP_OK;
}

cp_status cp_barostat_settle(Run *run, cp_error *error) {
    BoxMove *move = &run->box_move;
    if (!move->is_open)
        return CP_OK;
    long long owed_draws = move->owed_draws;
    move->is_open = false;
    move->owed_draws = 0;
    const cp_status status = await_outcome(run, error);
    if (status != CP_OK) {
        cp_state_note_box(run->solver.state, &(Box){0}); /* so that the next evaluation sends its own */
        return status;
    }
    const MoveOutcome *outcome = move->outcome.data;
    if (outcome->is_uphill) /* only then does OpenMM spend a number */
        run->callbacks.draw_uniform(run->callbacks.user);
    for (; owed_draws > 0; owed_draws--)
        move->debtor->draw(move->debtor->user, &(double){0}, &(double){0});
    cp_record_attempt(&run->barostats[move->barostat].reaches[move->trial.axis], outcome->is_accepted,
                      move->trial.largest_reach);
    if (outcome->is_accepted)
        return CP_OK;
    cp_state_note_box(run->solver.state, &move->old_box);
    memcpy(run->moment.box, move->old_vectors, sizeof move->old_vectors);
    return CALL_HOST(run, take_back_box, move->old_vectors, error);
}

cp_status cp_barostat_draw_after_move(Run *run, const cp_program_callbacks *callbacks, bool are_read,
                                      double *uniform, double *gaussian, cp_error *error) {
    BoxMove *move = &run->box_move;
    if (callbacks->draw == NULL)
        return CP_OK;
    if (move->is_open && !are_read && (move->owed_draws == 0 || move->debtor == callbacks)) {
        move->debtor = callbacks;
        move->owed_draws++;
        return CP_OK;
    }
    TRY(cp_barostat_settle(run, error));
    callbacks->draw(callbacks->user, uniform, gaussian);
    return CP_OK;
}

/* In promised steps the host adds no force and changes no position. Derivatives depend on the CPU's box, and
 * a rejected move does not restore them. */
static bool precedes_own_step(const Run *run) {
    return run->ahead.promised_steps > 0 && !run->step_evaluates_itself;
}

/* The step's forces are those of one of the move's two states, and cost little beside its energy. */
static cp_evaluation evaluation_for(const Barostat *barostat, const Run *run) {
    return (cp_evaluation){CP_WANT_ENERGY | (precedes_own_step(run) ? CP_WANT_FORCES : 0),
                           barostat->settings.groups};
}

/* A host that heeds no shortcuts adds up the whole energy itself. */
static cp_buffers sums_of(const Run *run, cp_evaluation evaluation) {
    cp_buffers sums = *buffers_of(run);
    if (!run->heeds_shortcuts)
        sums.energy_count = 0;
    if (!(evaluation.want & CP_WANT_FORCES))
        sums.force_stride = 0;
    return sums;
}

/* `rest` is the energy that is not left on the device. */
static cp_status evaluate(Run *run, cp_evaluation evaluation, double *rest, cp_error *error) {
    run->leaves_energy_on_device = run->heeds_shortcuts;
    const cp_status status = cp_run_evaluate(run, evaluation, rest, error);
    run->leaves_energy_on_device = false;
    return status;
}

static cp_status enter_trial(Barostat *barostat, Run *run, const BoxTrial *trial, cp_error *error) {
    Box box;
    /* The trial's evaluation will fail, and so would a replay of the steps before it. */
    if (!cp_pair_forces_fit(&run->potential.pairs, trial->box))
        TRY(cp_simulation_catch_up(run, error));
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

    const cp_evaluation evaluation = evaluation_for(barostat, run);
    const cp_buffers sums = sums_of(run, evaluation);
    double before, after;
    TRY(evaluate(run, evaluation, &before, error));
    TRY(cp_scaling_save(&barostat->scaler, &sums, error));
    TRY(enter_trial(barostat, run, &move->trial, error));
    TRY(evaluate(run, evaluation, &after, error));
    TRY(cp_scaling_judge(&barostat->scaler, &sums, rule_for(barostat, run, after - before), error));
    run->left_by_barostat = (cp_evaluation){evaluation.want & CP_WANT_FORCES, evaluation.groups};
    move->is_open = true;
    return request_outcome(run, error);
}

cp_status cp_barostat_count_step(Barostat *barostat, Run *run, bool *spoils_forces, cp_error *error) {
    const cp_barostat *settings = &barostat->settings;
    if (++barostat->steps_since_move < settings->interval || !can_move_box(settings))
        return CP_OK;
    REQUIRE((unsigned)settings->kind <= CP_FLEXIBLE, "unknown kind of barostat, %d", (int)settings->kind);
    barostat->steps_since_move = 0;
    *spoils_forces = true; /* an energy clears them, whatever comes of the move */
    TRY(cp_barostat_settle(run, error));
    TRY(open_move(barostat, run, error));
    return precedes_own_step(run) ? CP_OK : cp_barostat_settle(run, error);
}

cp_status cp_simulation_apply_barostat(Run *run, int barostat, const cp_barostat *settings,
                                       bool *spoils_forces, cp_error *error) {
    REQUIRE(barostat >= 0 && barostat < run->barostat_count, "there is no barostat %d", barostat);
    cp_simulation_set_barostat(run, barostat, settings);
    return cp_barostat_count_step(&run->barostats[barostat], run, spoils_forces, error);
}
