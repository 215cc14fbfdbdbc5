#include "PlainKernel.h"

#include "Errors.h"
#include "Model.h"

#include "openmm/internal/ContextImpl.h"
#include "openmm/internal/CustomCVForceImpl.h"
#include "openmm/internal/NonbondedForceImpl.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

// The stand-ins belong to no System, so they may have groups of their own.
constexpr int directGroup = 0, reciprocalGroup = 1;

struct ForceAccess : Force {
    static ForceImpl *createImplOf(const Force &force) { return (force.*&ForceAccess::createImpl)(); }
};

// Fixes the meshes, which would otherwise follow the System's default box at each update.
void pinMeshes(const System &system, ClusterPairForce &force) {
    const Model model(system, force);
    const cp_mesh &coulomb = model.coulomb_mesh, &dispersion = model.dispersion_mesh;
    if (model.method >= CP_PME)
        force.setPMEParameters(coulomb.alpha, coulomb.size[0], coulomb.size[1], coulomb.size[2]);
    if (model.method == CP_LJPME)
        force.setLJPMEParameters(dispersion.alpha, dispersion.size[0], dispersion.size[1],
                                 dispersion.size[2]);
}

void checkCount(const char *what, int before, int after) {
    if (before != after)
        fail("the number of ", what, " has changed from ", before, " to ", after);
}

void checkSameShape(const Model &before, const Model &after) {
    checkCount("particles", before.particle_count, after.particle_count);
    checkCount("exceptions", before.exception_count, after.exception_count);
    checkCount("types", before.type_count, after.type_count);
    if (before.getGlobalNames() != after.getGlobalNames())
        fail("the global parameters have changed; reinitialize the Context");
    for (int i = 0; i < before.exception_count; i++) {
        const cp_exception &a = before.exceptions[i], &b = after.exceptions[i];
        if (std::minmax(a.first, a.second) != std::minmax(b.first, b.second))
            fail("the particles of exception ", i, " have changed");
    }
}

void copySettings(const ClusterPairForce &from, ClusterPairForce &to) {
    to.setForceGroup(from.getForceGroup());
    to.setReciprocalSpaceForceGroup(from.getReciprocalSpaceForceGroup());
    to.setIncludeDirectSpace(from.getIncludeDirectSpace());
    to.setNonbondedMethod(from.getNonbondedMethod());
    to.setCutoffDistance(from.getCutoffDistance());
    to.setUseSwitchingFunction(from.getUseSwitchingFunction());
    to.setSwitchingDistance(from.getSwitchingDistance());
    to.setReactionFieldDielectric(from.getReactionFieldDielectric());
    to.setUseDispersionCorrection(from.getUseDispersionCorrection());
    to.setExceptionsUsePeriodicBoundaryConditions(from.getExceptionsUsePeriodicBoundaryConditions());
    to.setEwaldErrorTolerance(from.getEwaldErrorTolerance());
    cp_mesh mesh{};
    from.getPMEParameters(mesh.alpha, mesh.size[0], mesh.size[1], mesh.size[2]);
    to.setPMEParameters(mesh.alpha, mesh.size[0], mesh.size[1], mesh.size[2]);
    from.getLJPMEParameters(mesh.alpha, mesh.size[0], mesh.size[1], mesh.size[2]);
    to.setLJPMEParameters(mesh.alpha, mesh.size[0], mesh.size[1], mesh.size[2]);

    to.setCutoffElectrostatics(from.getCutoffElectrostatics());
    to.setExclusionsUseReactionField(from.getExclusionsUseReactionField());
    to.setEwaldEvaluation(from.getEwaldEvaluation());
    to.setCoulombModifier(from.getCoulombModifier());
    to.setCombinationRule(from.getCombinationRule());
    to.setLJModifier(from.getLJModifier());
    to.setLJCutoffDistance(from.getLJCutoffDistance());
    to.setLJPMEGridRule(from.getLJPMEGridRule());
}

// The value of each particle offset's parameter.
std::vector<double> offsetWeights(const ClusterPairForce &force,
                                  const std::map<std::string, double> &values) {
    std::vector<double> weights(force.getNumParticleParameterOffsets());
    std::string name;
    cp_offset offset{};
    for (int i = 0; i < force.getNumParticleParameterOffsets(); i++) {
        force.getParticleParameterOffset(i, name, offset.target, offset.charge, offset.sigma, offset.epsilon);
        weights[i] = values.at(name);
    }
    return weights;
}

