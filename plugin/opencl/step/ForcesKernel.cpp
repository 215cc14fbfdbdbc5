// Frames an evaluation as OpenMM does, less two launches: the reduction of floating-point forces that nothing
// adds to, and the clearing that the last move has done.
#include "Environment.h"
#include "Kernels.h"
#include "OpenMMClasses.h"
#include "Simulation.h"
#include "StockKernels.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

class ForcesKernel : public CalcForcesAndEnergyKernel {
public:
    ForcesKernel(const Platform &platform, Simulation &simulation)
        : CalcForcesAndEnergyKernel(Name(), platform), simulation(simulation), device(simulation.device) {}

    void initialize(const System &) override {}

    void beginComputation(ContextImpl &context, bool wantsForces, bool wantsEnergy, int groups) override {
        const Promises::Part part(simulation.promises);
        bool needsClearing = true;
        simulation.call(cp_simulation_open_evaluation, evaluationOf(wantsForces, wantsEnergy, groups),
                        &needsClearing);
        if (needsClearing)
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
        const Promises::Part part(simulation.promises);
        device.getBondedUtilities().computeInteractions(groups);
        device.getNonbondedUtilities().computeInteractions(groups, wantsForces, wantsEnergy);
        double energy = 0;
        for (ComputeContext::ForcePostComputation *hook : device.getPostComputations())
            energy += hook->computeForceAndEnergy(wantsForces, wantsEnergy, groups);
        simulation.spreadForces(wantsForces, wantsEnergy, groups);
        energy += wantsEnergy && cp_simulation_needs_energy_sum(simulation.get())
                      ? simulation.sumPotentialEnergy()
                      : 0;
        isValid = isValid && device.getForcesValid();
        return energy;
    }

private:
    Simulation &simulation;
    OpenCLContext &device;
};

} // namespace

KernelImpl *wrapForcesAndEnergy(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    if (!usesEngine(context))
        return owned.release();
    const bool takesShortcuts = whyStepIsOpenMMs(context).empty() && isExactly<StockForcesKernel>(*stock) &&
                                addsOnlyFixedPointForces(context);
    Simulation &simulation = Simulation::attachTo(context, takesShortcuts);
    return takesShortcuts ? new ForcesKernel(context.getPlatform(), simulation) : owned.release();
}

} // namespace clusterpair
