// What the C++ runner of CustomIntegrators needs of a simulation, until that runner is in C.
#ifndef CLUSTERPAIR_STEPPER_H
#define CLUSTERPAIR_STEPPER_H

#include "Simulation.h"

extern "C" {
cp_status cp_stepper_solver(cp_simulation *simulation, cp_step **solver, cp_error *error);
cp_status cp_stepper_end_step(cp_simulation *simulation, double step_size, cp_error *error);
bool cp_stepper_take_drift_removal(cp_simulation *simulation);
bool cp_stepper_can_clear_forces_alone(cp_simulation *simulation);
void cp_stepper_note_cleared_forces(cp_simulation *simulation);
}

namespace clusterpair {

struct Stepper {
    Simulation &simulation;
    OpenMM::OpenCLContext &getDevice() const { return simulation.device; }
    cp_step *getHandle() {
        cp_step *solver = nullptr;
        simulation.call(cp_stepper_solver, &solver);
        return solver;
    }
    void endStep(double stepSize) { simulation.call(cp_stepper_end_step, stepSize); }
    bool takeDriftRemoval() { return cp_stepper_take_drift_removal(simulation.get()); }
    bool canClearForcesAlone() { return cp_stepper_can_clear_forces_alone(simulation.get()); }
    void noteClearedForces() { cp_stepper_note_cleared_forces(simulation.get()); }
};

} // namespace clusterpair

#endif
