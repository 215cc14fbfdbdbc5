#include "Health.h"

#include "Errors.h"
#include "IdleList.h"
#include "Stepper.h"
#include "Warnings.h"

#include "openmm/CustomIntegrator.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

bool hasAny(cp_runaways runaways) {
    return runaways.too_far >= 0 || runaways.too_fast >= 0;
}

} // namespace

Health::Health(ContextImpl &context, cp_transfers *transfers)
    : device(firstDeviceOf(context)), transfers(transfers), stepper(Stepper::find(device)),
      mayJudgeTrials(dynamic_cast<const CustomIntegrator *>(&context.getIntegrator()) != nullptr) {}

bool Health::explainsFailedEvaluation(bool wantsEnergy) {
    if (!hasAny(findRunaways()))
        return false;
    isSuspect = true;
    // Some of OpenMM's integrators add up the kinetic energy themselves, so no other sign of this read may
    // come.
    if (wantsEnergy && !mayJudgeTrials)
        prepareRead();
    failedEvaluation = device.getComputeForceCount();
    // OpenMM's own integrators look for NaN only when they reorder.
    device.setStepsSinceReorder(hostReorderSteps);
    return true;
}

void Health::clearSuspicion() {
    if (std::exchange(failedEvaluation, std::nullopt) && device.getStepsSinceReorder() >= hostReorderSteps)
        device.setStepsSinceReorder(0);
    isSuspect = false;
    brokenParticle.reset();
}

void Health::takeFindings() {
    if (stepper == nullptr)
        return;
    const cp_step_findings findings = stepper->takeFindings();
    const std::vector<int> &particles = device.getAtomIndex();
    isSuspect |= findings.broken >= 0 || findings.runaway >= 0;
    if (findings.broken >= 0 && !brokenParticle)
        brokenParticle = particles[findings.broken];
    // The last steps before a blow-up may strain any constraint.
    if (findings.strained >= 0 && !isSuspect)
        warnOnce(
            Warning::Strain,
            "the constraints at particle " + std::to_string(particles[findings.strained]) +
                " could not be solved, so they are held as closely as possible. Either they contradict each "
                "other, as the angles of methane do under HAngles, or particles moved too far in one step.");
}

cp_runaways Health::findRunaways() {
    cp_runaways runaways;
    callEngine(cp_transfers_find_runaways, transfers, &runaways);
    return runaways;
}

// The message of a blow-up, if there is one.
std::optional<std::string> Health::diagnose() {
    const cp_runaways runaways = findRunaways();
    if (!hasAny(runaways)) {
        if (brokenParticle)
            warnOnce(Warning::BrokenTrial, "the constraints did not converge in a move. It is left to the "
                                           "CustomIntegrator to reject such moves.");
        clearSuspicion();
        return std::nullopt;
    }
    const std::string cause =
        brokenParticle
            ? "the constraints did not converge at particle " + std::to_string(*brokenParticle) +
                  ", because particles moved too far in one step or the constraints contradict each other"
        : runaways.too_far >= 0
            ? "the position of particle " + std::to_string(runaways.too_far) + " is NaN or out of range"
            : "the velocity of particle " + std::to_string(runaways.too_fast) + " is NaN or out of range";
    return "Particle coordinate is NaN: " + cause + ". Minimize the energy first, or take a shorter step.";
}

std::optional<std::string> Health::diagnoseIfSuspect() {
    takeFindings();
    return isSuspect ? diagnose() : std::nullopt;
}

void Health::endStep() {
    if (!isSuspect && !stepper->hasFindings())
        return;
    if (const auto message = diagnoseIfSuspect())
        throw OpenMMException(*message);
}

void Health::prepareRead() {
    if (const auto message = diagnoseIfSuspect())
        warnOnce(Warning::BlowUp, *message);
}

void Health::prepareCheckpoint() {
    takeFindings();
    if (const auto message = diagnose())
        throw OpenMMException(*message + " No checkpoint was written.");
}

bool Health::forget() {
    takeFindings();
    const bool lacksVelocities = isSuspect && findRunaways().too_fast >= 0;
    clearSuspicion();
    return lacksVelocities;
}

void Health::warnOnce(Warning kind, const std::string &text) {
    if (warned.insert(kind).second)
        warnWithoutFailing(text);
}

} // namespace clusterpair
