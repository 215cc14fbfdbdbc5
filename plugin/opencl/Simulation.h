// The cp_simulation of a Context that uses the engine, on OpenMM's buffers.
#ifndef CLUSTERPAIR_PLUGIN_SIMULATION_H
#define CLUSTERPAIR_PLUGIN_SIMULATION_H

#include "Errors.h"
#include "GaussianRing.h"
#include "HostBuffers.h"
#include "ensemble/Handover.h"
#include "pairs/PairForces.h"
#include "step/Promises.h"

#include "clusterpair/simulation.h"

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace clusterpair {

class BondedSet;

// The first device owns it as a listener, which also tells it of a loaded checkpoint.
class Simulation : public OpenMM::ComputeContext::ReorderListener {
public:
    // Comes before the Context's other kernels.
    static Simulation &attachTo(OpenMM::ContextImpl &context, bool heedsShortcuts);
    static Simulation &of(const OpenMM::ContextImpl &context);
    // Null if the Context does not use the engine.
    static Simulation *find(const OpenMM::ContextImpl &context);
    // Also if it leaves the step to OpenMM.
    static Simulation *findStepping(const OpenMM::ContextImpl &context);
    // Those of a Context and of all that are nested with it, outermost first.
    static std::vector<Simulation *> findAll(const OpenMM::ContextImpl &context);

    // Brings the handle up to date with OpenMM's box and counts. Outside a step it also catches up, so it
    // must come before any use of OpenMM's buffers.
    cp_simulation *get();
    // The other way, after steps that OpenMM has not seen.
    void takeMoment(const cp_moment &moment);
    // Ends a promise after a failure, which stays the one to tell.
    void giveUpSteps() noexcept;
    // OpenMM's, which may put the atoms back in their first order.
    bool invalidateMolecules(OpenMM::ComputeForceInfo *info, bool checksAtoms = true,
                             bool checksGroups = true);

    // Calls a function of the handle. An exception in a callback comes out here.
    template <class Function, class... Arguments> void call(Function function, Arguments... arguments) {
        cp_error error;
        check(function(get(), arguments..., &error), error);
    }

    void check(cp_status status, const cp_error &error) {
        if (failure)
            std::rethrow_exception(std::exchange(failure, nullptr));
        checkStatus(status, error);
    }

    // The body of a callback, since no exception may pass through the engine's frames.
    template <class Action> cp_status attempt(Action action) noexcept {
        try {
            action();
            return CP_OK;
        } catch (...) {
            if (!failure)
                failure = std::current_exception();
            return CP_HOST_FAILED;
        }
    }

    // For a complete Context: compiles what it is likely to need.
    void rehearse();
    // Has every force follow the Context's parameters and its order of the atoms, as an evaluation would.
    void refreshForces();
    // Each returns the energy that is not in OpenMM's buffer.
    double beginForces(bool wantsForces, bool wantsEnergy);
    double finishForces(bool wantsForces, bool wantsEnergy, int groups);
    // Of the virtual sites, once OpenMM has added all its own.
    void spreadForces(bool wantsForces, bool wantsEnergy, int groups);

    // Of OpenMM's buffer. It also adds up the kinetic energy, which getState() asks for next.
    double sumPotentialEnergy();
    double kineticEnergy();

    void execute() override;

    // A CustomCVForce on the engine computes the forces of its inner Context itself, and so must hear of
    // their updates. It copies its own Context's state there only when somebody looks.
    struct Holder {
        std::function<void(const OpenMM::Force &)> noteUpdate = [](const OpenMM::Force &) {};
        std::function<void()> shareState = [] {};
    } holder;

    OpenMM::ContextImpl &context;
    OpenMM::OpenCLContext &device; // the first
    const bool isNested;           // in a CustomCVForce or the like, whose Context may not use the engine
    PairForces pairForces{*this};
    std::vector<BondedSet *> bondedSets;            // that have terms, in the order of their numbers
    std::vector<std::function<void()>> collectives; // each refreshes one
    Promises promises{*this};
    Handover handover{*this};
    GaussianRing gaussians{device};
    long long reorderings = 0;
    bool hasBondedTerms = false;
    bool isUnwrapped = false; // as a barostat has found since the last reordering, so its moves need not look
    std::vector<OpenMM::mm_int4> wrappingBeforeTrial; // of a barostat; empty if no atom was wrapped

private:
    Simulation(OpenMM::ContextImpl &context, bool heedsShortcuts);

    Simulation *outer = nullptr;
    const bool isStepping;
    bool hasBuffers = false;
    std::optional<double> knownKineticEnergy; // until the next use of the handle
    const std::shared_ptr<cp_shelf> shelf;    // which must outlast the handle
    Owned<cp_simulation> handle{nullptr, cp_simulation_destroy};
    std::exception_ptr failure;
};

template <class Target> void setBox(Target &target, const double box[3][3]) {
    const auto row = [box](int i) { return OpenMM::Vec3(box[i][0], box[i][1], box[i][2]); };
    target.setPeriodicBoxVectors(row(0), row(1), row(2));
}

cp_evaluation evaluationOf(bool wantsForces, bool wantsEnergy, int groups);

// Makes the bits of later evaluations independent of earlier ones, also in nested Contexts.
void forgetLists(const OpenMM::ContextImpl &context);

// What OpenMM does for the simulation.
cp_callbacks callbacksFor(Simulation &simulation);

} // namespace clusterpair

#endif
