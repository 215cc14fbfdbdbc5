#include "StepHabits.h"

#include "ListReaders.h"
#include "PrivateMembers.h"

#include "openmm/internal/ForceImpl.h"

#include <algorithm>
#include <set>
#include <string>

using namespace OpenMM;

namespace clusterpair {
namespace {

bool isKnown(ForceImpl *impl) {
    static const std::set<std::string> pairForces = {
        "ClusterPairForce",     "CustomGBForce", "CustomHbondForce", "CustomManyParticleForce",
        "CustomNonbondedForce", "GayBerneForce", "GBSAOBCForce",     "NonbondedForce"};
    return !mayReadList(*impl) || pairForces.count(className(impl->getOwner())) > 0;
}

// A force on the CPU adds to the fixed-point buffer and only reads positions. But a CustomCPPForceImpl also
// gets the Context between the steps, and may read its forces or set its velocities. PLUMED's does neither.
bool mayActBetweenSteps(ForceImpl *impl) {
    const std::string name = className(impl->getOwner());
    if (evaluatorOf(*impl) == Evaluator::Cpu)
        return name != "PythonForce" && name != "PlumedPlugin::PlumedForce";
    return name == "AndersenThermostat";
}

// A subclass may take the address of a protected member.
struct Members : IntegrationUtilities {
    static constexpr ComputeKernel IntegrationUtilities::*copyOfSiteForces = &Members::vsiteSaveForcesKernel;
};

class IdleKernel : public ComputeKernelImpl {
    void execute(int, int) override {}
    std::string getName() const override { return "idle"; }
    int getMaxBlockSize() const override { return 1; }
    void addArrayArg(ArrayInterface &) override {}
    void addPrimitiveArg(const void *, int) override {}
    void addEmptyArg() override {}
    void setArrayArg(int, ArrayInterface &) override {}
    void setPrimitiveArg(int, const void *, int) override {}
};

} // namespace

bool addsOnlyFixedPointForces(const ContextImpl &context) {
    return std::all_of(context.getForceImpls().begin(), context.getForceImpls().end(), isKnown);
}

bool hasPlainForces(const ContextImpl &context) {
    return addsOnlyFixedPointForces(context) &&
           std::none_of(context.getForceImpls().begin(), context.getForceImpls().end(), mayActBetweenSteps);
}

bool takesPlainSteps(ContextImpl &context) {
    const Integrator &integrator = context.getIntegrator();
    static const std::set<std::string> plain = {"LangevinIntegrator", "LangevinMiddleIntegrator",
                                                "VerletIntegrator"};
    return hasPlainForces(context) && plain.count(className(typeid(integrator))) > 0;
}

bool needsBondedLaunch(const Force &force) {
    static const std::set<std::string> always = {"AmoebaTorsionTorsionForce",
                                                 "CMAPTorsionForce",
                                                 "CustomAngleForce",
                                                 "CustomBondForce",
                                                 "CustomCompoundBondForce",
                                                 "CustomExternalForce",
                                                 "CustomTorsionForce",
                                                 "DrudeForce",
                                                 "RBTorsionForce"};
    static const std::set<std::string> ifPeriodic = {"HarmonicAngleForce", "HarmonicBondForce",
                                                     "PeriodicTorsionForce"};
    const std::string name = className(typeid(force));
    return always.count(name) > 0 || (ifPeriodic.count(name) > 0 && force.usesPeriodicBoundaryConditions());
}

void dropCopyOfSiteForces(OpenCLContext &device) {
    device.getIntegrationUtilities().*Members::copyOfSiteForces = std::make_shared<IdleKernel>();
}

std::vector<ClearedBuffer> otherClearedBuffers(OpenCLContext &device) {
    const std::set<cl_mem> usual = {device.getLongForceBuffer().getDeviceBuffer()(),
                                    device.getForceBuffers().getDeviceBuffer()(),
                                    device.getEnergyBuffer().getDeviceBuffer()()};
    std::vector<ClearedBuffer> others;
    for (size_t i = 0; i < clearedBuffersOf(device).size(); i++) {
        cl_mem memory = (*clearedBuffersOf(device)[i])();
        if (usual.count(memory) == 0)
            others.push_back({memory, clearedWordsOf(device)[i]});
    }
    return others;
}

} // namespace clusterpair
