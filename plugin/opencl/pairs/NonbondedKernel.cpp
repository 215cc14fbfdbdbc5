#include "NonbondedKernel.h"

#include "Derivatives.h"
#include "Errors.h"
#include "Globals.h"
#include "HostBuffers.h"
#include "HostList.h"
#include "Simulation.h"

#include <algorithm>
#include <utility>

using namespace OpenMM;

namespace clusterpair {
namespace {

// A user's grid is rounded only as OpenMM rounds it. Sizes out of range are left for the engine to refuse.
void roundMesh(OpenCLContext &device, bool isExplicit, cp_mesh &mesh) {
    for (int &size : mesh.size) {
        if (size < 1 || size > CP_MAX_GRID_SIZE)
            continue;
        size = device.findLegalFFTDimension(size);
        if (!isExplicit)
            size = cp_fast_grid_size(size);
    }
}

cp_mesh cheaperMesh(const System &system, const NonbondedForce &force, const cp_mesh &plain) {
    Vec3 a, b, c;
    system.getDefaultPeriodicBoxVectors(a, b, c);
    const double box[3][3] = {{a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]}};
    return cp_cheaper_mesh(plain, force.getEwaldErrorTolerance(), box, force.getNumParticles());
}

void copyMesh(const cp_mesh &mesh, double &alpha, int &nx, int &ny, int &nz) {
    alpha = mesh.alpha;
    nx = mesh.size[0];
    ny = mesh.size[1];
    nz = mesh.size[2];
}

template <class Value> std::vector<int> keysOf(const std::map<int, Value> &values) {
    std::vector<int> keys;
    keys.reserve(values.size());
    for (const auto &entry : values)
        keys.push_back(entry.first);
    return keys;
}

} // namespace

NonbondedKernel::NonbondedKernel(ContextImpl &context)
    : CalcNonbondedForceKernel(Name(), context.getPlatform()), PairForce(context) {}

void NonbondedKernel::initialize(const System &system, const NonbondedForce &force) {
    auto model = std::make_unique<Model>(system, force);
    if (model->method >= CP_PME)
        roundMesh(firstDeviceOf(context), isMeshExplicit(force, false), model->coulomb_mesh);
    if (model->method == CP_LJPME)
        roundMesh(firstDeviceOf(context), isMeshExplicit(force, true), model->dispersion_mesh);
    hasDirectSpace = force.getIncludeDirectSpace();
    callEngine(cp_model_drop_unused, model.get(), hasDirectSpace);
    callEngine(cp_model_check, model.get());
    plainMesh = model->coulomb_mesh;
    if (model->method >= CP_PME && !isMeshExplicit(force, false))
        model->coulomb_mesh = cheaperMesh(system, force, plainMesh);
    declareCutoff(context, force);
    parameters.setModel(std::move(model));
    molecules.readOffsets();
    for (const int index : derivativesOf(force))
        offsetDerivatives.push_back(force.getGlobalParameterName(index));
    const int direct = force.getForceGroup(), reciprocal = force.getReciprocalSpaceForceGroup();
    join(hasDirectSpace ? 1U << direct : 0, 1U << (reciprocal < 0 ? direct : reciprocal), molecules);
    claimHostCharges();
}

// OpenMM's kernel keeps the charges in the positions' fourth component, if no other force has taken it, which
// each device records for itself. The engine never reads them there, but a Context without it that loads our
// checkpoint does. Offsets do not matter: with any, OpenMM's kernel writes the charges in every evaluation.
void NonbondedKernel::claimHostCharges() {
    const Model &model = parameters.getModel();
    const auto isCharged = [](const auto &each) { return each.charge != 0; };
    if (std::any_of(model.particles, model.particles + model.particle_count, isCharged) ||
        std::any_of(model.particle_offsets, model.particle_offsets + model.particle_offset_count, isCharged))
        for (OpenCLContext *device : openCLDataOf(context).contexts)
            ownsHostCharges = device->requestPosqCharges();
}

void NonbondedKernel::prepareCheckpoint() {
    if (!ownsHostCharges)
        return;
    std::vector<double> charges(parameters.getModel().particle_count);
    for (size_t atom = 0; atom < charges.size(); atom++)
        charges[atom] = parameters.getParticle(static_cast<int>(atom)).charge;
    firstDeviceOf(context).setCharges(charges);
}

double NonbondedKernel::execute(ContextImpl &, bool includeForces, bool includeEnergy, bool includeDirect,
                                bool includeReciprocal) {
    return includeDirect || includeReciprocal ? simulation.beginForces(includeForces, includeEnergy) : 0;
}

void NonbondedKernel::amend(Amendment amendment) {
    const std::vector<int> particles = keysOf(amendment.particles), exceptions = keysOf(amendment.exceptions);
    const cp_changes changes = {static_cast<int>(particles.size()), static_cast<int>(exceptions.size()),
                                particles.data(), exceptions.data()};
    parameters.exchange(amendment);
    try {
        simulation.pairForces.update(*this, getModel(), &changes);
    } catch (...) {
        parameters.exchange(amendment);
        throw;
    }
}

void NonbondedKernel::moveParameters(const std::vector<int> &moves) {
    amend(parameters.planMoves(moves));
}

void NonbondedKernel::replaceModel(const NonbondedForce &force) {
    auto updated = std::make_unique<Model>(force);
    updated->keepSettingsOf(parameters.getModel());
    callEngine(cp_model_drop_unused, updated.get(), hasDirectSpace);
    std::vector<const double *> sources = findGlobals(context, updated->getGlobalNames());
    simulation.pairForces.update(*this, {updated.get(), nullptr}, nullptr);
    parameters.setModel(std::move(updated));
    globalSources = std::move(sources);
    molecules.readOffsets();
    stopFollowingAtoms();
}

void NonbondedKernel::copyParametersToContext(ContextImpl &, const NonbondedForce &force, int firstParticle,
                                              int lastParticle, int firstException, int lastException) {
    parameters.indexExceptions();
    startFollowingAtoms();
    std::optional<Amendment> amendment =
        parameters.compareWith(force, {firstParticle, lastParticle}, {firstException, lastException});
    if (!amendment)
        return replaceModel(force);
    try {
        amend(std::move(*amendment));
    } catch (const OpenMMException &) {
        replaceModel(force); // which drops an unused NaN, and whose refusal has the System's numbers
    }
}

void NonbondedKernel::getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    if (parameters.getModel().method < CP_PME)
        throw OpenMMException("getPMEParametersInContext: This Context is not using PME");
    copyMesh(plainMesh, alpha, nx, ny, nz);
}

void NonbondedKernel::getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    if (parameters.getModel().method != CP_LJPME)
        throw OpenMMException("getLJPMEParametersInContext: This Context is not using LJPME");
    copyMesh(parameters.getModel().dispersion_mesh, alpha, nx, ny, nz);
}

} // namespace clusterpair
