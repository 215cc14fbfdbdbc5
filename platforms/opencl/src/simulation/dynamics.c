/* The calls that move a simulation's atoms. */
#include "dynamics/run.h"

#include "dynamics/program/interpreter.h"

static cp_status take_step(Run *run, const cp_integrator *integrator, cp_error *error) {
    bool spoils_forces = false;
    double energy;
    TRY(cp_run_update_state(run, integrator, &spoils_forces, error));
    TRY(cp_run_evaluate(run, (cp_evaluation){CP_WANT_FORCES, integrator->groups}, &energy, error));
    return cp_simulation_move(run, integrator, error);
}

static cp_status take_steps(Run *run, const cp_integrator *integrator, int step_count, cp_error *error) {
    if (integrator->program != NULL)
        return cp_program_run(run, integrator, step_count, error);
    for (int step = 0; step < step_count; step++)
        TRY(take_step(run, integrator, error));
    return CP_OK;
}

cp_status cp_simulation_run(cp_simulation *run, const cp_integrator *integrator, int step_count,
                            cp_error *error) {
    if (run->callbacks.evaluate != NULL || run->callbacks.update_state != NULL)
        return take_steps(run, integrator, step_count, error);
    TRY(cp_simulation_promise_steps(run, step_count, error));
    const cp_status status = take_steps(run, integrator, step_count, error);
    /* The first failure is the one to tell. */
    const cp_status last = cp_simulation_promise_steps(run, 0, status == CP_OK ? error : &(cp_error){0});
    return status == CP_OK ? last : status;
}

void cp_simulation_take_whole_steps(cp_simulation *run) {
    run->takes_whole_steps = true;
}

bool cp_simulation_takes_whole_steps(const cp_simulation *run) {
    return run->takes_whole_steps;
}

void cp_simulation_remove_drift_in_next_move(cp_simulation *run) {
    run->owes_drift_removal = true;
}

void cp_simulation_forget_momentum(cp_simulation *run) {
    run->solver.knows_momentum = false;
    run->owes_drift_removal = run->collider.is_owed = false; /* if a step has failed before its move */
}

cp_status cp_simulation_constrain_positions(cp_simulation *run, double tolerance, cp_error *error) {
    if (run->topology.constraint_count > 0) {
        TRY(cp_step_constrain_positions(&run->solver, tolerance, error));
        TRY(cp_simulation_prepare_read(run, error));
    }
    return cp_simulation_place_sites(run, error);
}

cp_status cp_simulation_shift_velocities(cp_simulation *run, double time, double tolerance, cp_error *error) {
    if (time == 0 && run->topology.constraint_count == 0)
        return CP_OK;
    if (time != 0)
        TRY(cp_simulation_complete_forces(run, error));
    return cp_step_shift_velocities(&run->solver, buffers_of(run)->forces, buffers_of(run)->force_stride,
                                    time, tolerance, error);
}
