// What the kernels of one Context's step share: the engine's handle, and the work that one of them leaves to
// another.
#ifndef CLUSTERPAIR_STEPPER_H
#define CLUSTERPAIR_STEPPER_H

#include "Health.h"
#include "HostBuffers.h"
#include "Topology.h"

#include "clusterpair/step.h"

#include "openmm/internal/ContextImpl.h"
#include "openmm/opencl/OpenCLContext.h"

#include <optional>
#include <utility>

namespace clusterpair {

// The device owns it as a listener, which also tells it of a loaded checkpoint.
class Stepper : public OpenMM::ComputeContext::ReorderListener {
public:
    static Stepper &attachTo(OpenMM::ContextImpl &context);
    static Stepper *find(OpenMM::ComputeContext &device); // null if the step is OpenMM's

    OpenMM::OpenCLContext &getDevice() const { return device; }
    cp_step *getHandle(); // made on first use, since many Contexts never take a step

    // Whether the integrator's kernel can also remove the drift and clear the forces.
    bool fusesWholeStep() const { return isPlain; }
    void removeDriftInNextMove() { owesRemoval = true; }
    // True once after each move that left the buffers ready for an evaluation of forces alone.
    bool takeClearedForces() { return std::exchange(hasClearedForces, false); }

    // Fills in the rest of the move, makes it, and ends the step.
    void advance(cp_move move);
    // As OpenMM ends one. Throws if the state has blown up.
    void endStep(double stepSize);

    // For a CustomIntegrator, which makes its own moves. Only its kernel learns whether it is the engine's.
    void claimWholeStep() { isPlain = areForcesPlain; }
    bool takeDriftRemoval() { return std::exchange(owesRemoval, false); }
    bool canClearForcesAlone();
    void noteClearedForces() { hasClearedForces = true; }

    const Topology &getTopology() const { return topology; } // as it was when the Context was created
    bool hasConstraints() const { return topology.hasConstraints(); }
    // Of the velocities that the present forces would give after that time.
    double computeKineticEnergy(double timeShift);

    // For the Context's Health. Taking them waits only if anything was launched since the last time.
    bool hasFindings() const { return handle != nullptr && cp_step_has_findings(handle.get()); }
    cp_step_findings takeFindings();

    // For whoever else changes the velocities.
    void forgetMomentum();
    void execute() override { forgetMomentum(); }

    // If the plugin's kernel frames the evaluations, the minimizer can have it leave the device's part of the
    // energy in OpenMM's buffer, and so spare the wait for its sum.
    bool framesEvaluations = false, keepsEnergyOnDevice = false;

private:
    explicit Stepper(OpenMM::ContextImpl &context);
    cp_move planClearing() const;

    OpenMM::ContextImpl &context;
    OpenMM::OpenCLContext &device;
    Health *health = nullptr; // found in the first step
    const Topology topology;
    Owned<cp_step> handle{nullptr, cp_step_destroy};
    const bool areForcesPlain;
    bool isPlain;
    std::optional<cp_move> clearing; // known once every force has run
    bool owesRemoval = false, hasClearedForces = false;
};

// The same as the method. It does nothing in a Context whose step is OpenMM's.
void forgetMomentum(OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
