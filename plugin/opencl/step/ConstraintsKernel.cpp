// Context::applyConstraints() and applyVelocityConstraints() with the step's solver, because OpenMM's
// diverges on some coupled constraints.
#include "Errors.h"
#include "StateKernel.h"
#include "StepKernels.h"
#include "Stepper.h"

#include "openmm/kernels.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

class ConstraintsKernel : public ApplyConstraintsKernel {
public:
    ConstraintsKernel(const Platform &platform, Stepper &stepper)
        : ApplyConstraintsKernel(Name(), platform), stepper(stepper) {}

    void initialize(const System &) override {}

    void apply(ContextImpl &context, double tolerance) override {
        if (stepper.hasConstraints()) {
            callEngine(cp_step_constrain_positions, stepper.getHandle(), tolerance);
            healthOf(context).prepareRead(); // warns of those that cannot be met
        }
        stepper.getDevice().getIntegrationUtilities().computeVirtualSites();
    }

    void applyToVelocities(ContextImpl &, double tolerance) override {
        if (stepper.hasConstraints())
            callEngine(cp_step_constrain_velocities, stepper.getHandle(), tolerance);
    }

private:
    Stepper &stepper;
};

} // namespace

KernelImpl *wrapConstraints(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    Stepper *stepper = Stepper::find(firstDeviceOf(context));
    return stepper != nullptr ? new ConstraintsKernel(context.getPlatform(), *stepper) : owned.release();
}

} // namespace clusterpair
