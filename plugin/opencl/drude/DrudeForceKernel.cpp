#include "Directory.h"
#include "DrudeKernels.h"
#include "DrudeTerms.h"
#include "bonded/BondedSet.h"

#include "openmm/DrudeKernels.h"

#include <deque>

using namespace OpenMM;

namespace clusterpair {
namespace {

class DrudeForceKernel : public CalcDrudeForceKernel {
public:
    explicit DrudeForceKernel(Simulation &simulation)
        : CalcDrudeForceKernel(Name(), simulation.context.getPlatform()), simulation(simulation) {}

    void initialize(const System &, const DrudeForce &force) override {
        original = std::make_unique<DrudeTerms>(force);
        for (const std::unique_ptr<Force> &part : original->asForces())
            sets.emplace_back(simulation, *part);
        listing.emplace(*this, simulation.context, force, true, "");
    }

    // The terms are in the simulation's one launch, and have no globals.
    double execute(ContextImpl &, bool, bool) override { return 0; }

    void copyParametersToContext(ContextImpl &, const DrudeForce &force) override {
        const DrudeTerms updated(force);
        updated.checkUpdateOf(*original);
        auto set = sets.begin();
        for (const std::unique_ptr<Force> &part : updated.asForces())
            (set++)->update(*part);
    }

private:
    Simulation &simulation;
    std::unique_ptr<DrudeTerms> original;
    std::deque<BondedSet> sets;
    std::optional<Listing> listing;
};

} // namespace

KernelImpl *wrapDrudeForce(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    Simulation *simulation = Simulation::findStepping(context);
    return simulation != nullptr ? new DrudeForceKernel(*simulation) : owned.release();
}

} // namespace clusterpair
