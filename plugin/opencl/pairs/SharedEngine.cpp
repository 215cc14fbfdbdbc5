#include "SharedEngine.h"

#include "DriverCheck.h"
#include "Environment.h"
#include "Errors.h"
#include "HostBuffers.h"
#include "HostList.h"
#include "step/StateKernel.h"

#include "openmm/CustomNonbondedForce.h"
#include "openmm/NonbondedForce.h"

#include <algorithm>
#include <cmath>

using namespace OpenMM;

namespace clusterpair {
namespace {

constexpr int allGroups = -1;

// OpenMM owns the two hooks below. They outlive the engine, but nothing calls them after it is gone.

// Runs after OpenMM has queued its other forces and before it reads the sums.
class Finish : public ComputeContext::ForcePostComputation {
public:
    explicit Finish(SharedEngine &engine) : engine(engine) {}
    double computeForceAndEnergy(bool, bool, int) override { return engine.finishAlone(); }

private:
    SharedEngine &engine;
};

class NoteReordering : public ComputeContext::ReorderListener {
public:
    explicit NoteReordering(SharedEngine &engine) : engine(engine) {}
    void execute() override { engine.noteReordering(); }

private:
    SharedEngine &engine;
};

int geometryOf(int method) {
    return std::min<int>(method, CP_CUTOFF_PERIODIC);
}

int geometryOf(cp_force model) {
    return geometryOf(model.nonbonded != nullptr ? model.nonbonded->method : model.custom->method);
}

size_t countExpected(const ContextImpl &context, int geometry) {
    size_t count = 0;
    for (int i = 0; i < context.getSystem().getNumForces(); i++) {
        const Force &force = context.getSystem().getForce(i);
        if (const auto *nonbonded = dynamic_cast<const NonbondedForce *>(&force))
            count +=
                belongsOnEngine(context, force) && geometryOf(nonbonded->getNonbondedMethod()) == geometry;
        if (const auto *custom = dynamic_cast<const CustomNonbondedForce *>(&force))
            count += belongsOnEngine(context, force) && geometryOf(custom->getNonbondedMethod()) == geometry;
    }
    return count;
}

std::string identify(OpenCLContext &device) {
    return device.getDevice().getInfo<CL_DEVICE_NAME>() + " (driver " +
           device.getDevice().getInfo<CL_DRIVER_VERSION>() + ")";
}

void checkDevices(const std::vector<OpenCLContext *> &devices) {
    for (OpenCLContext *device : devices)
        if (identify(*device) != identify(*devices[0]))
            fail("devices that share a Context must be alike, so that they sort the atoms alike, but one is ",
                 identify(*devices[0]), " and another is ", identify(*device));
    checkDriver(*devices[0]);
}

void accumulate(const cp_result &part, cp_result &total) {
    total.host_energy += part.host_energy;
    total.custom_energy += part.custom_energy;
    for (int i = 0; i < CP_TERM_COUNT; i++)
        total.terms[i] += part.terms[i];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            total.virial[i][j] += part.virial[i][j];
}

// An evaluation may serve a read or a trial, so it must not throw where OpenMM's gives NaN. A blow-up can
// also reach it through a parameter or the box.
template <class Evaluate>
double energyUnlessBlownUp(const ContextImpl &context, const Evaluation &evaluation, Evaluate evaluate) {
    try {
        return evaluate().host_energy;
    } catch (const OpenMMException &) {
        if (!healthOf(context).explainsFailedEvaluation((evaluation.want & CP_WANT_ENERGY) != 0))
            throw;
        return NAN;
    }
}

} // namespace

SharedEngine::SharedEngine(ContextImpl &context) : context(context), host(openCLDataOf(context)) {
    checkDevices(host.contexts);
}

// OpenMM does not destroy the kernels of a Context that it failed to create, so nothing is kept until the
// end.
std::shared_ptr<SharedEngine> SharedEngine::join(ContextImpl &context, PairForce &member) {
    const int geometry = geometryOf(member.getModel());
    std::shared_ptr<SharedEngine> engine;
    for (const PairForce *other : PairForce::findAll(context))
        if (&other->getContext() == &context && geometryOf(other->getModel()) == geometry)
            engine = other->getEngine();
    if (engine == nullptr)
        engine = std::make_shared<SharedEngine>(context);
    std::vector<cp_force> models = engine->getModels();
    models.push_back(member.getModel());
    if (models.size() >= countExpected(context, geometry))
        engine->create(models);
    engine->members.push_back(&member);
    if (engine->members.size() == 1) {
        firstDeviceOf(context).addReorderListener(new NoteReordering(*engine));
        if (engine->host.contexts.size() == 1)
            firstDeviceOf(context).addPostComputation(new Finish(*engine));
    }
    return engine;
}

int SharedEngine::indexOf(const PairForce &member) const {
    return static_cast<int>(std::find(members.begin(), members.end(), &member) - members.begin());
}

std::vector<cp_force> SharedEngine::getModels() const {
    std::vector<cp_force> models;
    models.reserve(members.size() + 1);
    for (const PairForce *member : members)
        models.push_back(member->getModel());
    return models;
}

void SharedEngine::create(const std::vector<cp_force> &models) {
    std::vector<DeviceEngine> created;
    cp_options options = optionsFromEnvironment();
    options.single_queue = host.disablePmeStream;
    options.host_is_busy = anyMayReadList(context);
    options.part_count = static_cast<int>(host.contexts.size());
    for (OpenCLContext *device : host.contexts) {
        created.emplace_back(*device, models, options);
        options.part++;
    }
    parts = std::move(created);
}

// Another plugin's subclass of a force may never ask for its kernel, and so never join.
std::vector<DeviceEngine> &SharedEngine::getParts() {
    if (parts.empty())
        create(getModels());
    return parts;
}

double SharedEngine::execute(const PairForce &caller, bool includeForces, bool includeEnergy) {
    const int groups = context.getLastForceGroups();
    evaluation.selections.clear();
    evaluation.wantsDerivatives = evaluation.isAside = false;
    bool hasDerivatives = false;
    const PairForce *leader = nullptr;
    for (PairForce *member : members) {
        const cp_selection selection = evaluation.selections.emplace_back(member->select(groups));
        if (!selection.direct && !selection.reciprocal)
            continue;
        if (leader == nullptr && member != &caller)
            return 0;
        leader = &caller;
        member->followAtoms();
        evaluation.wantsDerivatives |= member->hasDerivatives();
        hasDerivatives |= member->hasDerivatives() || !member->getOffsetDerivatives().empty();
    }
    if (leader == nullptr)
        return 0;
    recordThatEngineRan();
    // With neither forces nor energy, OpenMM's kernels still give the derivatives.
    evaluation.want = (includeForces || (hasDerivatives && !includeEnergy) ? CP_WANT_FORCES : 0) |
                      (includeEnergy ? CP_WANT_ENERGY : 0);
    return energyUnlessBlownUp(context, evaluation, [this] {
        cp_result total{};
        if (getParts().size() > 1)
            evaluateTogether(total);
        else
            parts[0].begin(evaluation);
        return total;
    });
}

double SharedEngine::finishAlone() {
    return parts.empty() ? 0 : energyUnlessBlownUp(context, evaluation, [this] { return parts[0].finish(); });
}

Evaluation SharedEngine::planAside(const std::vector<PairForce *> &forces, int groups) {
    Evaluation aside{CP_WANT_DETAILS, false, {}, true};
    for (PairForce *member : members) {
        member->followAtoms();
        const bool isWanted = std::find(forces.begin(), forces.end(), member) != forces.end();
        aside.selections.push_back(member->select(isWanted ? groups : 0));
    }
    return aside;
}

void SharedEngine::addDetails(const std::vector<PairForce *> &forces, cp_result &total) {
    evaluation = planAside(forces, allGroups);
    evaluateTogether(total);
}

// The parts divide the pairs by their sorted order, so they must all sort in the same evaluations. One thread
// drives them all for that reason, and the devices still work side by side.
void SharedEngine::evaluateTogether(cp_result &total) {
    try {
        if (getParts().size() > 1)
            host.syncContexts(); // the devices' own threads queue the copies of the positions
        for (DeviceEngine &part : parts)
            part.begin(evaluation);
        for (DeviceEngine &part : parts)
            accumulate(part.finish(), total);
    } catch (...) {
        forgetLists();
        throw;
    }
}

void SharedEngine::update(const PairForce &member, cp_force model, const cp_changes *changes) {
    for (DeviceEngine &part : getParts())
        callEngine(cp_engine_update, part.get(), indexOf(member), model, changes);
}

void SharedEngine::replace(const PairForce &member, cp_force model) {
    std::vector<cp_force> models = getModels();
    models[indexOf(member)] = model;
    create(models);
}

void SharedEngine::forgetLists() {
    for (DeviceEngine &part : parts)
        cp_engine_forget_list(part.get());
}

void SharedEngine::expectJump() {
    for (DeviceEngine &part : parts)
        cp_engine_expect_jump(part.get());
}

void SharedEngine::noteReordering() {
    reorderings++;
    forgetLists();
}

std::vector<cp_description> SharedEngine::describeParts(const PairForce &member) {
    std::vector<cp_description> descriptions(getParts().size());
    for (size_t i = 0; i < parts.size(); i++)
        cp_engine_describe(parts[i].get(), indexOf(member), &descriptions[i]);
    return descriptions;
}

} // namespace clusterpair
