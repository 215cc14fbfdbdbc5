// The kernel of an AndersenThermostat.
#include "Directory.h"
#include "Environment.h"
#include "Kernels.h"
#include "OpenMMClasses.h"
#include "Simulation.h"

#include "openmm/internal/AndersenThermostatImpl.h"
#include "openmm/reference/SimTKOpenMMRealType.h"

#include <optional>

using namespace OpenMM;

namespace clusterpair {
namespace {

class AndersenKernel : public ApplyAndersenThermostatKernel {
public:
    AndersenKernel(ApplyAndersenThermostatKernel *stock, ContextImpl &context)
        : ApplyAndersenThermostatKernel(Name(), context.getPlatform()), simulation(Simulation::of(context)),
          stock(stock) {}

    void initialize(const System &system, const AndersenThermostat &thermostat) override {
        const std::string reason = whyStepIsOpenMMs(simulation.context);
        if (reason.empty())
            takeOver(system, thermostat);
        else
            stock->initialize(system, thermostat);
        listing.emplace(*this, simulation.context, thermostat, reason.empty(), reason);
    }

    void execute(ContextImpl &context) override {
        if (stock)
            return stock->execute(context);
        const Promises::Step step(simulation.promises);
        const cp_collisions collisions = readCollisions(context);
        const bool movesNext = hasOneMove && cp_simulation_takes_whole_steps(simulation.get());
        recordThatEngineRan();
        simulation.call(movesNext ? cp_simulation_collide_in_next_move : cp_simulation_collide, &collisions);
    }

private:
    static cp_collisions readCollisions(ContextImpl &context) {
        const double chance = -std::expm1(-context.getParameter(AndersenThermostat::CollisionFrequency()) *
                                          context.getIntegrator().getStepSize());
        // This is the range of OpenMM's GPU platforms. It gives 2 / pi of a small chance.
        return {std::erf(chance / std::sqrt(2.0)),
                BOLTZ * context.getParameter(AndersenThermostat::Temperature())};
    }

    void takeOver(const System &system, const AndersenThermostat &thermostat) {
        simulation.device.getIntegrationUtilities().initRandomNumberGenerator(
            thermostat.getRandomNumberSeed());
        // OpenMM swaps only identical molecules, so each place keeps its group.
        std::vector<int> groupOfAtom(system.getNumParticles());
        const std::vector<std::vector<int>> groups = AndersenThermostatImpl::calcParticleGroups(system);
        for (size_t group = 0; group < groups.size(); group++)
            for (const int atom : groups[group])
                groupOfAtom[atom] = static_cast<int>(group);
        simulation.call(cp_simulation_set_collision_groups, groupOfAtom.data());
        hasOneMove = factsOf(simulation.context.getIntegrator()).kind == ClassFacts::OneMove;
        simulation.handover.stateUpdaters.emplace_back([this](cp_integrator &settings) {
            settings.collisions = readCollisions(simulation.context);
            settings.collides_first = settings.drift_interval == 0;
        });
        stock.reset();
    }

    Simulation &simulation;
    std::unique_ptr<ApplyAndersenThermostatKernel> stock; // null if the engine does the work
    bool hasOneMove = false;
    std::optional<Listing> listing;
};

} // namespace

KernelImpl *wrapAndersen(KernelImpl *stock, ContextImpl &context) {
    return usesEngine(context)
               ? new AndersenKernel(static_cast<ApplyAndersenThermostatKernel *>(stock), context)
               : stock;
}

} // namespace clusterpair
