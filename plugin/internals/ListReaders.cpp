#include "ListReaders.h"

#include "Options.h"

#include "openmm/CompoundIntegrator.h"
#include "openmm/NonbondedForce.h"
#include "openmm/internal/CustomCPPForceImpl.h"
#include "openmm/kernels.h"

#include <cxxabi.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <set>

using namespace OpenMM;

namespace clusterpair {
namespace {

// By name, because some of these classes live in libraries that the plugin does not link.
const std::set<std::string> &classesThatIgnoreList() {
    static const std::set<std::string> known = {
        "AmoebaTorsionTorsionForce", "AndersenThermostat", "ATMForce", "CMAPTorsionForce", "CMMotionRemover",
        "CustomAngleForce", "CustomBondForce", "CustomCentroidBondForce", "CustomCompoundBondForce",
        "CustomCVForce", "CustomExternalForce", "CustomTorsionForce", "CustomVolumeForce", "DrudeForce",
        "HarmonicAngleForce", "HarmonicBondForce", "MonteCarloAnisotropicBarostat", "MonteCarloBarostat",
        "MonteCarloFlexibleBarostat", "MonteCarloMembraneBarostat", "OrientationRestraintForce",
        "PeriodicTorsionForce", "RBTorsionForce", "RGForce", "RMSDForce", "RPMDMonteCarloBarostat",
        // Integrators count too: DPDIntegrator reads the list.
        "BrownianIntegrator", "CustomIntegrator", "DrudeLangevinIntegrator", "DrudeNoseHooverIntegrator",
        "DrudeSCFIntegrator", "LangevinIntegrator", "LangevinMiddleIntegrator", "NoseHooverIntegrator",
        "QTBIntegrator", "RPMDIntegrator", "VariableLangevinIntegrator", "VariableVerletIntegrator",
        "VerletIntegrator"};
    return known;
}

// A System with a force that the engine lacks stays on CUDA or HIP.
const std::map<std::string, Evaluator> &pairForces() {
    static const std::map<std::string, Evaluator> known = {
        {"AmoebaGeneralizedKirkwoodForce", Evaluator::OpenMMPairs},
        {"AmoebaMultipoleForce", Evaluator::OpenMMPairs},
        {"AmoebaVdwForce", Evaluator::OpenMMPairs},
        {"AmoebaWcaDispersionForce", Evaluator::OpenMMPairs},
        {"ClusterPairForce", Evaluator::EnginePairs},
        {"ConstantPotentialForce", Evaluator::OpenMMPairs},
        {"CustomGBForce", Evaluator::OpenMMPairs},
        {"CustomHbondForce", Evaluator::OpenMMPairs},
        {"CustomManyParticleForce", Evaluator::OpenMMPairs},
        {"CustomNonbondedForce", Evaluator::EnginePairs},
        {"GayBerneForce", Evaluator::OpenMMPairs},
        {"GBSAOBCForce", Evaluator::OpenMMPairs},
        {"HippoNonbondedForce", Evaluator::OpenMMPairs},
        {"LCPOForce", Evaluator::OpenMMPairs},
        {"NonbondedForce", Evaluator::EnginePairs}};
    return known;
}

std::optional<Evaluator> lookUp(const std::string &name) {
    if (const auto pair = pairForces().find(name); pair != pairForces().end())
        return pair->second;
    if (classesThatIgnoreList().count(name) > 0)
        return Evaluator::Other;
    return name == "PythonForce" ? std::optional(Evaluator::Cpu) : std::nullopt;
}

} // namespace

std::string className(const std::type_info &type) {
    const std::unique_ptr<char, void (*)(void *)> demangled(
        abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
    const std::string prefix = "OpenMM::";
    const std::string name = demangled ? demangled.get() : type.name();
    return name.rfind(prefix, 0) == 0 ? name.substr(prefix.size()) : name;
}

std::string className(const Force &force) {
    std::string name = className(typeid(force));
    if (name.rfind("clusterpair::", 0) != 0 || dynamic_cast<const NonbondedForce *>(&force) == nullptr)
        return name;
    return isClusterPairForce(force) ? "ClusterPairForce" : "NonbondedForce";
}

bool isOpenMMs(const Force &force) {
    return lookUp(className(force)).has_value();
}

Evaluator evaluatorOf(ForceImpl &impl) {
    if (isClusterPairForce(impl.getOwner()))
        return Evaluator::EnginePairs;
    if (const auto known = lookUp(className(impl.getOwner())))
        return *known;
    const std::string name = className(typeid(impl));
    if (const auto inherited = lookUp(name.substr(0, name.rfind("Impl")))) // by a subclass that adds nothing
        return *inherited;
    const std::vector<std::string> kernels = impl.getKernelNames();
    if (kernels.empty())
        return Evaluator::Other;
    const bool isOnCpu = dynamic_cast<CustomCPPForceImpl *>(&impl) != nullptr &&
                         kernels == std::vector{CalcCustomCPPForceKernel::Name()};
    return isOnCpu ? Evaluator::Cpu : Evaluator::PluginKernel;
}

bool isPairForce(const Force &force) {
    return dynamic_cast<const NonbondedForce *>(&force) != nullptr ||
           pairForces().count(className(force)) > 0;
}

bool mayReadList(ForceImpl &impl) {
    return classesThatIgnoreList().count(className(impl.getOwner())) == 0 &&
           evaluatorOf(impl) != Evaluator::Cpu;
}

bool mayReadList(const Integrator &integrator) {
    const auto *compound = dynamic_cast<const CompoundIntegrator *>(&integrator);
    if (compound == nullptr)
        return classesThatIgnoreList().count(className(typeid(integrator))) == 0;
    for (int i = 0; i < compound->getNumIntegrators(); i++)
        if (mayReadList(compound->getIntegrator(i)))
            return true;
    return false;
}

} // namespace clusterpair
