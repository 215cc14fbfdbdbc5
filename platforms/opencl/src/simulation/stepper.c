/* For the C++ runner of CustomIntegrators, until that is in C. */
#include "simulation/simulation.h"

cp_status cp_stepper_solver(cp_simulation *simulation, cp_step **solver, cp_error *error) {
    TRY(cp_run_solver(&simulation->run, error));
    *solver = simulation->run.solver;
    return CP_OK;
}

cp_status cp_stepper_end_step(cp_simulation *simulation, double step_size, cp_error *error) {
    return cp_run_end_step(&simulation->run, step_size, error);
}

bool cp_stepper_take_drift_removal(cp_simulation *simulation) {
    const bool owes = simulation->run.owes_drift_removal;
    simulation->run.owes_drift_removal = false;
    return owes;
}

bool cp_stepper_can_clear_forces_alone(cp_simulation *simulation) {
    return cp_run_can_clear_forces_alone(&simulation->run);
}

void cp_stepper_note_cleared_forces(cp_simulation *simulation) {
    simulation->run.has_cleared_forces = true;
}
