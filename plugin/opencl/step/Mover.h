// What the kernels share of the integrators whose step is one evaluation and one move.
#ifndef CLUSTERPAIR_MOVER_H
#define CLUSTERPAIR_MOVER_H

#include "Directory.h"
#include "Simulation.h"

#include <optional>

namespace clusterpair {

// The settings that every integrator has.
inline cp_integrator commonSettingsOf(const OpenMM::Integrator &integrator) {
    cp_integrator settings{};
    settings.step_size = integrator.getStepSize();
    settings.tolerance = integrator.getConstraintTolerance();
    settings.groups = static_cast<unsigned>(integrator.getIntegrationForceGroups());
    return settings;
}

class Mover {
public:
    // The Context must use the engine.
    Mover(OpenMM::KernelImpl &kernel, Stepper &stepper, OpenMM::ContextImpl &context)
        : simulation(Simulation::of(context)), kernel(kernel), stepper(stepper) {}

    // For the kernel's initialize(), with the pairs that the integrator thermostats. It lists the kernel, and
    // returns false if OpenMM's must do the work.
    bool takeOver(const OpenMM::Integrator &integrator, const std::vector<cp_atom_pair> &pairs = {});
    bool isOnEngine() const { return listing && listing->onEngine; }

    void seed(int seed);
    void move(const cp_integrator &settings);
    // After the forces have acted for `timeShift`.
    double kineticEnergy(double timeShift);

    Simulation &simulation;

private:
    OpenMM::KernelImpl &kernel;
    Stepper &stepper; // the same object
    std::optional<Listing> listing;
};

} // namespace clusterpair

#endif
