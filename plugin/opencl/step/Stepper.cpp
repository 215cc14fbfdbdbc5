#include "Stepper.h"

#include "DriverCheck.h"
#include "Environment.h"
#include "Errors.h"
#include "HostBuffers.h"
#include "StepHabits.h"
#include "Warnings.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

// The step has about a work-item for every three atoms. More than this is cleared sooner by a launch of its
// own.
constexpr long long maxClearedWordsPerAtom = 16;

} // namespace

Stepper::Stepper(ContextImpl &context)
    : device(firstDeviceOf(context)), areForcesPlain(hasPlainForces(context)),
      isPlain(takesPlainSteps(context)) {
    const System &system = context.getSystem();
    masses.resize(system.getNumParticles());
    for (int i = 0; i < system.getNumParticles(); i++)
        masses[i] = system.getParticleMass(i);
    constraints.resize(system.getNumConstraints());
    for (int i = 0; i < system.getNumConstraints(); i++)
        system.getConstraintParameters(i, constraints[i].atoms[0], constraints[i].atoms[1],
                                       constraints[i].length);
}

Stepper &Stepper::attachTo(ContextImpl &context) {
    auto *stepper = new Stepper(context);
    stepper->device.addReorderListener(stepper);
    return *stepper;
}

Stepper *Stepper::find(ComputeContext &device) {
    for (ReorderListener *listener : device.getReorderListeners())
        if (auto *stepper = dynamic_cast<Stepper *>(listener))
            return stepper;
    return nullptr;
}

// OpenMM swaps only identical molecules, so each of its slots keeps its mass and its constraints.
cp_step *Stepper::getHandle() {
    if (handle == nullptr) {
        checkDriver(device);
        const cp_host host = hostOf(device);
        const cp_coordinates coordinates = coordinatesOf(device);
        const cp_topology topology = {static_cast<int>(masses.size()), static_cast<int>(constraints.size()),
                                      masses.data(), constraints.data()};
        cp_step *created = nullptr;
        callEngine(cp_step_create, &host, &coordinates, &topology, &created);
        handle.reset(created);
        recordThatEngineRan();
    }
    return handle.get();
}

cp_move Stepper::planClearing() const {
    const std::vector<ClearedBuffer> others = otherClearedBuffers(device);
    cp_move move{};
    if (!isPlain || others.size() > CP_MAX_CLEARED)
        return move;
    long long words = 0;
    for (size_t i = 0; i < others.size(); i++) {
        move.cleared[i] = {others[i].memory, others[i].words};
        words += others[i].words;
    }
    move.clears_forces = words <= maxClearedWordsPerAtom * device.getPaddedNumAtoms();
    return move;
}

bool Stepper::canClearForcesAlone() {
    if (!clearing)
        clearing = planClearing();
    return clearing->clears_forces && clearing->cleared[0].memory == nullptr;
}

void Stepper::advance(cp_move move) {
    if (!clearing)
        clearing = planClearing();
    move.clears_forces = clearing->clears_forces;
    std::copy_n(clearing->cleared, CP_MAX_CLEARED, move.cleared);
    move.forces = device.getLongForceBuffer().getDeviceBuffer()();
    move.force_stride = device.getPaddedNumAtoms();
    move.removes_drift = std::exchange(owesRemoval, false);
    IntegrationUtilities &integration = device.getIntegrationUtilities();
    integration.setNextStepSize(move.step_size); // AndersenThermostat and the variable integrators read it
    callEngine(cp_step_advance, getHandle(), &move);
    hasClearedForces = move.clears_forces;
    integration.computeVirtualSites();
    device.setTime(device.getTime() + move.step_size);
    device.setStepCount(device.getStepCount() + 1);
    device.reorderAtoms();
}

void Stepper::check() {
    if (handle == nullptr)
        return;
    callEngine(cp_step_check, handle.get());
    if (cp_step_has_excused_failure(handle.get()) && !std::exchange(hasWarned, true))
        warn("the constraints did not converge in a move. It is left to the CustomIntegrator to reject such "
             "moves.");
}

void Stepper::forgetMomentum() {
    if (handle != nullptr)
        cp_step_forget_momentum(handle.get());
}

void checkConstraints(ContextImpl &context) {
    if (Stepper *stepper = Stepper::find(firstDeviceOf(context)))
        stepper->check();
}

void forgetMomentum(ContextImpl &context) {
    if (Stepper *stepper = Stepper::find(firstDeviceOf(context)))
        stepper->forgetMomentum();
}

} // namespace clusterpair
