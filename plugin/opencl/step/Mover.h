// What the kernels share of the integrators whose step is one evaluation and one move.
#ifndef CLUSTERPAIR_MOVER_H
#define CLUSTERPAIR_MOVER_H

#include "Directory.h"
#include "Simulation.h"

#include <optional>

namespace clusterpair {

class Mover {
public:
    // The Context must use the engine.
    Mover(OpenMM::KernelImpl &kernel, OpenMM::ContextImpl &context)
        : simulation(Simulation::of(context)), kernel(kernel) {}

    // For the kernel's initialize(), with the pairs that the integrator thermostats. It lists the kernel, and
    // returns false if OpenMM's must do the work.
    bool takeOver(const OpenMM::Integrator &integrator, const std::vector<cp_atom_pair> &pairs = {});
    bool isOnEngine() const { return listing && listing->onEngine; }

    void seed(int seed);
    // Adds the integrator's step size and tolerance to the settings.
    void move(const OpenMM::Integrator &integrator, cp_integrator settings);
    // After the forces have acted for `timeShift`.
    double kineticEnergy(double timeShift);

    Simulation &simulation;

private:
    OpenMM::KernelImpl &kernel;
    std::optional<Listing> listing;
};

} // namespace clusterpair

#endif
