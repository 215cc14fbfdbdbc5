#include "dynamics/run.h"

#include "evaluation/verdict.h"
#include "model/check.h"

#include <limits.h>
#include <string.h>

/* Enough work between two looks to hide the CPU's delays. More would only cost memory for random numbers. */
enum { ATOMS_BETWEEN_LOOKS = 400000 };
enum { WARY_STEPS = 3, NO_HALT = INT_MAX };

#define FOR_ENGINES(engine, run)                                                                             \
    for (int family = 0; family < (run)->potential.pairs.family_count; family++)                             \
        for (cp_engine * (engine) = (run)->potential.pairs.engines[0][family]; (engine) != NULL;             \
             (engine) = NULL)

/* A halt wastes the steps that were queued behind it, and a look costs the CPU as much as a launch. So a CPU
 * with time to spare looks after every evaluation. Otherwise it looks seldom, until the lists are old. */
static int look_interval(const Run *run) {
    const bool seldom_halts = run->atoms.runtime->seat != NULL; /* replicas search ahead of time */
    if (run->ahead.outruns_device && !seldom_halts)
        return 1;
    int interval = smaller(MAX_LOOK_INTERVAL, ATOMS_BETWEEN_LOOKS / run->atoms.buffers.atom_count);
    FOR_ENGINES(engine, run) {
        if (cp_verdict_is_in_doubt(engine) && !seldom_halts)
            interval = smaller(interval, 2);
    }
    return larger(interval, 1);
}

static void confirm(Ahead *ahead, int count) {
    const size_t place = count < ahead->count ? ahead->evaluations[count].place : ahead->journal.end;
    cp_journal_drop(&ahead->journal, place);
    ahead->count -= count;
    ahead->looked = 0;
    ahead->tickets_spent = ahead->count > 0 ? ahead->tickets_spent + count : 0;
    memmove(ahead->evaluations, ahead->evaluations + count, ahead->count * sizeof *ahead->evaluations);
    for (int k = 0; k < ahead->count; k++)
        ahead->evaluations[k].place -= place;
}

static cp_status evaluate_again(Run *run, const Unconfirmed *own, cp_error *error) {
    double energy = 0;
    const double *derivatives;
    run->potential.pace = (cp_pace){.is_repeat = true};
    run->potential.begun_evaluation = -1;
    TRY(cp_sums_clear(run->potential.pairs.devices, own->evaluation.want, error));
    TRY(cp_simulation_begin_forces(run, own->evaluation, &energy, error));
    return cp_run_finish_forces(run, own->evaluation, &energy, &derivatives, error);
}

/* These evaluations wait for their verdicts, so the device cannot halt again meanwhile. */
static cp_status replay(Run *run, unsigned ticket, cp_error *error) {
    Ahead *ahead = &run->ahead;
    const int first = (int)(ticket - ahead->tickets_spent) - 1;
    FOR_ENGINES(engine, run) {
        TRY(cp_verdict_resume(engine, ticket, ahead->count - 1 - first, error));
    }
    for (int k = first; k < ahead->count; k++) {
        const Unconfirmed *own = &ahead->evaluations[k];
        TRY(evaluate_again(run, own, error));
        TRY(cp_journal_replay(&ahead->journal, queue_for(run->atoms.runtime, error), own->place,
                              k + 1 < ahead->count ? own[1].place : ahead->journal.end));
    }
    return cp_barostat_ask_again(run, error);
}

static cp_status start_look(Run *run, cp_error *error) {
    FOR_ENGINES(engine, run) {
        TRY(cp_verdict_look(engine, error));
    }
    run->ahead.looked = run->ahead.count;
    return CP_OK;
}

/* The queue must be without its journal. */
static cp_status take_look(Run *run, cp_error *error) {
    Ahead *ahead = &run->ahead;
    unsigned ticket = NO_HALT;
    FOR_ENGINES(engine, run) {
        TRY(cp_verdict_await(engine, &ticket, error));
    }
    /* A look may see past what it covers. Another engine may then have halted sooner, unseen. */
    if (ticket != NO_HALT && ahead->looked < ahead->count) {
        TRY(start_look(run, error));
        return take_look(run, error);
    }
    const cp_status status = ticket != NO_HALT ? replay(run, ticket, error) : CP_OK;
    run->potential.pace = (cp_pace){0};
    confirm(ahead, ahead->looked);
    return status;
}

static cp_status confirm_all(Run *run, cp_error *error) {
    queue_for(run->atoms.runtime, error)->journal = NULL;
    if (run->ahead.count == 0)
        return CP_OK;
    if (run->ahead.looked > 0)
        TRY(take_look(run, error));
    if (run->ahead.count == 0)
        return CP_OK;
    TRY(start_look(run, error));
    return take_look(run, error);
}

