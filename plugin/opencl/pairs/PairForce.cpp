#include "PairForce.h"

#include "Directory.h"
#include "Globals.h"
#include "Simulation.h"

#include <type_traits>

using namespace OpenMM;

namespace clusterpair {
namespace {

// OpenMM deletes this through a base class without a virtual destructor, so it must own nothing.
class BorrowedInfo : public ComputeForceInfo {
public:
    explicit BorrowedInfo(ComputeForceInfo &info) : info(info) {}

    bool areParticlesIdentical(int first, int second) override {
        return info.areParticlesIdentical(first, second);
    }
    int getNumParticleGroups() override { return info.getNumParticleGroups(); }
    void getParticlesInGroup(int index, std::vector<int> &particles) override {
        info.getParticlesInGroup(index, particles);
    }
    bool areGroupsIdentical(int first, int second) override { return info.areGroupsIdentical(first, second); }

private:
    ComputeForceInfo &info;
};
static_assert(std::is_trivially_destructible_v<BorrowedInfo>);

} // namespace

PairForce::PairForce(ContextImpl &context) : context(context), simulation(Simulation::of(context)) {}

std::vector<PairForce *> PairForce::findAll(const ContextImpl &context) {
    std::vector<PairForce *> found;
    for (const Listing *listing : Listing::findAll(context))
        if (auto *force = dynamic_cast<PairForce *>(&listing->kernel))
            found.push_back(force);
    return found;
}

// Only the first device reorders atoms. The others get a copy of its positions for each evaluation.
void PairForce::join(unsigned direct, unsigned reciprocal, ComputeForceInfo &molecules) {
    directGroups = direct;
    reciprocalGroups = reciprocal;
    simulation.pairForces.join(*this);
    moleculeInfo = new BorrowedInfo(molecules);
    simulation.device.addForce(moleculeInfo);
}

cp_pair_force PairForce::describe() const {
    return {getModel(), directGroups, reciprocalGroups, !offsetDerivatives.empty()};
}

const double *PairForce::readGlobals() {
    if (globalSources.empty()) // the Context learns of them only after initialize()
        globalSources = findGlobals(context, getGlobalNames());
    globals.resize(globalSources.size());
    for (size_t i = 0; i < globals.size(); i++)
        globals[i] = *globalSources[i];
    return globals.data();
}

void PairForce::followAtoms() {
    if (placement.isEmpty() || reorderings == simulation.reorderings)
        return;
    moveParameters(placement.follow(simulation.device.getAtomIndex()));
    reorderings = simulation.reorderings;
}

void PairForce::separateMolecules() {
    if (!placement.isEmpty() && simulation.invalidateMolecules(moleculeInfo))
        context.systemChanged();
}

void PairForce::startFollowingAtoms() {
    if (!placement.isEmpty())
        return followAtoms();
    placement = Placement(simulation.device.getAtomIndex());
    reorderings = simulation.reorderings;
}

// If OpenMM has swapped molecules that now differ, it puts every atom back in its own place.
void PairForce::stopFollowingAtoms() {
    placement = Placement();
    simulation.invalidateMolecules(moleculeInfo);
}

} // namespace clusterpair
