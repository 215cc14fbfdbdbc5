#include "Stepper.h"

#include "DriverCheck.h"
#include "Environment.h"
#include "Errors.h"
#include "ForceBuffers.h"
#include "HostBuffers.h"
#include "OpenMMClasses.h"
#include "StateKernel.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

// The step has about a work-item for every three atoms. More than this is cleared sooner by a launch of its
// own.
constexpr long long maxClearedWordsPerAtom = 16;
constexpr double shiftedVelocityTolerance = 1e-4; // OpenMM's

} // namespace

Stepper::Stepper(ContextImpl &context)
    : context(context), device(firstDeviceOf(context)), topology(context.getSystem()),
      areForcesPlain(forcesAllowFusedSteps(context)), isPlain(allowsFusedSteps(context)) {}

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

cp_step *Stepper::getHandle() {
    if (handle == nullptr) {
        checkDriver(device);
        const cp_host host = hostOf(device);
        const cp_coordinates coordinates = coordinatesOf(device);
        const cp_topology view = topology.view();
        cp_step *created = nullptr;
        callEngine(cp_step_create, &host, &coordinates, &view, &created);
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
    // A CustomIntegrator in the same CompoundIntegrator may have turned this on.
    cp_step_keep_broken_moves(getHandle(), false);
    callEngine(cp_step_advance, getHandle(), &move);
    hasClearedForces = move.clears_forces;
    integration.computeVirtualSites();
    endStep(move.step_size);
}

void Stepper::endStep(double stepSize) {
    device.setTime(device.getTime() + stepSize);
    device.setStepCount(device.getStepCount() + 1);
    if (health == nullptr)
        health = &healthOf(context);
    health->endStep();
    device.reorderAtoms();
}

double Stepper::computeKineticEnergy(double timeShift) {
    OpenCLIntegrationUtilities &integration = device.getIntegrationUtilities();
    if (timeShift == 0)
        return integration.computeKineticEnergy(0);
    device.getVelm().copyTo(integration.getPosDelta());
    callEngine(cp_step_shift_velocities, getHandle(), device.getLongForceBuffer().getDeviceBuffer()(),
               device.getPaddedNumAtoms(), timeShift, shiftedVelocityTolerance);
    const double energy = integration.computeKineticEnergy(0);
    integration.getPosDelta().copyTo(device.getVelm());
    return energy;
}

cp_step_findings Stepper::takeFindings() {
    cp_step_findings findings = {-1, -1, -1};
    if (handle != nullptr)
        callEngine(cp_step_check, handle.get(), &findings);
    return findings;
}

void Stepper::forgetMomentum() {
    if (handle != nullptr)
        cp_step_forget_momentum(handle.get());
}

void forgetMomentum(ContextImpl &context) {
    if (Stepper *stepper = Stepper::find(firstDeviceOf(context)))
        stepper->forgetMomentum();
}

} // namespace clusterpair