// OpenMM's forces cannot follow every offset, so the particles get their sums. The dispersion correction,
// which ignores the parameters' current values, is left out.
ClusterPairForce withOffsetsApplied(ClusterPairForce force, const std::vector<double> &weights) {
    std::string name;
    cp_offset offset{};
    cp_particle base{};
    for (int i = 0; i < force.getNumParticleParameterOffsets(); i++) {
        force.getParticleParameterOffset(i, name, offset.target, offset.charge, offset.sigma, offset.epsilon);
        force.setParticleParameterOffset(i, name, offset.target, 0, 0, 0);
        force.getParticleParameters(offset.target, base.charge, base.sigma, base.epsilon);
        force.setParticleParameters(offset.target, base.charge + weights[i] * offset.charge,
                                    base.sigma + weights[i] * offset.sigma,
                                    base.epsilon + weights[i] * offset.epsilon);
    }
    force.setUseDispersionCorrection(false);
    return force;
}

} // namespace

struct PlainKernel::StandIns {
    StandIns(ContextImpl &context, const ClusterPairForce &force, const std::vector<double> &weights)
        : weights(weights), forces(context.getSystem(), withOffsetsApplied(force, weights)) {
        for (const Force *part : forces.list()) {
            impls.emplace_back(ForceAccess::createImplOf(*part));
            impls.back()->initialize(context);
        }
    }

    NonbondedForceImpl &nonbonded() const { return dynamic_cast<NonbondedForceImpl &>(*impls.front()); }
    CustomCVForceImpl *dispersionMesh() const {
        return dynamic_cast<CustomCVForceImpl *>(impls.back().get());
    }

    std::vector<double> weights;
    PlainForces forces;
    std::vector<std::unique_ptr<ForceImpl>> impls; // these read `forces`
};

PlainKernel::PlainKernel(ContextImpl &context)
    : CalcNonbondedForceKernel(Name(), context.getPlatform()), context(context) {}

PlainKernel::~PlainKernel() = default;

void PlainKernel::initialize(const System &system, const NonbondedForce &owner) {
    ClusterPairForce first(owner);
    first.setForceGroup(directGroup);
    first.setReciprocalSpaceForceGroup(reciprocalGroup);
    pinMeshes(system, first);
    adopt(first);
}

void PlainKernel::copyParametersToContext(ContextImpl &, const NonbondedForce &owner, int, int, int, int) {
    checkSameShape(Model(force), Model(owner));
    ClusterPairForce updated(owner);
    copySettings(force, updated);
    adopt(updated);
}

// New values can change an expression, as a first r^-4 term does, so the stand-ins are made anew.
void PlainKernel::adopt(const ClusterPairForce &updated) {
    const Model model(context.getSystem(), updated);
    callEngine(cp_model_check, &model);
    double correction = 0;
    callEngine(cp_model_dispersion_correction, &model, &correction);
    // A new Context learns of its parameters only after this.
    std::map<std::string, double> values = NonbondedForceImpl(updated).getDefaultParameters();
    for (const auto &[name, value] : context.getParameters())
        values[name] = value;
    standIns = std::make_unique<StandIns>(context, updated, offsetWeights(updated, values));
    force = updated;
    correctionTimesVolume = correction;
}

double PlainKernel::execute(ContextImpl &, bool includeForces, bool includeEnergy, bool includeDirect,
                            bool includeReciprocal) {
    if (const auto weights = offsetWeights(force, context.getParameters()); weights != standIns->weights)
        standIns = std::make_unique<StandIns>(context, force, weights);
    const int groups =
        (includeDirect ? 1 << directGroup : 0) | (includeReciprocal ? 1 << reciprocalGroup : 0);
    double energy = 0;
    for (const auto &impl : standIns->impls)
        energy += impl->calcForcesAndEnergy(context, includeForces, includeEnergy, groups);
    Vec3 a, b, c;
    context.getPeriodicBoxVectors(a, b, c);
    return energy + (includeDirect ? correctionTimesVolume / (a[0] * b[1] * c[2]) : 0);
}

void PlainKernel::getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    standIns->nonbonded().getPMEParameters(alpha, nx, ny, nz);
}

void PlainKernel::getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    if (CustomCVForceImpl *sum = standIns->dispersionMesh()) {
        const Context &inner = sum->getInnerContext();
        const auto &mesh = dynamic_cast<const NonbondedForce &>(inner.getSystem().getForce(0));
        mesh.getLJPMEParametersInContext(inner, alpha, nx, ny, nz);
    } else {
        standIns->nonbonded().getLJPMEParameters(alpha, nx, ny, nz);
    }
}

} // namespace clusterpair
