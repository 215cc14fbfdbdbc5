#include "Mover.h"

#include "Environment.h"
#include "Molecules.h"

using namespace OpenMM;

namespace clusterpair {

bool Mover::takeOver(const Integrator &integrator, const std::vector<cp_atom_pair> &pairs) {
    ContextImpl &context = simulation.context;
    std::string reason = whyStepIsOpenMMs(context);
    if (reason.empty()) {
        cp_error error;
        const cp_status status =
            cp_simulation_check_pairs(simulation.get(), pairs.data(), static_cast<int>(pairs.size()), &error);
        if (status == CP_UNSUPPORTED)
            reason = error.message;
        else
            simulation.check(status, error);
    }
    if (reason.empty()) {
        initializeWithMolecules(simulation.device, context.getSystem());
        simulation.handover.steppers[&integrator] = &stepper;
    }
    listing.emplace(kernel, context, integrator, reason.empty(), reason);
    return isOnEngine();
}

void Mover::seed(int seed) {
    simulation.device.getIntegrationUtilities().initRandomNumberGenerator(seed);
}

void Mover::move(const cp_integrator &settings) {
    const Promises::Step step(simulation.promises);
    // The variable integrators of a CompoundIntegrator read it.
    simulation.device.getIntegrationUtilities().setNextStepSize(settings.step_size);
    recordThatEngineRan();
    simulation.call(cp_simulation_move, &settings);
}

double Mover::kineticEnergy(double timeShift) {
    constexpr double tolerance = 1e-4; // OpenMM's
    if (timeShift == 0)
        return simulation.kineticEnergy();
    OpenCLContext &device = simulation.device;
    OpenCLIntegrationUtilities &integration = device.getIntegrationUtilities();
    device.getVelm().copyTo(integration.getPosDelta());
    simulation.call(cp_simulation_shift_velocities, timeShift, tolerance);
    const double energy = simulation.kineticEnergy();
    integration.getPosDelta().copyTo(device.getVelm());
    return energy;
}

} // namespace clusterpair
