#include "dynamics/run.h"

#include "dynamics/schemes.h"

#include <string.h>

/* The step has about a work-item for every three atoms. More than this is cleared sooner by a launch of its
 * own. */
enum { MAX_CLEARED_WORDS_PER_ATOM = 16 };

cp_status cp_simulation_begin_forces(Run *run, cp_evaluation evaluation, double *energy, cp_error *error) {
    if (run->is_spared && !run->potential.pace.is_repeat)
        return CP_OK;
    const cp_status status = cp_potential_begin(&run->potential, &run->moment, evaluation, error);
    return cp_health_excuse(&run->health, status, evaluation.want, energy, error);
}

cp_status cp_run_finish_forces(Run *run, cp_evaluation evaluation, double *energy, const double **derivatives,
                               cp_error *error) {
    /* First, so that the device has this work while the CPU waits for the verdict on the lists. */
    TRY(cp_potential_add_bonded(&run->potential, &run->moment, evaluation, error));
    const cp_status status = cp_potential_finish(&run->potential, &run->moment, energy, derivatives, error);
    return cp_health_excuse(&run->health, status, evaluation.want, energy, error);
}

cp_status cp_simulation_finish_forces(Run *run, cp_evaluation evaluation, double *energy,
                                      const double **derivatives, cp_error *error) {
    *derivatives = NULL;
    if (run->is_spared)
        return CP_OK;
    TRY(cp_run_finish_forces(run, evaluation, energy, derivatives, error));
    return cp_ahead_close(run, error);
}

cp_status cp_simulation_open_evaluation(Run *run, cp_evaluation evaluation, bool *needs_clearing,
                                        cp_error *error) {
    const cp_evaluation left = run->left_by_barostat;
    run->is_spared = left.want != 0 && evaluation.want == left.want && evaluation.groups == left.groups;
    run->left_by_barostat = (cp_evaluation){0};
    /* A move leaves the energies as they are. Nothing reads those unless they are wanted. */
    *needs_clearing = !run->is_spared && (!run->has_cleared_forces || (evaluation.want & CP_WANT_ENERGY));
    run->has_cleared_forces = false;
    if (run->is_spared)
        return CP_OK;
    TRY(cp_ahead_open(run, evaluation, error));
    /* What is queued ahead needs no kernel of the host's. */
    if (!*needs_clearing || run->ahead.promised_steps == 0 || serves_cpu(run, evaluation))
        return CP_OK;
    *needs_clearing = false;
    return cp_sums_clear(run->potential.pairs.devices, evaluation.want, error);
}

cp_status cp_run_evaluate(Run *run, cp_evaluation evaluation, double *energy, cp_error *error) {
    *energy = 0;
    if (run->callbacks.evaluate != NULL)
        return CALL_HOST(run, evaluate, evaluation, energy, error);
    REQUIRE(run->potential.pairs.device_count == 1, "the host must add up the forces of several devices");
    const bool wants_energy = (evaluation.want & CP_WANT_ENERGY) != 0;
    const double *derivatives;
    bool needs_clearing;
    TRY(cp_simulation_open_evaluation(run, evaluation, &needs_clearing, error));
    run->moment.evaluation_count++;
    if (needs_clearing)
        TRY(cp_sums_clear(run->potential.pairs.devices, evaluation.want, error));
    TRY(cp_simulation_begin_forces(run, evaluation, energy, error));
    TRY(cp_simulation_finish_forces(run, evaluation, energy, &derivatives, error));
    TRY(cp_simulation_spread_forces(run, evaluation, error));
    return wants_energy && !run->leaves_energy_on_device
               ? cp_sums_read_energy(run->potential.pairs.devices, energy, error)
               : CP_OK;
}

cp_status cp_simulation_evaluate(Run *run, cp_evaluation evaluation, double *energy, cp_error *error) {
    TRY(cp_run_evaluate(run, evaluation, energy, error));
    return cp_simulation_complete_forces(run, error);
}

static cp_status collide(Run *run, const cp_integrator *integrator, cp_error *error) {
    if (integrator->collisions.range == 0)
        return CP_OK;
    return integrator->program != NULL
               ? cp_simulation_collide(run, &integrator->collisions, error)
               : cp_simulation_collide_in_next_move(run, &integrator->collisions, error);
}

