#include "dynamics/run.h"

#include <string.h>

cp_status cp_simulation_add_barostat(Run *run, const cp_barostat *settings, const int *molecule_of_atom,
                                     int molecule_count, int *barostat, cp_error *error) {
    REQUIRE(run->callbacks.draw_uniform != NULL, "the host gives a barostat no random numbers");
    Barostat *all =
        cp_pool_resize(&run->atoms.runtime->pool, run->barostats, (run->barostat_count + 1) * sizeof *all);
    if (all == NULL)
        return OUT_OF_MEMORY(error);
    run->barostats = all;
    const Reach first = cp_first_reach(settings->kind, run->moment.box);
    all[run->barostat_count] = (Barostat){.settings = *settings, .reaches = {first, first, first}};
    TRY(cp_scaling_create(&run->atoms, molecule_of_atom, molecule_count, &all[run->barostat_count].scaler,
                          error));
    *barostat = run->barostat_count++;
    return CP_OK;
}

/* Metropolis' rule, for a cost in units of kT. NaN is accepted, as in OpenMM, so that the failure shows in
 * the next step. */
static bool draw_acceptance(const cp_callbacks *host, double cost) {
    return !(cost > 0 && host->draw_uniform(host->user) > exp(-cost));
}

/* Unless the trial is accepted, the box and the positions end as they were. */
static cp_status attempt(Barostat *barostat, Run *run, const BoxTrial *trial, bool *is_accepted,
                         cp_error *error) {
    const cp_evaluation energy_alone = {CP_WANT_ENERGY, barostat->settings.groups};
    const cp_moment old = run->moment;
    double before, after;
    TRY(cp_scaling_save(&barostat->scaler, error));
    TRY(cp_simulation_evaluate(run, energy_alone, &before, error));

    TRY(CALL_HOST(run, try_box, trial->box, error));
    memcpy(run->moment.box, trial->box, sizeof trial->box);
    /* OpenMM rounds the factors like this in every precision. */
    const double factors[] = {(float)trial->factors[0], (float)trial->factors[1], (float)trial->factors[2]};
    TRY(cp_scaling_apply(&barostat->scaler, factors, error));
    TRY(cp_simulation_evaluate(run, energy_alone, &after, error));
    const double log_weight =
        trial->log_weight + barostat->scaler.molecule_count * log(volume_of(trial->box) / volume_of(old.box));
    const double cost = (after - before + trial->work) / barostat->settings.thermal_energy - log_weight;
    *is_accepted = draw_acceptance(&run->callbacks, cost);
    if (*is_accepted)
        return CP_OK;

    TRY(CALL_HOST(run, take_back_box, old.box, error));
    memcpy(run->moment.box, old.box, sizeof old.box);
    return cp_scaling_restore(&barostat->scaler, error);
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
    const BoxTrial trial = cp_draw_box_trial(settings, run->moment.box, barostat->reaches, &run->callbacks);
    barostat->steps_since_move = 0;
    *spoils_forces = true; /* an energy clears them, whatever comes of the move */
    bool is_accepted;
    TRY(attempt(barostat, run, &trial, &is_accepted, error));
    cp_record_attempt(&barostat->reaches[trial.axis], is_accepted, trial.largest_reach);
    return CP_OK;
}

cp_status cp_simulation_apply_barostat(Run *run, int barostat, const cp_barostat *settings,
                                       bool *spoils_forces, cp_error *error) {
    REQUIRE(barostat >= 0 && barostat < run->barostat_count, "there is no barostat %d", barostat);
    run->barostats[barostat].settings = *settings;
    return cp_barostat_count_step(&run->barostats[barostat], run, spoils_forces, error);
}
