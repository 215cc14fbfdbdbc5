// What OpenMM does for a cp_simulation between its launches.
#include "ForceBuffers.h"
#include "IdleList.h"
#include "Simulation.h"
#include "Warnings.h"
#include "Wrapping.h"

#include "openmm/reference/SimTKOpenMMUtilities.h"

#include <cmath>
#include <mutex>
#include <sstream>

using namespace OpenMM;

namespace clusterpair {
namespace {

Simulation &simulationOf(void *user) {
    return *static_cast<Simulation *>(user);
}

template <class Action> cp_status attempt(void *user, Action action) {
    Simulation &simulation = simulationOf(user);
    return simulation.attempt([&] { action(simulation.context, simulation.device); });
}

cp_status evaluate(void *user, cp_evaluation evaluation, double *energy, cp_error *) {
    return attempt(user, [&](ContextImpl &context, OpenCLContext &) {
        *energy = context.calcForcesAndEnergy((evaluation.want & CP_WANT_FORCES) != 0,
                                              (evaluation.want & CP_WANT_ENERGY) != 0,
                                              static_cast<int>(evaluation.groups));
    });
}

cp_status updateState(void *user, bool *spoilsForces, cp_error *) {
    return attempt(
        user, [&](ContextImpl &context, OpenCLContext &) { *spoilsForces |= context.updateContextState(); });
}

int listCleared(void *user, cp_cleared *cleared) {
    const std::vector<cp_cleared> others = otherClearedBuffers(simulationOf(user).device);
    std::copy_n(others.begin(), std::min<size_t>(others.size(), CP_MAX_CLEARED), cleared);
    return static_cast<int>(others.size());
}

cp_status endStep(void *user, double stepSize, bool isSound, cp_error *) {
    return attempt(user, [&](ContextImpl &, OpenCLContext &device) {
        device.setTime(device.getTime() + stepSize);
        device.setStepCount(device.getStepCount() + 1);
        if (isSound && isAboutToReorder(device))
            simulationOf(user).call(cp_simulation_catch_up);
        if (isSound)
            device.reorderAtoms();
    });
}

cp_status reserveGaussians(void *user, int count, int kept, cl_mem *random, int *first, cp_error *) {
    return attempt(user, [&](ContextImpl &, OpenCLContext &device) {
        Simulation &simulation = simulationOf(user);
        if (!simulation.gaussians.hasRoomFor(count))
            simulation.call(cp_simulation_catch_up);
        *first = simulation.gaussians.reserve(count, kept);
        *random = device.getIntegrationUtilities().getRandom().getDeviceBuffer()();
    });
}

// All of a process's Contexts share OpenMM's one stream.
std::mutex uniformStream;

double drawUniform(void *) {
    const std::lock_guard lock(uniformStream);
    return SimTKOpenMMUtilities::getUniformlyDistributedRandomNumber();
}

// The stream is put back, so that checkpoints and other Contexts find it as OpenMM would have left it.
double peekUniform(void *user) {
    double next = NAN;
    simulationOf(user).attempt([&next] {
        const std::lock_guard lock(uniformStream);
        std::stringstream saved;
        SimTKOpenMMUtilities::createCheckpoint(saved);
        next = SimTKOpenMMUtilities::getUniformlyDistributedRandomNumber();
        SimTKOpenMMUtilities::loadCheckpoint(saved);
    });
    return next;
}

// A new box unwraps the atoms.
cp_status tryBox(void *user, const double box[3][3], cp_error *) {
    return attempt(user, [&](ContextImpl &context, OpenCLContext &device) {
        Simulation &simulation = simulationOf(user);
        simulation.isUnwrapped = simulation.isUnwrapped || !isAnyAtomWrapped(device);
        simulation.wrappingBeforeTrial =
            simulation.isUnwrapped ? std::vector<mm_int4>() : device.getPosCellOffsets();
        setBox(context, box);
    });
}

cp_status takeBackBox(void *user, const double box[3][3], cp_error *) {
    return attempt(user, [&](ContextImpl &, OpenCLContext &device) {
        setBox(device, box);
        if (std::vector<mm_int4> &wrapping = simulationOf(user).wrappingBeforeTrial; !wrapping.empty())
            device.setPosCellOffsets(wrapping);
    });
}

// OpenMM's own integrators look for NaN only when they reorder. A nested Context has none of its own to tell.
void noteBlowUp(void *user, bool isBlownUp) {
    OpenCLContext &device = simulationOf(user).device;
    if (isBlownUp || device.getStepsSinceReorder() >= hostReorderSteps)
        device.setStepsSinceReorder(isBlownUp ? hostReorderSteps : 0);
}

void warnOf(void *user, const char *text) {
    simulationOf(user).attempt([text] { warnWithoutFailing(text); });
}

} // namespace

cp_callbacks callbacksFor(Simulation &simulation) {
    cp_callbacks callbacks{};
    callbacks.user = &simulation;
    callbacks.evaluate = evaluate;
    callbacks.update_state = updateState;
    callbacks.list_cleared = listCleared;
    callbacks.end_step = endStep;
    callbacks.reserve_gaussians = reserveGaussians;
    callbacks.draw_uniform = drawUniform;
    callbacks.peek_uniform = peekUniform;
    callbacks.try_box = tryBox;
    callbacks.take_back_box = takeBackBox;
    callbacks.note_blow_up = simulation.isNested ? nullptr : noteBlowUp;
    callbacks.warn = warnOf;
    return callbacks;
}

} // namespace clusterpair
