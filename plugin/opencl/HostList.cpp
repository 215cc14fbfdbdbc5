#include "HostList.h"

#include "Environment.h"

#include "openmm/CompoundIntegrator.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <set>
#include <string>
#include <typeinfo>

using namespace OpenMM;

namespace clusterpair {
namespace {

// OpenMM reorders after this many steps, which downloads, sorts and uploads every atom.
constexpr int hostReorderSteps = 250;
// Only the wrapping matters to the engine. In this many steps a molecule diffuses about a nanometre at most.
constexpr int idleReorderSteps = 5000;
// OpenMM's NonbondedForce asks for the list above this size, and some of its other forces count on that.
constexpr int hostListMinimumAtoms = 3000;

// By name, because some of these classes live in libraries that the plugin does not link.
bool isKnownNotToUseList(const std::type_info &type) {
    static const std::set<std::string> known = {
        "AndersenThermostat", "ATMForce", "CMAPTorsionForce", "CMMotionRemover", "CustomAngleForce",
        "CustomBondForce", "CustomCentroidBondForce", "CustomCompoundBondForce", "CustomCVForce",
        "CustomExternalForce", "CustomTorsionForce", "CustomVolumeForce", "DrudeForce", "HarmonicAngleForce",
        "HarmonicBondForce", "MonteCarloAnisotropicBarostat", "MonteCarloBarostat",
        "MonteCarloFlexibleBarostat", "MonteCarloMembraneBarostat", "OrientationRestraintForce",
        "PeriodicTorsionForce", "RBTorsionForce", "RGForce", "RMSDForce", "RPMDMonteCarloBarostat",
        // Integrators count too: DPDIntegrator reads the list.
        "BrownianIntegrator", "CustomIntegrator", "DrudeLangevinIntegrator", "DrudeNoseHooverIntegrator",
        "DrudeSCFIntegrator", "LangevinIntegrator", "LangevinMiddleIntegrator", "NoseHooverIntegrator",
        "QTBIntegrator", "RPMDIntegrator", "VariableLangevinIntegrator", "VariableVerletIntegrator",
        "VerletIntegrator"};
    const std::unique_ptr<char, void (*)(void *)> demangled(
        abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
    const std::string prefix = "OpenMM::";
    const std::string name = demangled ? demangled.get() : "";
    return name.rfind(prefix, 0) == 0 && known.count(name.substr(prefix.size())) > 0;
}

bool mayUseList(const Integrator &integrator) {
    const auto *compound = dynamic_cast<const CompoundIntegrator *>(&integrator);
    if (compound == nullptr)
        return !isKnownNotToUseList(typeid(integrator));
    for (int i = 0; i < compound->getNumIntegrators(); i++) {
        const Integrator &member = compound->getIntegrator(i);
        if (!isKnownNotToUseList(typeid(member)))
            return true;
    }
    return false;
}

bool mayUseList(ContextImpl &context) {
    const System &system = context.getSystem();
    for (int i = 0; i < system.getNumForces(); i++) {
        const Force &force = system.getForce(i);
        if (!belongsOnEngine(force) && !isKnownNotToUseList(typeid(force)))
            return true;
    }
    return mayUseList(context.getIntegrator());
}

class KeepListIdle : public ComputeContext::ForcePreComputation {
public:
    explicit KeepListIdle(OpenCLContext &device) : device(device) {}

    void computeForceAndEnergy(bool, bool, int) override {
        // On a CPU device OpenMM builds its list for any cutoff, unless its share of the atoms is empty.
        OpenCLNonbondedUtilities &list = device.getNonbondedUtilities();
        if (list.getNumTiles() != 0)
            list.setAtomBlockRange(0, 0);
        // This depends on the step count alone, so a run resumed from a checkpoint reorders at the same
        // steps.
        if (device.getStepCount() % idleReorderSteps < idleReorderSteps - hostReorderSteps)
            device.setStepsSinceReorder(0);
    }

private:
    OpenCLContext &device;
};

} // namespace

void declareCutoff(ContextImpl &context, OpenCLContext &device, const NonbondedForce &force) {
    // OpenMM's kernel declares exactly this, so the same combinations of forces are legal.
    if (!force.getIncludeDirectSpace())
        return;
    const bool shared = mayUseList(context);
    device.getNonbondedUtilities().addInteraction(force.getNonbondedMethod() != NonbondedForce::NoCutoff,
                                                  force.usesPeriodicBoundaryConditions(), false,
                                                  force.getCutoffDistance(), {}, "", force.getForceGroup(),
                                                  shared && force.getNumParticles() > hostListMinimumAtoms);
    if (!shared)
        device.addPreComputation(new KeepListIdle(device));
}

} // namespace clusterpair
