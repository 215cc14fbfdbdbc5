// CustomCVForce, CustomCentroidBondForce and RMSDForce as the collective forces of a Context's simulation.
#include "Directory.h"
#include "Kernels.h"
#include "OpenMMClasses.h"
#include "StockKernels.h"
#include "Variable.h"
#include "bonded/BondedSet.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

struct Collective {
    void add(Simulation &simulation, int group) {
        std::vector<cp_variable> views(variables.size());
        std::transform(variables.begin(), variables.end(), views.begin(),
                       [](const auto &variable) { return variable->view(); });
        const cp_collective model = {group, static_cast<int>(views.size()), views.data(),
                                     function ? function->getNumber() : CP_NO_SET};
        simulation.call(cp_simulation_add_collective, &model, &number);
        simulation.hasBondedTerms = true;
        simulation.collectives.emplace_back([this] { refresh(); });
    }

    // The simulation launches all its collective forces together, when the evaluation ends.
    void refresh() {
        isAheadOfInner = true;
        for (size_t i = 0; i < variables.size(); i++)
            variables[i]->refresh(number, static_cast<int>(i));
        if (function)
            function->refreshGlobals();
    }

    std::vector<std::unique_ptr<Variable>> variables;
    std::unique_ptr<BondedSet> function; // null if the energy is the only variable
    int number = -1;
    bool isAheadOfInner = false; // of a CustomCVForce's inner Context, which lacks the present state
};

template <class Interface, class Class> class LoneVariableKernel final : public Interface {
public:
    explicit LoneVariableKernel(ContextImpl &context)
        : Interface(Interface::Name(), context.getPlatform()), simulation(Simulation::of(context)) {}

    void initialize(const System &, const Class &force) override {
        collective.variables.push_back(Variable::create(simulation, force, true));
        collective.add(simulation, force.getForceGroup());
        listing.emplace(*this, simulation.context, force, true, "");
    }

    double execute(ContextImpl &, bool, bool) override {
        collective.refresh();
        return 0;
    }

    void copyParametersToContext(ContextImpl &, const Class &force) override {
        collective.variables[0]->update(force);
        simulation.holder.noteUpdate(force);
    }

private:
    Simulation &simulation;
    Collective collective;
    std::optional<Listing> listing;
};

// Empty if all can be variables. The engine's own kernels tell of updates in the inner Context.
std::string whyVariablesAreOpenMMs(const CustomCVForce &force, const ContextImpl &inner) {
    const std::vector<const Listing *> listings = Listing::findAll(inner);
    for (int i = 0; i < force.getNumCollectiveVariables(); i++) {
        const Force &variable = inner.getSystem().getForce(i);
        const auto isOurs = [&](const Listing *listing) {
            return listing->force == &variable && listing->onEngine;
        };
        if (!Variable::canBe(variable) || std::none_of(listings.begin(), listings.end(), isOurs))
            return "the engine takes a CustomCVForce of bonded forces, centroids and RMSDs, but '" +
                   force.getCollectiveVariableName(i) + "' is a " + className(variable);
    }
    return "";
}

// On the engine, the inner Context takes no part in an evaluation. It still serves the user, and gives the
// variables' values, so OpenMM's kernel stays to copy the state there.
class CVKernel final : public CalcCustomCVForceKernel {
public:
    CVKernel(ContextImpl &context, std::unique_ptr<KernelImpl> given)
        : CalcCustomCVForceKernel(Name(), context.getPlatform()), owned(std::move(given)),
          stock(dynamic_cast<CalcCustomCVForceKernel &>(*owned)), simulation(Simulation::of(context)) {}

    void initialize(const System &system, const CustomCVForce &force, ContextImpl &inner) override {
        stock.initialize(system, force, inner);
        std::string reason = whyVariablesAreOpenMMs(force, inner);
        if (reason.empty())
            reason = readFunction(force);
        if (reason.empty())
            takeOver(force, inner);
        listing.emplace(*this, simulation.context, force, reason.empty(), reason);
    }

    double execute(ContextImpl &context, ContextImpl &inner, bool wantsForces, bool wantsEnergy) override {
        if (!collective.function)
            return stock.execute(context, inner, wantsForces, wantsEnergy);
        collective.refresh();
        return 0;
    }

    void copyState(ContextImpl &context, ContextImpl &inner) override {
        simulation.get();
        collective.isAheadOfInner = false;
        stock.copyState(context, inner);
    }

    void copyParametersToContext(ContextImpl &context, const CustomCVForce &force) override {
        collective.function ? collective.function->update(force)
                            : stock.copyParametersToContext(context, force);
    }

private:
    // Returns why it cannot. OpenMM accepts more here than in other forces, such as a name that means
    // nothing.
    std::string readFunction(const CustomCVForce &force) {
        try {
            collective.function = std::make_unique<BondedSet>(simulation, force, SetUse{false, false, true});
            return "";
        } catch (const OpenMMException &refusal) {
            return std::string("the engine refuses its expression: ") + refusal.what();
        }
    }

    void takeOver(const CustomCVForce &force, ContextImpl &inner) {
        const System &innerSystem = inner.getSystem();
        // OpenMM passes on the variables' derivatives only if the force has asked for one of its own.
        const bool passesDerivatives = force.getNumEnergyParameterDerivatives() > 0;
        for (int i = 0; i < force.getNumCollectiveVariables(); i++)
            collective.variables.push_back(
                Variable::create(simulation, innerSystem.getForce(i), passesDerivatives));
        collective.add(simulation, force.getForceGroup());
        Simulation::Holder &holder = Simulation::of(inner).holder;
        holder.noteUpdate = [this, &inner](const Force &updated) {
            for (size_t i = 0; i < collective.variables.size(); i++)
                if (&inner.getForceImpls()[i]->getOwner() == &updated)
                    collective.variables[i]->update(updated);
            simulation.context.systemChanged(); // OpenMM tells only the inner Context's integrator
        };
        holder.shareState = [this, &inner] {
            if (collective.isAheadOfInner)
                copyState(simulation.context, inner);
        };
    }

    // It cannot be a base class, since its size depends on whether OpenMM was built with a JIT compiler.
    std::unique_ptr<KernelImpl> owned;
    CalcCustomCVForceKernel &stock;
    Simulation &simulation;
    Collective collective; // without a function if the force is OpenMM's
    std::optional<Listing> listing;
};

} // namespace

KernelImpl *wrapCollective(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    if (Simulation::findStepping(context) == nullptr)
        return owned.release();
    if (isExactly<CommonCalcCustomCentroidBondForceKernel>(*stock))
        return new LoneVariableKernel<CalcCustomCentroidBondForceKernel, CustomCentroidBondForce>(context);
    if (isExactly<CommonCalcRMSDForceKernel>(*stock))
        return new LoneVariableKernel<CalcRMSDForceKernel, RMSDForce>(context);
    return isExactly<OpenCLCalcCustomCVForceKernel>(*stock) ? new CVKernel(context, std::move(owned))
                                                            : owned.release();
}

} // namespace clusterpair
