#include "OpenMMClasses.h"

#include "Options.h"

#include "openmm/ATMForce.h"
#include "openmm/CompoundIntegrator.h"
#include "openmm/CustomCVForce.h"
#include "openmm/CustomGBForce.h"
#include "openmm/GBSAOBCForce.h"
#include "openmm/NonbondedForce.h"
#include "openmm/internal/CustomCPPForceImpl.h"
#include "openmm/kernels.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

using namespace OpenMM;

namespace clusterpair {
namespace {

using Is = ClassFacts;

// By name, because some of these classes live in libraries that the plugin does not link.
// clang-format off
constexpr std::pair<const char *, ClassFacts> table[] = {
    // class                            kind          runner      readsList  addsFloatForces  actsBetweenSteps
    {"ClusterPairForce",               {Is::Pairs,    Is::Engine, true,      false,           false}},
    {"CustomNonbondedForce",           {Is::Pairs,    Is::Engine, true,      false,           false}},
    {"NonbondedForce",                 {Is::Pairs,    Is::Engine, true,      false,           false}},
    {"CustomGBForce",                  {Is::Pairs,    Is::Engine, true,      false,           false}},
    {"GBSAOBCForce",                   {Is::Pairs,    Is::Engine, true,      false,           false}},
    {"CustomHbondForce",               {Is::Pairs,    Is::Stock,  true,      false,           false}},
    {"CustomManyParticleForce",        {Is::Pairs,    Is::Stock,  true,      false,           false}},
    {"GayBerneForce",                  {Is::Pairs,    Is::Stock,  true,      false,           false}},
    {"AmoebaGeneralizedKirkwoodForce", {Is::Pairs,    Is::Stock,  true,      true,            false}},
    {"AmoebaMultipoleForce",           {Is::Pairs,    Is::Stock,  true,      true,            false}},
    {"AmoebaVdwForce",                 {Is::Pairs,    Is::Stock,  true,      true,            false}},
    {"AmoebaWcaDispersionForce",       {Is::Pairs,    Is::Stock,  true,      true,            false}},
    {"ConstantPotentialForce",         {Is::Pairs,    Is::Stock,  true,      true,            false}},
    {"HippoNonbondedForce",            {Is::Pairs,    Is::Stock,  true,      true,            false}},
    {"LCPOForce",                      {Is::Pairs,    Is::Stock,  true,      true,            false}},
    {"HarmonicAngleForce",             {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"HarmonicBondForce",              {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"PeriodicTorsionForce",           {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"AmoebaTorsionTorsionForce",      {Is::Bonded,   Is::Stock,  false,     false,           false}},
    {"CMAPTorsionForce",               {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"CustomAngleForce",               {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"CustomBondForce",                {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"CustomCompoundBondForce",        {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"CustomExternalForce",            {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"CustomTorsionForce",             {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"DrudeForce",                     {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"RBTorsionForce",                 {Is::Bonded,   Is::Engine, false,     false,           false}},
    {"CMMotionRemover",                {Is::NoEnergy, Is::Engine, false,     false,           false}},
    {"MonteCarloAnisotropicBarostat",  {Is::NoEnergy, Is::Engine, false,     false,           false}},
    {"MonteCarloBarostat",             {Is::NoEnergy, Is::Engine, false,     false,           false}},
    {"MonteCarloFlexibleBarostat",     {Is::NoEnergy, Is::Engine, false,     false,           false}},
    {"MonteCarloMembraneBarostat",     {Is::NoEnergy, Is::Engine, false,     false,           false}},
    {"AndersenThermostat",             {Is::NoEnergy, Is::Engine, false,     false,           false}},
    {"ATMForce",                       {Is::Other,    Is::Stock,  false,     false,           false}},
    {"CustomCentroidBondForce",        {Is::Other,    Is::Engine, false,     false,           false}},
    {"CustomCVForce",                  {Is::Other,    Is::Engine, false,     false,           false}},
    {"CustomVolumeForce",              {Is::Other,    Is::Stock,  false,     false,           false}},
    {"OrientationRestraintForce",      {Is::Other,    Is::Stock,  false,     false,           false}},
    {"RGForce",                        {Is::Other,    Is::Stock,  false,     false,           false}},
    {"RMSDForce",                      {Is::Other,    Is::Engine, false,     false,           false}},
    {"RPMDMonteCarloBarostat",         {Is::Other,    Is::Stock,  false,     false,           false}},
    {"PythonForce",                    {Is::Other,    Is::Cpu,    false,     false,           false}},
    {"PlumedPlugin::PlumedForce",      {Is::Other,    Is::Plugin, true,      true,            false}},
    {"LangevinIntegrator",             {Is::OneMove,  Is::Engine, false,     false,           false}},
    {"LangevinMiddleIntegrator",       {Is::OneMove,  Is::Engine, false,     false,           false}},
    {"VerletIntegrator",               {Is::OneMove,  Is::Engine, false,     false,           false}},
    {"BrownianIntegrator",             {Is::OneMove,  Is::Engine, false,     false,           false}},
    {"CustomIntegrator",               {Is::Other,    Is::Engine, false,     false,           false}},
    {"DPDIntegrator",                  {Is::Other,    Is::Stock,  true,      false,           false}},
    {"DrudeLangevinIntegrator",        {Is::OneMove,  Is::Engine, false,     false,           false}},
    {"DrudeNoseHooverIntegrator",      {Is::OneMove,  Is::Engine, false,     false,           false}},
    {"DrudeSCFIntegrator",             {Is::Other,    Is::Stock,  false,     false,           false}},
    {"NoseHooverIntegrator",           {Is::OneMove,  Is::Engine, false,     false,           false}},
    {"QTBIntegrator",                  {Is::Other,    Is::Stock,  false,     false,           false}},
    {"RPMDIntegrator",                 {Is::Other,    Is::Stock,  false,     false,           false}},
    {"VariableLangevinIntegrator",     {Is::Other,    Is::Stock,  false,     false,           false}},
    {"VariableVerletIntegrator",       {Is::Other,    Is::Stock,  false,     false,           false}},
};
// clang-format on

ClassFacts lookUp(const std::string &name) {
    for (const auto &[known, facts] : table)
        if (name == known)
            return facts;
    return {Is::Other, Is::Plugin, true, true, true};
}

bool anyForce(const ContextImpl &context, bool ClassFacts::*column) {
    return std::any_of(context.getForceImpls().begin(), context.getForceImpls().end(),
                       [&](ForceImpl *impl) { return factsOf(*impl).*column; });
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

ClassFacts factsOf(const Force &force) {
    return lookUp(className(force));
}

ClassFacts factsOf(const Integrator &integrator) {
    return lookUp(className(typeid(integrator)));
}

ClassFacts factsOf(ForceImpl &impl) {
    ClassFacts facts = factsOf(impl.getOwner());
    if (facts.runner != Is::Plugin)
        return facts;
    const std::string name = className(typeid(impl));
    const ClassFacts base =
        lookUp(isClusterPairForce(impl.getOwner()) ? "ClusterPairForce" : name.substr(0, name.rfind("Impl")));
    facts.kind = base.kind;
    if (base.runner != Is::Plugin)
        facts.runner = base.runner;
    else if (impl.getKernelNames().empty())
        facts.runner = Is::Stock;
    else if (dynamic_cast<CustomCPPForceImpl *>(&impl) != nullptr &&
             impl.getKernelNames() == std::vector{CalcCustomCPPForceKernel::Name()})
        facts.runner = Is::Cpu;
    // It reads positions and adds to the fixed-point buffer, but it also gets the Context between the steps.
    if (facts.runner == Is::Cpu)
        facts.readsList = facts.addsFloatForces = false;
    return facts;
}

bool isPairForce(const Force &force) {
    return dynamic_cast<const NonbondedForce *>(&force) != nullptr || factsOf(force).kind == Is::Pairs;
}

bool isImplicitSolvent(const Force &force) {
    return dynamic_cast<const CustomGBForce *>(&force) != nullptr ||
           dynamic_cast<const GBSAOBCForce *>(&force) != nullptr;
}

std::vector<const Force *> forcesInside(const Force &force) {
    std::vector<const Force *> inner;
    if (const auto *holder = dynamic_cast<const CustomCVForce *>(&force))
        for (int i = 0; i < holder->getNumCollectiveVariables(); i++)
            inner.push_back(&holder->getCollectiveVariable(i));
    if (const auto *holder = dynamic_cast<const ATMForce *>(&force))
        for (int i = 0; i < holder->getNumForces(); i++)
            inner.push_back(&holder->getForce(i));
    return inner;
}

int countContextsInside(const Force &force) {
    int count = 1;
    for (const Force *inner : forcesInside(force))
        count += countContextsInside(*inner);
    if (dynamic_cast<const ATMForce *>(&force) != nullptr)
        return 2 * count; // one for each end state
    return dynamic_cast<const CustomCVForce *>(&force) != nullptr ? count : 0;
}

std::vector<const Integrator *> membersOf(const Integrator &integrator) {
    const auto *compound = dynamic_cast<const CompoundIntegrator *>(&integrator);
    if (compound == nullptr)
        return {&integrator};
    std::vector<const Integrator *> members;
    for (int i = 0; i < compound->getNumIntegrators(); i++)
        for (const Integrator *member : membersOf(compound->getIntegrator(i)))
            members.push_back(member);
    return members;
}

bool mayReadList(const Integrator &integrator) {
    const std::vector<const Integrator *> members = membersOf(integrator);
    return std::any_of(members.begin(), members.end(),
                       [](const Integrator *member) { return factsOf(*member).readsList; });
}

bool addsOnlyFixedPointForces(const ContextImpl &context) {
    return !anyForce(context, &ClassFacts::addsFloatForces);
}

bool forcesAllowFusedSteps(const ContextImpl &context) {
    return addsOnlyFixedPointForces(context) && !anyForce(context, &ClassFacts::actsBetweenSteps);
}

} // namespace clusterpair
