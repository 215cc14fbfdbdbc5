// OpenMM's kernel interfaces for CustomNonbondedForce, CustomGBForce and GBSAOBCForce, served by the
// Context's simulation.
#include "CustomModel.h"
#include "Directory.h"
#include "Environment.h"
#include "HostBuffers.h"
#include "HostList.h"
#include "Kernels.h"
#include "Obc.h"
#include "Simulation.h"

#include "openmm/kernels.h"

#include <optional>

using namespace OpenMM;

namespace clusterpair {
namespace {

// New values by place.
using ParticleValues = std::map<int, std::vector<double>>;

// Particles get the same number if they are in the same sets.
std::vector<int> numberMemberships(const cp_custom_model &model) {
    std::vector<int> numbers(model.particle_count);
    int next = 1;
    const auto split = [&](const int *atoms, int count) {
        std::map<int, int> renumbered;
        for (int i = 0; i < count; i++) {
            const auto [entry, isNew] = renumbered.try_emplace(numbers[atoms[i]], next);
            next += isNew;
            numbers[atoms[i]] = entry->second;
        }
    };
    for (int i = 0; i < model.group_count; i++) {
        split(model.groups[i].first, model.groups[i].first_count);
        split(model.groups[i].second, model.groups[i].second_count);
    }
    return numbers;
}

// Returns the names of all the Context's derivatives. Some forces declare theirs on the first device alone,
// but every device's buffer needs room for them.
template <class Kind> std::vector<std::string> declareDerivatives(ContextImpl &context, const Kind &force) {
    for (int i = 0; i < force.getNumEnergyParameterDerivatives(); i++)
        firstDeviceOf(context).addEnergyParameterDerivative(force.getEnergyParameterDerivativeName(i));
    std::vector<std::string> names = firstDeviceOf(context).getEnergyParamDerivNames();
    for (OpenCLContext *device : openCLDataOf(context).contexts)
        for (const std::string &name : names)
            device->addEnergyParameterDerivative(name);
    return names;
}

// `Kind` is the class in whose terms the force is stated.
template <class Interface, class Kind>
class CustomPairKernel : public Interface, public PairForce, ComputeForceInfo {
public:
    explicit CustomPairKernel(ContextImpl &context)
        : Interface(Interface::Name(), context.getPlatform()), PairForce(context) {}

    double execute(ContextImpl &, bool includeForces, bool includeEnergy) override {
        return simulation.beginForces(includeForces, includeEnergy);
    }

    cp_force getModel() const override { return {nullptr, view}; }

protected:
    void start(const Force &owner, const Kind &force) {
        auto created = std::make_unique<Model>(force, declareDerivatives(context, force));
        declareCustomCutoff(context, owner);
        setModel(std::move(created));
        memberships = numberMemberships(*view);
        join(1U << owner.getForceGroup(), 0, *this);
        listing.emplace(*this, context, owner, true, "");
    }

    void update(const Kind &force, int firstParticle, int lastParticle) {
        model->checkCounts(force);
        startFollowingAtoms();
        ParticleValues changes;
        std::vector<double> values = model->readParticles(force, firstParticle, lastParticle + 1);
        model->dropUnused(force, firstParticle, values);
        const double *own = values.data();
        for (int atom = firstParticle; atom <= lastParticle; atom++, own += view->parameter_count)
            if (!model->hasParameters(placement.of(atom), own))
                changes[placement.of(atom)].assign(own, own + view->parameter_count);
        if (!model->hasFunctionsOf(force))
            updateFunctions(force);
        amend(changes);
    }

private:
    using Model = CustomModel<Kind>;

    void setModel(std::unique_ptr<Model> accepted) {
        model = std::move(accepted);
        view = &model->view();
    }

    void updateFunctions(const Kind &force) {
        auto updated = std::make_unique<Model>(*model);
        updated->readFunctions(force);
        if (cp_expressions_differ_only_in_values(&updated->view().expression, &view->expression))
            simulation.pairForces.update(*this, {nullptr, &updated->view()}, nullptr);
        else
            simulation.pairForces.replace(*this, {nullptr, &updated->view()});
        setModel(std::move(updated));
    }

    void amend(const ParticleValues &values) {
        std::vector<int> places;
        for (const auto &[place, own] : values) {
            places.push_back(place);
            model->setParameters(place, own.data());
        }
        const cp_changes changes = {static_cast<int>(places.size()), 0, places.data(), nullptr};
        simulation.pairForces.update(*this, getModel(), &changes);
    }

    void moveParameters(const std::vector<int> &moves) override {
        ParticleValues changes;
        for (int place = 0; place < view->particle_count; place++)
            if (const double *own = model->parametersAt(place); !model->hasParameters(moves[place], own))
                changes[moves[place]].assign(own, own + view->parameter_count);
        amend(changes);
    }

    const std::vector<std::string> &getGlobalNames() const override { return model->getGlobalNames(); }

    bool areParticlesIdentical(int first, int second) override {
        return memberships[first] == memberships[second] &&
               model->hasParameters(placement.of(first), model->parametersAt(placement.of(second)));
    }
    int getNumParticleGroups() override { return view->exclusion_count; }
    void getParticlesInGroup(int index, std::vector<int> &particles) override {
        particles = {view->exclusions[index][0], view->exclusions[index][1]};
    }
    bool areGroupsIdentical(int, int) override { return true; }

    std::unique_ptr<Model> model;
    const cp_custom_model *view = nullptr;
    std::vector<int> memberships;
    std::optional<Listing> listing;
};

struct CustomNonbondedKernel final : CustomPairKernel<CalcCustomNonbondedForceKernel, CustomNonbondedForce> {
    using CustomPairKernel::CustomPairKernel;

    void initialize(const System &, const CustomNonbondedForce &force) override { start(force, force); }
    void copyParametersToContext(ContextImpl &, const CustomNonbondedForce &force, int firstParticle,
                                 int lastParticle) override {
        update(force, firstParticle, lastParticle);
    }
};

struct BornKernel final : CustomPairKernel<CalcCustomGBForceKernel, CustomGBForce> {
    using CustomPairKernel::CustomPairKernel;

    void initialize(const System &, const CustomGBForce &force) override { start(force, force); }
    void copyParametersToContext(ContextImpl &, const CustomGBForce &force) override {
        update(force, 0, force.getNumParticles() - 1);
    }
};

struct ObcKernel final : CustomPairKernel<CalcGBSAOBCForceKernel, CustomGBForce> {
    using CustomPairKernel::CustomPairKernel;

    void initialize(const System &, const GBSAOBCForce &force) override {
        start(force, *asCustomForce(force));
    }
    void copyParametersToContext(ContextImpl &, const GBSAOBCForce &force) override {
        update(*asCustomForce(force), 0, force.getNumParticles() - 1);
    }
};

template <class Kernel> KernelImpl *replace(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    return usesEngine(context) ? new Kernel(context) : owned.release();
}

} // namespace

KernelImpl *wrapCustomNonbonded(KernelImpl *stock, ContextImpl &context) {
    return replace<CustomNonbondedKernel>(stock, context);
}

KernelImpl *wrapCustomGB(KernelImpl *stock, ContextImpl &context) {
    return replace<BornKernel>(stock, context);
}

KernelImpl *wrapObc(KernelImpl *stock, ContextImpl &context) {
    return replace<ObcKernel>(stock, context);
}

} // namespace clusterpair
