#include "dynamics/health.h"

#include "dynamics/run.h"

#include <math.h>

void cp_warn(const Run *run, const char *text) {
    if (run->callbacks.warn != NULL)
        run->callbacks.warn(run->callbacks.user, text);
}

void cp_health_warn_once(Health *health, WarningKind kind, const char *text) {
    if (health->has_warned[kind])
        return;
    health->has_warned[kind] = true;
    cp_warn(health->run, text);
}

static void note_failed_evaluation(Health *health, bool has_failed) {
    const cp_callbacks *host = &health->run->callbacks;
    if (host->note_blow_up != NULL && (has_failed || health->has_failed_evaluation))
        host->note_blow_up(host->user, has_failed);
    health->has_failed_evaluation = has_failed;
    health->failed_evaluation = health->run->moment.evaluation_count;
}

static void clear_suspicion(Health *health) {
    note_failed_evaluation(health, false);
    health->is_suspect = health->has_broken_particle = false;
}

static bool has_any(cp_runaways runaways) {
    return runaways.too_far >= 0 || runaways.too_fast >= 0;
}

static cp_status find_particle(const Run *run, int place, int *particle, cp_error *error) {
    return cp_buffer_read(queue_for(run->atoms.runtime, error), &(Buffer){.memory = run->atoms.buffers.order},
                          place * sizeof *particle, sizeof *particle, particle);
}

static cp_status warn_of_strain(Health *health, int place, cp_error *error) {
    int particle;
    cp_error warning;
    TRY(find_particle(health->run, place, &particle, error));
    cp_set_message(
        &warning,
        "the constraints at particle %d could not be solved, so they are held as closely as "
        "possible. Either they contradict each other, as the angles of methane do under HAngles, or "
        "particles moved too far in one step.",
        particle);
    cp_health_warn_once(health, WARNING_STRAIN, warning.message);
    return CP_OK;
}

/* It waits only if anything was launched since the last time. */
static cp_status take_findings(Health *health, cp_error *error) {
    cp_step_findings findings;
    TRY(cp_step_check(&health->run->solver, &findings, error));
    health->is_suspect |= findings.broken >= 0 || findings.runaway >= 0;
    if (findings.broken >= 0 && !health->has_broken_particle) {
        TRY(find_particle(health->run, findings.broken, &health->broken_particle, error));
        health->has_broken_particle = true;
    }
    /* The last steps before a blow-up may strain any constraint. */
    if (findings.strained >= 0 && !health->is_suspect && !health->has_warned[WARNING_STRAIN])
        return warn_of_strain(health, findings.strained, error);
    return CP_OK;
}

/* The message begins with OpenMM's words, which scripts look for. */
static cp_status diagnose(Health *health, const char *consequence, cp_error *error) {
    cp_runaways runaways;
    TRY(cp_transfers_find_runaways(&health->run->transfers, &runaways, error));
    if (!has_any(runaways)) {
        if (health->has_broken_particle)
            cp_health_warn_once(
                health, WARNING_BROKEN_TRIAL,
                "the constraints did not converge in a move. It is left to the CustomIntegrator to reject "
                "such moves.");
        clear_suspicion(health);
        return CP_OK;
    }
    cp_error cause;
    if (health->has_broken_particle)
        cp_set_message(
            &cause,
            "the constraints did not converge at particle %d, because particles moved too far in one "
            "step or the constraints contradict each other",
            health->broken_particle);
    else if (runaways.too_far >= 0)
        cp_set_message(&cause, "the position of particle %d is NaN or out of range", runaways.too_far);
    else
        cp_set_message(&cause, "the velocity of particle %d is NaN or out of range", runaways.too_fast);
    return FAIL(error, CP_BLOWN_UP,
                "Particle coordinate is NaN: %s. Minimize the energy first, or take a shorter step.%s",
                cause.message, consequence);
}

cp_status cp_health_check(Health *health, cp_error *error) {
    TRY(take_findings(health, error));
    return health->is_suspect ? diagnose(health, "", error) : CP_OK;
}

cp_status cp_health_excuse(Health *health, cp_status status, unsigned want, double *energy, cp_error *error) {
    if (status == CP_OK)
        return CP_OK;
    health = health->outermost;
    cp_runaways runaways;
    TRY(cp_transfers_find_runaways(&health->run->transfers, &runaways, error));
    if (!has_any(runaways))
        return status;
    health->is_suspect = true;
    /* Some of a host's integrators add up the kinetic energy themselves, so no other sign of this read may
     * come. */
    if ((want & CP_WANT_ENERGY) && !health->judges_trials)
        TRY(cp_simulation_prepare_read(health->run, error));
    note_failed_evaluation(health, true);
    *energy = NAN;
    return CP_OK;
}

bool cp_simulation_lacks_forces(const Run *run) {
    const Health *health = run->health.outermost;
    return health->has_failed_evaluation && health->failed_evaluation == health->run->moment.evaluation_count;
}

cp_status cp_health_end_step(Health *health, cp_error *error) {
    const bool is_in_doubt = health->is_suspect || cp_step_has_findings(&health->run->solver);
    return is_in_doubt ? cp_health_check(health, error) : CP_OK;
}

cp_status cp_simulation_prepare_read(Run *run, cp_error *error) {
    Health *health = &run->health;
    const cp_status status = cp_health_check(health, error);
    if (status != CP_BLOWN_UP)
        return status;
    cp_health_warn_once(health, WARNING_BLOW_UP, error->message);
    return CP_OK;
}

cp_status cp_simulation_prepare_checkpoint(Run *run, cp_error *error) {
    Health *health = &run->health;
    run->is_at_checkpoint = true;
    TRY(take_findings(health, error));
    return diagnose(health, " No checkpoint was written.", error);
}

cp_status cp_health_forget(Health *health, bool *lacks_velocities, cp_error *error) {
    cp_runaways runaways = {-1, -1};
    TRY(take_findings(health, error));
    if (health->is_suspect)
        TRY(cp_transfers_find_runaways(&health->run->transfers, &runaways, error));
    *lacks_velocities = runaways.too_fast >= 0;
    clear_suspicion(health);
    return CP_OK;
}

cp_status cp_health_take_over(Health *health, Health *source, cp_error *error) {
    TRY(take_findings(health, error));
    TRY(take_findings(source, error));
    clear_suspicion(health);
    health->is_suspect = source->is_suspect;
    health->has_broken_particle = source->has_broken_particle;
    health->broken_particle = source->broken_particle;
    return CP_OK;
}
