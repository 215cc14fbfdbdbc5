#include "EngineKernel.h"

#include "Environment.h"
#include "Errors.h"
#include "HostList.h"

#include <utility>

using namespace OpenMM;

namespace clusterpair {
namespace {

// OpenMM owns the two hooks below. They outlive the kernel, but nothing calls them after it is gone.

// Runs after OpenMM has queued its other forces and before it reads the sums.
class Finish : public ComputeContext::ForcePostComputation {
public:
    explicit Finish(DeviceEngine &part) : part(part) {}
    double computeForceAndEnergy(bool, bool includeEnergy, int) override {
        const double hostEnergy = part.finish().host_energy;
        return includeEnergy ? hostEnergy : 0;
    }

private:
    DeviceEngine &part;
};

class ForgetLists : public ComputeContext::ReorderListener {
public:
    explicit ForgetLists(EngineKernel &kernel) : kernel(kernel) {}
    void execute() override { kernel.forgetLists(); }

private:
    EngineKernel &kernel;
};

std::string identify(OpenCLContext &device) {
    return device.getDevice().getInfo<CL_DEVICE_NAME>() + " (driver " +
           device.getDevice().getInfo<CL_DRIVER_VERSION>() + ")";
}

void checkDevicesAreAlike(const std::vector<OpenCLContext *> &devices) {
    for (OpenCLContext *device : devices)
        if (identify(*device) != identify(*devices[0]))
            fail("devices that share a Context must be alike, so that they sort the atoms alike, but one is ",
                 identify(*devices[0]), " and another is ", identify(*device));
}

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

void copyMesh(const cp_mesh &mesh, double &alpha, int &nx, int &ny, int &nz) {
    alpha = mesh.alpha;
    nx = mesh.size[0];
    ny = mesh.size[1];
    nz = mesh.size[2];
}

void accumulate(const cp_result &part, cp_result &total) {
    total.host_energy += part.host_energy;
    for (int i = 0; i < CP_TERM_COUNT; i++)
        total.terms[i] += part.terms[i];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            total.virial[i][j] += part.virial[i][j];
}

} // namespace

OpenCLPlatform::PlatformData &openCLDataOf(ContextImpl &context) {
    return *static_cast<OpenCLPlatform::PlatformData *>(context.getPlatformData());
}

EngineKernel::EngineKernel(ContextImpl &context, void (*onFirstEvaluation)())
    : CalcNonbondedForceKernel(Name(), context.getPlatform()), context(context), host(openCLDataOf(context)),
      onFirstEvaluation(onFirstEvaluation) {}

void EngineKernel::initialize(const System &system, const NonbondedForce &force) {
    checkDevicesAreAlike(host.contexts);
    const cl::Platform driver(host.contexts[0]->getDevice().getInfo<CL_DEVICE_PLATFORM>());
    checkDriverSettings(driver.getInfo<CL_PLATFORM_NAME>(),
                        host.contexts[0]->getDevice().getInfo<CL_DRIVER_VERSION>());
    auto created = std::make_shared<Model>(system, force);
    if (created->method >= CP_PME)
        roundMesh(*host.contexts[0], isMeshExplicit(force, false), created->coulomb_mesh);
    if (created->method == CP_LJPME)
        roundMesh(*host.contexts[0], isMeshExplicit(force, true), created->dispersion_mesh);

    // OpenMM does not destroy the kernels of a Context that it failed to create, so keep nothing until the
    // end.
    std::vector<DeviceEngine> engines;
    cp_options options = optionsFromEnvironment();
    options.single_queue = host.disablePmeStream;
    options.part_count = static_cast<int>(host.contexts.size());
    for (OpenCLContext *device : host.contexts) {
        declareCutoff(context, *device, force);
        engines.emplace_back(*device, *created, options);
        options.part++;
    }
    parts = std::move(engines);
    model = std::move(created);
    includeDirectSpace = force.getIncludeDirectSpace();
    globals.resize(model->global_count);
    attachToHost();
}

// Only the first device reorders atoms. The others get a copy of its positions for each evaluation.
void EngineKernel::attachToHost() {
    OpenCLContext &first = *host.contexts[0];
    molecules = new MoleculeInfo(moleculeParameters);
    moleculeParameters.setModel(model);
    first.addForce(molecules);
    hostCharges.claim(first, *model);
    first.addReorderListener(new ForgetLists(*this));
    if (parts.size() == 1)
        first.addPostComputation(new Finish(parts[0]));
}

double EngineKernel::execute(ContextImpl &, bool includeForces, bool includeEnergy, bool includeDirect,
                             bool includeReciprocal) {
    const unsigned want = (includeForces ? CP_WANT_FORCES : 0) | (includeEnergy ? CP_WANT_ENERGY : 0);
    const Evaluation evaluation = {want, includeDirect, includeReciprocal, readGlobals()};
    if (onFirstEvaluation != nullptr && (includeDirect || includeReciprocal))
        std::exchange(onFirstEvaluation, nullptr)();
    hostCharges.flush(*host.contexts[0]);
    if (parts.size() > 1)
        return evaluateTogether(evaluation).host_energy;
    parts[0].begin(evaluation);
    return 0;
}

cp_result EngineKernel::evaluateDetails() {
    // An evaluation of no groups checks that there are positions, and copies them to every device.
    context.calcForcesAndEnergy(false, false, 0);
    return evaluateTogether({CP_WANT_DETAILS, includeDirectSpace, true, readGlobals()});
}

// The parts divide the pairs by their sorted order, so they must all sort in the same evaluations. One thread
// drives them all for that reason, and the devices still work side by side.
cp_result EngineKernel::evaluateTogether(const Evaluation &evaluation) {
    cp_result total{};
    try {
        if (parts.size() > 1)
            host.syncContexts(); // the devices' own threads queue the copies of the positions
        for (DeviceEngine &part : parts)
            part.begin(evaluation);
        for (DeviceEngine &part : parts)
            accumulate(part.finish(), total);
    } catch (...) {
        forgetLists();
        throw;
    }
    return total;
}

void EngineKernel::forgetLists() {
    for (DeviceEngine &part : parts)
        cp_engine_forget_list(part.get());
}

void EngineKernel::copyParametersToContext(ContextImpl &, const NonbondedForce &force, int, int, int, int) {
    auto updated = std::make_shared<Model>(force);
    updated->method = model->method;
    updated->coulomb_mesh = model->coulomb_mesh;
    updated->dispersion_mesh = model->dispersion_mesh;
    std::vector<const double *> sources = findGlobals(*updated);
    for (DeviceEngine &part : parts)
        callEngine(cp_engine_update, part.get(), updated.get());
    model = std::move(updated);
    globalSources = std::move(sources);
    hostCharges.update(*model);

    // The engine holds parameters by slot. That is right as long as OpenMM has swapped only molecules that
    // are still identical; otherwise this call first puts every atom back in its own slot.
    moleculeParameters.setModel(model);
    host.contexts[0]->invalidateMolecules(molecules);
}

void EngineKernel::getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    if (model->method < CP_PME)
        throw OpenMMException("getPMEParametersInContext: This Context is not using PME");
    copyMesh(model->coulomb_mesh, alpha, nx, ny, nz);
}

void EngineKernel::getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    if (model->method != CP_LJPME)
        throw OpenMMException("getLJPMEParametersInContext: This Context is not using LJPME");
    copyMesh(model->dispersion_mesh, alpha, nx, ny, nz);
}

std::vector<cp_description> EngineKernel::describeParts() const {
    std::vector<cp_description> descriptions(parts.size());
    for (size_t i = 0; i < parts.size(); i++)
        cp_engine_describe(parts[i].get(), &descriptions[i]);
    return descriptions;
}

std::vector<const double *> EngineKernel::findGlobals(const Model &named) const {
    std::vector<const double *> sources;
    for (const std::string &name : named.getGlobalNames()) {
        const auto parameter = context.getParameters().find(name);
        if (parameter == context.getParameters().end())
            fail("the global parameter '", name, "' is not in the Context; reinitialize it to add one");
        sources.push_back(&parameter->second);
    }
    return sources;
}

const double *EngineKernel::readGlobals() {
    if (globalSources.size() != globals.size()) // the Context learns of them only after initialize()
        globalSources = findGlobals(*model);
    for (size_t i = 0; i < globals.size(); i++)
        globals[i] = *globalSources[i];
    return globals.data();
}

} // namespace clusterpair
