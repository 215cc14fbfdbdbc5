/* Goes through the first calls of a usual run, to learn their programs. */
#include "device/rehearsal.h"
#include "device/helpers.h"
#include "dynamics/run.h"
#include "evaluation/state.h"

static cp_status evaluate(Run *run, cp_evaluation evaluation, cp_error *error) {
    Potential *potential = &run->potential;
    double energy = 0;
    const double *derivatives;
    potential->begun_evaluation = -1;
    TRY(cp_potential_begin(potential, &run->moment, evaluation, error));
    TRY(cp_potential_add_bonded(potential, &run->moment, evaluation, error));
    return cp_potential_finish(potential, &run->moment, &energy, &derivatives, error);
}

static cp_status rehearse_forces(Run *run, unsigned groups, cp_error *error) {
    TRY(evaluate(run, (cp_evaluation){CP_WANT_FORCES, groups}, error));
    return evaluate(run, (cp_evaluation){CP_WANT_ENERGY, ~0U}, error);
}

static cp_status rehearse_dynamics(Run *run, const cp_integrator *integrator, cp_error *error) {
    TRY(cp_simulation_place_sites(run, error));
    if (integrator->program != NULL)
        return cp_step_rehearse(&run->solver, NULL, error);
    cp_move move = cp_run_plan_move(run, integrator);
    move.collision_groups = move.scheme == CP_VERLET ? run->collider.groups.memory : NULL;
    return cp_step_rehearse(&run->solver, &move, error);
}

void cp_simulation_rehearse(Run *run, const cp_integrator *integrator, cp_helpers helpers) {
    Potential *potential = &run->potential;
    const Runtime *runtime = run->atoms.runtime;
    helpers.count = cp_count_helpers(&runtime->device, helpers.count);
    if (helpers.count <= 0 || runtime->shelf == NULL || potential->pairs.device_count > 1)
        return;
    runtime->rehearsal->is_on = true;

    /* The box or a setting may yet change. The real call meets any failure that remains, and tells of it. */
    cp_error unread;
    (void)cp_transfers_build(&run->transfers, &unread);
    (void)rehearse_forces(run, integrator != NULL ? integrator->groups : ~0U, &unread);
    if (integrator != NULL)
        (void)rehearse_dynamics(run, integrator, &unread);

    potential->begun_evaluation = -1;
    cp_pair_forces_tell_engines(&potential->pairs, cp_engine_end_rehearsal);
    (void)cp_rehearsal_end(runtime, helpers);
}
