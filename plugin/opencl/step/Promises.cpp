#include "Promises.h"

#include "Directory.h"
#include "OpenMMClasses.h"

#include <algorithm>
#include <set>

using namespace OpenMM;

namespace clusterpair {
namespace {

// A replay after a halt calls nothing of OpenMM's.
bool hasEveryForce(const ContextImpl &context) {
    std::set<const Force *> onEngine, declined;
    for (const Listing *listing : Listing::findAll(context))
        if (&listing->context == &context)
            (listing->onEngine ? onEngine : declined).insert(listing->force);
    return std::all_of(context.getForceImpls().begin(), context.getForceImpls().end(), [&](ForceImpl *impl) {
        const ClassFacts facts = factsOf(*impl);
        const Force *force = &impl->getOwner();
        return facts.runner == ClassFacts::Engine && declined.count(force) == 0 &&
               (facts.kind == ClassFacts::NoEnergy || onEngine.count(force) > 0);
    });
}

} // namespace

std::unique_ptr<StepWatch> watchSteps(Simulation &simulation) {
    if (simulation.isNested || !cp_simulation_takes_whole_steps(simulation.get()) ||
        !hasEveryForce(simulation.context))
        return nullptr;
    return std::make_unique<StepWatch>(simulation.context.getIntegrator(),
                                       [&simulation](int count, const std::function<void()> &step) {
                                           simulation.call(cp_simulation_promise_steps, count);
                                           try {
                                               step();
                                           } catch (...) {
                                               cp_error later; // the first failure is the one to tell
                                               (void)cp_simulation_promise_steps(simulation.get(), 0, &later);
                                               throw;
                                           }
                                       });
}

} // namespace clusterpair
