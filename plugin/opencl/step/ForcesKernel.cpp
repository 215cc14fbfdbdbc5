// Frames an evaluation as OpenMM does, less two launches: the reduction of floating-point forces that nothing
// adds to, and the clearing that the last move has done.
#include "Environment.h"
#include "ForceBuffers.h"
#include "OpenMMClasses.h"
#include "StepKernels.h"
#include "Stepper.h"
#include "StockKernels.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

class ForcesKernel : public CalcForcesAndEnergyKernel {
public:
    ForcesKernel(const Platform &platform, Stepper &stepper)
        : CalcForcesAndEnergyKernel(Name(), platform), stepper(stepper), device(stepper.getDevice()) {}

    void initialize(const System &) override { dropCopyOfSiteForces(device); }

    void beginComputation(ContextImpl &context, bool wantsForces, bool wantsEnergy, int groups) override {
        // A move leaves the energy buffer as it is. Nothing reads that unless the energy is wanted.
        if (!stepper.takeClearedForces() || wantsEnergy)
            device.clearAutoclearBuffers();
        for (const auto &[name, value] : context.getParameters())
            device.getEnergyParamDerivWorkspace()[name] = 0;
        device.setForcesValid(true);
        device.updateGlobalParamValues();
        for (ComputeContext::ForcePreComputation *hook : device.getPreComputations())
            hook->computeForceAndEnergy(wantsForces, wantsEnergy, groups);
        device.setComputeForceCount(device.getComputeForceCount() + 1);
        device.getNonbondedUtilities().prepareInteractions(groups);
    }

    double finishComputation(ContextImpl &, bool wantsForces, bool wantsEnergy, int groups,
                             bool &isValid) override {
        device.getBondedUtilities().computeInteractions(groups);
        device.getNonbondedUtilities().computeInteractions(groups, wantsForces, wantsEnergy);
        double energy = 0;
        for (ComputeContext::ForcePostComputation *hook : device.getPostComputations())
            energy += hook->computeForceAndEnergy(wantsForces, wantsEnergy, groups);
        device.getIntegrationUtilities().distributeForcesFromVirtualSites();
        energy += wantsEnergy && !stepper.keepsEnergyOnDevice ? device.reduceEnergy() : 0;
        isValid = isValid && device.getForcesValid();
        return energy;
    }

private:
    Stepper &stepper;
    OpenCLContext &device;
};

} // namespace

KernelImpl *wrapForcesAndEnergy(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    if (!usesEngine(context) || !whyStepIsOpenMMs(context).empty())
        return owned.release();
    Stepper &stepper = Stepper::attachTo(context);
    if (!isExactly<StockForcesKernel>(*stock) || !addsOnlyFixedPointForces(context))
        return owned.release();
    stepper.framesEvaluations = true;
    return new ForcesKernel(context.getPlatform(), stepper);
}

} // namespace clusterpair
