/* The calls that move a simulation's atoms. */
#include "simulation/simulation.h"

#include "dynamics/barostat.h"
#include "dynamics/program/interpreter.h"

#include <math.h>
#include <stdlib.h>

/* OpenMM's default tolerance. A tighter one may be beyond the precision, which is no news. */
#define FORCE_WORTH_A_WARNING 10

static cp_status take_step(Run *run, const cp_integrator *integrator, cp_error *error) {
    bool spoils_forces = false;
    double energy;
    TRY(cp_run_update_state(run, integrator->drift_interval, &spoils_forces, error));
    TRY(cp_run_evaluate(run, (cp_evaluation){CP_WANT_FORCES, integrator->groups}, &energy, error));
    return cp_run_move(run, integrator, error);
}

cp_status cp_simulation_run(cp_simulation *simulation, const cp_integrator *integrator, int step_count,
                            cp_error *error) {
    if (integrator->program != NULL)
        return cp_program_run(&simulation->run, integrator, step_count, error);
    for (int step = 0; step < step_count; step++)
        TRY(take_step(&simulation->run, integrator, error));
    return CP_OK;
}

cp_status cp_simulation_add_program(cp_simulation *simulation, const cp_program_description *description,
                                    const cp_program_callbacks *callbacks, cp_program **program,
                                    cp_error *error) {
    return cp_program_create(&simulation->run, description, callbacks, program, error);
}

cp_status cp_simulation_move(cp_simulation *simulation, const cp_integrator *integrator, cp_error *error) {
    REQUIRE(integrator->program == NULL, "a program takes only whole steps");
    return cp_run_move(&simulation->run, integrator, error);
}

void cp_simulation_take_whole_steps(cp_simulation *simulation) {
    simulation->run.takes_whole_steps = true;
}

bool cp_simulation_takes_whole_steps(const cp_simulation *simulation) {
    return simulation->run.takes_whole_steps;
}

void cp_simulation_remove_drift_in_next_move(cp_simulation *simulation) {
    simulation->run.owes_drift_removal = true;
}

void cp_simulation_forget_momentum(cp_simulation *simulation) {
    if (simulation->run.solver != NULL)
        cp_step_forget_momentum(simulation->run.solver);
}

cp_status cp_simulation_add_barostat(cp_simulation *simulation, const cp_barostat *settings,
                                     const int *molecule_of_atom, int molecule_count, int *barostat,
                                     cp_error *error) {
    Run *run = &simulation->run;
    Barostat **all = realloc(run->barostats, (run->barostat_count + 1) * sizeof *all);
    if (all == NULL)
        return OUT_OF_MEMORY(error);
    run->barostats = all;
    TRY(cp_barostat_create(run, settings, molecule_of_atom, molecule_count, &all[run->barostat_count],
                           error));
    *barostat = run->barostat_count++;
    return CP_OK;
}

cp_status cp_simulation_apply_barostat(cp_simulation *simulation, int barostat, const cp_barostat *settings,
                                       bool *spoils_forces, cp_error *error) {
    Run *run = &simulation->run;
    REQUIRE(barostat >= 0 && barostat < run->barostat_count, "there is no barostat %d", barostat);
    run->barostats[barostat]->settings = *settings;
    return cp_barostat_count_step(run->barostats[barostat], run, spoils_forces, error);
}

cp_status cp_simulation_constrain_positions(cp_simulation *simulation, double tolerance, cp_error *error) {
    Run *run = &simulation->run;
    if (run->topology.constraint_count > 0) {
        TRY(cp_run_solver(run, error));
        TRY(cp_step_constrain_positions(run->solver, tolerance, error));
        TRY(cp_health_prepare_read(&run->health, error));
    }
    return CALL_HOST(run, place_sites, error);
}

cp_status cp_simulation_shift_velocities(cp_simulation *simulation, double time, double tolerance,
                                         cp_error *error) {
    Run *run = &simulation->run;
    if (time == 0 && run->topology.constraint_count == 0)
        return CP_OK;
    TRY(cp_run_solver(run, error));
    return cp_step_shift_velocities(run->solver, buffers_of(run)->forces, buffers_of(run)->force_stride, time,
                                    tolerance, error);
}

static cp_status tell_of(const Run *run, const cp_progress *progress, double tolerance, cp_error *error) {
    if (progress->outcome == CP_NOT_FINITE) /* in OpenMM's words, which scripts look for */
        return FAIL(error, CP_BLOWN_UP, "Energy or force at minimization starting point is infinite or NaN.");
    if (progress->outcome == CP_UNBOUNDED)
        cp_warn(run, "the energy has no minimum: it falls for as far as particles move, as under a constant "
                     "pull. The minimizer has put them back where they were.");
    if (progress->outcome == CP_STALLED && !(progress->force <= fmax(tolerance, FORCE_WORTH_A_WARNING))) {
        cp_error warning;
        cp_set_message(
            &warning,
            "the minimizer can lower the energy no further, but the root mean square force is still "
            "%.3g kJ/mol/nm. The energy may have a jump or a kink there, charges may have collapsed "
            "onto each other, or a force may be NaN.",
            progress->force);
        cp_warn(run, warning.message);
    }
    return CP_OK;
}

cp_status cp_simulation_minimize(cp_simulation *simulation, const cp_minimization *task,
                                 cp_progress *progress, cp_error *error) {
    Run *run = &simulation->run;
    if (simulation->minimizer == NULL)
        TRY(cp_minimizer_create(run, &simulation->minimizer, error));
    cp_simulation_forget_lists(simulation); /* so that the bits follow from the positions alone */
    const cp_status status = cp_minimize(simulation->minimizer, run, task, progress, error);
    cp_error later;
    const cp_status placed = CALL_HOST(run, place_sites, status == CP_OK ? error : &later);
    TRY(status);
    TRY(placed);
    return tell_of(run, progress, task->tolerance, error);
}
