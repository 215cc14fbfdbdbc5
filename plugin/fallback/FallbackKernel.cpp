#include "FallbackKernel.h"

#include "Abandon.h"
#include "Errors.h"
#include "Ghosts.h"
#include "Offsets.h"
#include "ProtectedMembers.h"

#include "openmm/internal/ContextImpl.h"
#include "openmm/internal/CustomCVForceImpl.h"
#include "openmm/internal/NonbondedForceImpl.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

// The stand-ins belong to no System, so they may have groups of their own.
constexpr int directGroup = 0, reciprocalGroup = 1;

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

    forEachOption([&](const auto &option) { option.set(*optionsOf(to), option.get(*optionsOf(from))); });
}

// OpenMM's forces cannot follow every offset, so the particles get their sums. They refuse a negative sigma,
// which keeps its offsets. The dispersion correction, which ignores the parameters' current values, is left
// out.
ClusterPairForce withOffsetsApplied(ClusterPairForce force, const std::vector<double> &globals) {
    const Model model(force);
    const std::vector<cp_particle> particles = particlesAt(model, globals);
    for (int i = 0; i < model.particle_offset_count; i++) {
        const cp_offset &offset = model.particle_offsets[i];
        const cp_particle &sum = particles[offset.target];
        const bool negative = sum.sigma < 0;
        force.setParticleParameterOffset(i, model.getGlobalNames()[offset.global], offset.target, 0,
                                         negative ? offset.sigma : 0, 0);
        force.setParticleParameters(offset.target, sum.charge,
                                    negative ? model.particles[offset.target].sigma : sum.sigma, sum.epsilon);
    }
    force.setUseDispersionCorrection(false);
    return force;
}

} // namespace

struct FallbackKernel::StandIns {
    StandIns(ContextImpl &context, const ClusterPairForce &applied, std::vector<double> globals)
        : globals(std::move(globals)), forces(context.getSystem(), applied), ghosts(applied) {
        for (const Force *part : forces.list()) {
            impls.emplace_back(createImplOf(*part));
            try {
                impls.back()->initialize(context);
            } catch (...) {
                abandon(std::move(impls.back()));
                throw;
            }
        }
    }

    NonbondedForceImpl &nonbonded() const { return dynamic_cast<NonbondedForceImpl &>(*impls.front()); }
    CustomCVForceImpl *dispersionMesh() const {
        return dynamic_cast<CustomCVForceImpl *>(impls.back().get());
    }

    std::vector<double> globals;
    EquivalentForces forces;
    Ghosts ghosts;
    std::vector<std::unique_ptr<ForceImpl>> impls; // these read `forces`
};

FallbackKernel::FallbackKernel(ContextImpl &context)
    : CalcNonbondedForceKernel(Name(), context.getPlatform()), context(context) {}

FallbackKernel::~FallbackKernel() = default;

void FallbackKernel::initialize(const System &system, const NonbondedForce &owner) {
    if (owner.getNumParticles() != system.getNumParticles())
        fail("the force must have exactly as many particles as the System it belongs to");
    ClusterPairForce first(owner);
    first.setForceGroup(directGroup);
    first.setReciprocalSpaceForceGroup(reciprocalGroup);
    pinMeshes(system, first);
    adopt(first);
}

void FallbackKernel::copyParametersToContext(ContextImpl &, const NonbondedForce &owner, int, int, int, int) {
    checkSameShape(Model(force), Model(owner));
    ClusterPairForce updated(owner);
    copySettings(force, updated);
    adopt(updated);
}

// New values can change an expression, as a first r^-4 term does, so the stand-ins are made anew.
void FallbackKernel::adopt(const ClusterPairForce &updated) {
    const Model model(context.getSystem(), updated);
    callEngine(cp_model_check, &model);
    double correction = 0;
    callEngine(cp_model_dispersion_correction, &model, &correction);
    // A new Context learns of its parameters only after this.
    std::map<std::string, double> values = NonbondedForceImpl(updated).getDefaultParameters();
    for (const auto &[name, value] : context.getParameters())
        values[name] = value;
    const std::vector<double> globals = readGlobals(updated, values);
    standIns = std::make_unique<StandIns>(context, withOffsetsApplied(updated, globals), globals);
    force = updated;
    correctionTimesVolume = correction;
}

double FallbackKernel::execute(ContextImpl &, bool includeForces, bool includeEnergy, bool includeDirect,
                               bool includeReciprocal) {
    if (const auto globals = readGlobals(force, context.getParameters()); globals != standIns->globals)
        standIns = std::make_unique<StandIns>(context, withOffsetsApplied(force, globals), globals);
    const int groups =
        (includeDirect ? 1 << directGroup : 0) | (includeReciprocal ? 1 << reciprocalGroup : 0);
    if (const auto energy = standIns->ghosts.evaluateApart(context, force, groups))
        return *energy;
    double energy = 0;
    for (const auto &impl : standIns->impls)
        energy += impl->calcForcesAndEnergy(context, includeForces, includeEnergy, groups);
    Vec3 a, b, c;
    context.getPeriodicBoxVectors(a, b, c);
    return energy + (includeDirect ? correctionTimesVolume / (a[0] * b[1] * c[2]) : 0);
}

void FallbackKernel::getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    standIns->nonbonded().getPMEParameters(alpha, nx, ny, nz);
}

void FallbackKernel::getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    if (CustomCVForceImpl *sum = standIns->dispersionMesh()) {
        const Context &inner = sum->getInnerContext();
        const auto &mesh = dynamic_cast<const NonbondedForce &>(inner.getSystem().getForce(0));
        mesh.getLJPMEParametersInContext(inner, alpha, nx, ny, nz);
    } else {
        standIns->nonbonded().getLJPMEParameters(alpha, nx, ny, nz);
    }
}

} // namespace clusterpair
