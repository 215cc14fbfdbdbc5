#include "Promises.h"

#include "Directory.h"
#include "OpenMMClasses.h"
#include "Simulation.h"

#include "openmm/CompoundIntegrator.h"

#include <algorithm>
#include <set>

using namespace OpenMM;

namespace clusterpair {

const Force *findForeignForce(const ContextImpl &context) {
    std::set<const Force *> onEngine, declined;
    for (const Listing *listing : Listing::findAll(context))
        if (&listing->context == &context)
            (listing->onEngine ? onEngine : declined).insert(listing->force);
    for (ForceImpl *impl : context.getForceImpls()) {
        const ClassFacts facts = factsOf(*impl);
        const Force *force = &impl->getOwner();
        if (facts.runner != ClassFacts::Engine || declined.count(force) > 0 ||
            (facts.kind != ClassFacts::NoEnergy && onEngine.count(force) == 0))
            return force;
    }
    return nullptr;
}

namespace {

// A subclass may do anything between the steps.
bool hasEveryStep(const ContextImpl &context, const Integrator &integrator) {
    if (typeid(integrator) == typeid(CompoundIntegrator)) {
        const auto &compound = dynamic_cast<const CompoundIntegrator &>(integrator);
        for (int i = 0; i < compound.getNumIntegrators(); i++)
            if (!hasEveryStep(context, compound.getIntegrator(i)))
                return false;
        return true;
    }
    const std::vector<const Listing *> listings = Listing::findAll(context);
    return factsOf(integrator).runner == ClassFacts::Engine &&
           std::any_of(listings.begin(), listings.end(), [&](const Listing *listing) {
               return listing->integrator == &integrator && listing->onEngine;
           });
}

} // namespace

void Promises::start() {
    ContextImpl &context = simulation.context;
    if (!forcesAllowFusedSteps(context) || !hasEveryStep(context, context.getIntegrator()))
        return;
    cp_simulation_take_whole_steps(simulation.get());
    if (simulation.isNested || !hasEveryForce(context)) // a replay after a halt calls nothing of OpenMM's
        return;
    watch = std::make_unique<StepWatch>(context.getIntegrator(),
                                        [this](int count, const std::function<void()> &step) {
                                            endIfOpen();
                                            const Part call(*this);
                                            simulation.call(cp_simulation_promise_steps, count);
                                            step();
                                            simulation.call(cp_simulation_promise_steps, 0);
                                        });
}

void Promises::endIfOpen() {
    if (depth == 0 && std::exchange(isOpen, false))
        simulation.call(cp_simulation_promise_steps, 0);
}

// Returns whether any has changed. No kernel hears of a setParameter().
bool Promises::takeParameters() {
    const std::map<std::string, double> &present = simulation.context.getParameters();
    bool hasChanged = false;
    parameters.resize(present.size());
    auto kept = parameters.begin();
    for (const auto &[name, value] : present)
        hasChanged |= std::exchange(*kept++, value) != value;
    return hasChanged;
}

Promises::Part::Part(Promises &promises) : promises(promises) {
    if (promises.depth == 0 && promises.isOpen && promises.takeParameters())
        promises.endIfOpen();
    promises.depth++;
}

Promises::Part::~Part() {
    if (--promises.depth > 0 || std::uncaught_exceptions() == exceptions || !promises.watch)
        return;
    promises.isOpen = false;
    promises.simulation.giveUpSteps();
}

Promises::Step::Step(Promises &promises) : Part(promises) {
    if (promises.depth > 1 || promises.isOpen || !promises.watch)
        return;
    promises.takeParameters();
    promises.simulation.call(cp_simulation_promise_steps, CP_UNKNOWN_STEPS);
    promises.isOpen = true;
}

} // namespace clusterpair
