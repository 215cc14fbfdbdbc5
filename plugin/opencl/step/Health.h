// Tells of a blow-up where callers look for it: a step raises, a checkpoint is refused, and a read returns
// NaN with a warning. Kernels only cast suspicion. The verdict comes from the present positions and
// velocities, so a trial that was taken back, or a state that was replaced, leaves no failure behind.
#ifndef CLUSTERPAIR_HEALTH_H
#define CLUSTERPAIR_HEALTH_H

#include "clusterpair/coordinates.h"

#include "openmm/internal/ContextImpl.h"
#include "openmm/opencl/OpenCLContext.h"

#include <optional>
#include <set>
#include <string>

namespace clusterpair {

class Stepper;

class Health {
public:
    Health(OpenMM::ContextImpl &context, cp_transfers *transfers);

    // Whether the state has blown up. If so, the evaluation goes on without the pair forces.
    bool explainsFailedEvaluation(bool wantsEnergy);
    bool hasEvaluationFailed() const { return failedEvaluation == device.getComputeForceCount(); }

    // Throws if the state is known to have blown up. It waits for the device only on a suspicion.
    void endStep();
    // Only warns.
    void prepareRead();
    // Throws if the state has blown up.
    void prepareCheckpoint();
    // Before new positions. Returns whether a blow-up has left velocities that no step could use.
    bool forget();

private:
    enum class Warning { BlowUp, Strain, BrokenTrial };

    void takeFindings();
    cp_runaways findRunaways();
    std::optional<std::string> diagnose();
    std::optional<std::string> diagnoseIfSuspect();
    void clearSuspicion();
    void warnOnce(Warning kind, const std::string &text);

    OpenMM::OpenCLContext &device;
    cp_transfers *const transfers;
    Stepper *const stepper; // null if the step is OpenMM's
    const bool mayJudgeTrials;
    bool isSuspect = false;
    std::optional<int> failedEvaluation, brokenParticle;
    std::set<Warning> warned;
};

} // namespace clusterpair

#endif