cp_status cp_run_update_state(Run *run, const cp_integrator *integrator, bool *spoils_forces,
                              cp_error *error) {
    if (run->callbacks.update_state != NULL)
        return CALL_HOST(run, update_state, spoils_forces, error);
    for (int k = 0; k < run->barostat_count; k++)
        TRY(cp_barostat_count_step(&run->barostats[k], run, spoils_forces, error));
    if (integrator->collides_first)
        TRY(collide(run, integrator, error));
    const int interval = integrator->drift_interval;
    run->owes_drift_removal |= interval > 0 && run->moment.step_count % interval == 0;
    return integrator->collides_first ? CP_OK : collide(run, integrator, error);
}

cp_status cp_run_reserve_gaussians(Run *run, int count, cl_mem *random, int *first, cp_error *error) {
    REQUIRE(run->callbacks.reserve_gaussians != NULL, "the host gives no Gaussian random numbers");
    const int kept = cp_ahead_count_reservation(&run->ahead);
    return CALL_HOST(run, reserve_gaussians, count, kept, random, first, error);
}

static const Clearing *plan_clearing(Run *run) {
    Clearing *clearing = &run->clearing;
    if (clearing->is_known || !run->takes_whole_steps)
        return clearing;
    const cp_callbacks *host = &run->callbacks;
    const int count = host->list_cleared != NULL ? host->list_cleared(host->user, clearing->others) : 0;
    long long words = 0;
    for (int k = 0; k < CP_MAX_CLEARED; k++)
        words += clearing->others[k].words;
    clearing->is_possible = count <= CP_MAX_CLEARED &&
                            words <= (long long)MAX_CLEARED_WORDS_PER_ATOM * buffers_of(run)->force_stride;
    clearing->is_known = true;
    return clearing;
}

bool cp_run_can_clear_forces_alone(Run *run) {
    const Clearing *clearing = plan_clearing(run);
    return clearing->is_possible && clearing->others[0].memory == NULL;
}

cp_move cp_run_plan_move(const Run *run, const cp_integrator *integrator) {
    return (cp_move){.scheme = integrator->scheme,
                     .step_size = integrator->step_size,
                     .tolerance = integrator->tolerance,
                     .forces = buffers_of(run)->forces,
                     .force_stride = buffers_of(run)->force_stride,
                     .friction = integrator->friction,
                     .thermal_energy = integrator->thermal_energy,
                     .relative_friction = integrator->relative_friction,
                     .relative_thermal_energy = integrator->relative_thermal_energy,
                     .wall_distance = integrator->wall_distance,
                     .bath = integrator->bath};
}

cp_status cp_simulation_move(Run *run, const cp_integrator *integrator, cp_error *error) {
    REQUIRE(integrator->program == NULL, "a program takes only whole steps");
    const Clearing *clearing = plan_clearing(run);
    cp_move move = cp_run_plan_move(run, integrator);
    move.clears_forces = clearing->is_possible;
    memcpy(move.cleared, clearing->others, sizeof move.cleared);
    TRY(cp_collider_join_move(run, &move, error));
    move.removes_drift = run->owes_drift_removal;
    run->owes_drift_removal = false;
    TRY(cp_sites_hand_over(run, &move.spreads_sites, error));
    if (cp_scheme_draws(move.scheme) || move.collision_groups != NULL)
        TRY(cp_run_reserve_gaussians(run, cp_scheme_count_gaussians(&move), &move.random, &move.first_random,
                                     error));
    TRY(cp_step_advance(&run->solver, &move, error));
    run->has_cleared_forces = move.clears_forces;
    TRY(cp_sites_place(run, STRAY_SITES, error));
    return cp_run_end_step(run, move.step_size, error);
}

cp_status cp_run_end_step(Run *run, double step_size, cp_error *error) {
    run->moment.step_count++;
    run->left_by_barostat = (cp_evaluation){0}; /* or the bits would depend on where a call ends */
    TRY(cp_ahead_end_step(run, error));
    const cp_status verdict = cp_health_end_step(&run->health, error);
    TRY(CALL_HOST(run, end_step, step_size, verdict == CP_OK, error));
    return verdict;
}