cp_status cp_simulation_catch_up(Run *run, cp_error *error) {
    TRY(confirm_all(run, error));
    return cp_barostat_settle(run, error);
}

static cp_status interrupt(void *owner, cp_error *error) {
    Run *run = owner;
    run->ahead.wary_steps = WARY_STEPS;
    return cp_simulation_catch_up(run, error);
}

static bool can_put_off_verdicts(const Run *run) {
    bool can = !run->health.is_suspect && run->ahead.tickets_spent < NO_HALT / 2;
    FOR_ENGINES(engine, run) {
        can &= cp_verdict_can_be_put_off(engine);
    }
    return can;
}

/* A look that follows its refresh at once has arrived long before the queue runs dry. So an evaluation looks
 * if the CPU is about to catch up. */
static bool must_look(const Run *run) {
    const Ahead *ahead = &run->ahead;
    return ahead->count - ahead->looked + 1 >= look_interval(run) || ahead->promised_steps == 1 ||
           ahead->wary_steps > 0;
}

static cp_status take_look_if_due(Run *run, cp_error *error) {
    bool has_arrived = true;
    if (run->ahead.looked == 0)
        return CP_OK;
    FOR_ENGINES(engine, run) {
        TRY(cp_verdict_poll(engine, &has_arrived, error));
    }
    if (!has_arrived && !must_look(run))
        return CP_OK;
    run->ahead.outruns_device = !has_arrived;
    return take_look(run, error);
}

cp_status cp_ahead_open(Run *run, cp_evaluation evaluation, cp_error *error) {
    Ahead *ahead = &run->ahead;
    cp_pace pace = {0};
    queue_for(run->atoms.runtime, error)->journal = NULL;
    TRY(take_look_if_due(run, error));
    if (serves_cpu(run, evaluation) && ahead->count > 0) {
        TRY(interrupt(run, error));
    } else if (serves_cpu(run, evaluation) || ahead->promised_steps == 0 ||
               !is_within(ahead->count, 0, (int)COUNT_OF(ahead->evaluations) - 1) ||
               !can_put_off_verdicts(run)) {
        TRY(cp_simulation_catch_up(run, error));
    } else {
        pace.looks = must_look(run);
        ahead->evaluations[ahead->count++] =
            (Unconfirmed){evaluation, ahead->reservations, ahead->journal.end};
        pace.ticket = ahead->tickets_spent + ahead->count;
    }
    run->potential.pace = pace;
    return CP_OK;
}

cp_status cp_ahead_close(Run *run, cp_error *error) {
    Ahead *ahead = &run->ahead;
    const bool looks = run->potential.pace.looks;
    run->potential.pace = (cp_pace){0};
    if (looks) /* for the engines that took no part */
        TRY(start_look(run, error));
    bool is_open = false;
    FOR_ENGINES(engine, run) {
        is_open |= cp_verdict_is_open(engine);
    }
    if (!is_open)
        confirm(ahead, ahead->count);
    if (ahead->count > 0)
        queue_for(run->atoms.runtime, error)->journal = &ahead->journal;
    return CP_OK;
}

/* One more, since a program may reserve before an evaluation what it launches after it. */
int cp_ahead_count_reservation(Ahead *ahead) {
    const long long earlier = ahead->reservations++;
    return ahead->count > 0 ? (int)(earlier - ahead->evaluations[0].reservations) + 1 : 0;
}

cp_status cp_ahead_end_step(Run *run, cp_error *error) {
    Ahead *ahead = &run->ahead;
    ahead->wary_steps -= ahead->wary_steps > 0;
    /* In a pause, the host may read its box, or draw from the barostat's random numbers. */
    if (ahead->promised_steps == CP_UNKNOWN_STEPS)
        return cp_barostat_settle(run, error);
    if (ahead->promised_steps == 1)
        return cp_simulation_promise_steps(run, 0, error);
    ahead->promised_steps -= ahead->promised_steps > 0;
    return CP_OK;
}

cp_status cp_simulation_promise_steps(Run *run, int step_count, cp_error *error) {
    Ahead *ahead = &run->ahead;
    run->left_by_barostat = (cp_evaluation){0};
    const cp_status status = cp_simulation_catch_up(run, error);
    const bool is_possible =
        run->heeds_shortcuts && run->takes_whole_steps && run->potential.pairs.device_count == 1;
    ahead->promised_steps = status == CP_OK && is_possible ? larger(step_count, 0) : 0;
    ahead->journal.catch_up = interrupt;
    ahead->journal.owner = run;
    return status;
}
