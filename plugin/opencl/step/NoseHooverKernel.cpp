// The kernel of a NoseHooverIntegrator, and of a DrudeNoseHooverIntegrator.
#include "Environment.h"
#include "Kernels.h"
#include "Mover.h"
#include "NoseHooverBath.h"
#include "OpenMMClasses.h"

#include "openmm/internal/ForceImpl.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

using Energies =
    std::pair<double, double>; // of the single atoms and the pairs' centres, and within the pairs
using Table = std::vector<std::vector<double>>;

// A DrudeNoseHooverIntegrator takes its pairs from the DrudeForce only after it has made its kernel.
std::vector<cp_atom_pair> foreseePairs(const NoseHooverIntegrator &integrator, const ContextImpl &context) {
    std::vector<cp_atom_pair> pairs;
    const auto add = [&](const std::vector<std::pair<int, int>> &more) {
        for (const auto &[first, second] : more)
            pairs.push_back({first, second});
    };
    for (int i = 0; i < integrator.getNumThermostats(); i++)
        add(integrator.getThermostat(i).getThermostatedPairs());
    if (pairs.empty() && className(typeid(integrator)) == "DrudeNoseHooverIntegrator")
        for (const ForceImpl *impl : context.getForceImpls())
            if (className(impl->getOwner()) == "DrudeForce")
                add(impl->getBondedParticles());
    return pairs;
}

class NoseHooverKernel : public IntegrateNoseHooverStepKernel, Stepper {
public:
    NoseHooverKernel(IntegrateNoseHooverStepKernel *stock, ContextImpl &context)
        : IntegrateNoseHooverStepKernel(Name(), context.getPlatform()), mover(*this, *this, context),
          stock(stock) {}

    void initialize(const System &system, const NoseHooverIntegrator &integrator) override {
        if (mover.takeOver(integrator, foreseePairs(integrator, mover.simulation.context)))
            bath.emplace(mover.simulation, integrator);
        else
            stock->initialize(system, integrator);
    }

    void execute(ContextImpl &context, const NoseHooverIntegrator &integrator) override {
        if (!bath)
            return stock->execute(context, integrator);
        const Promises::Step step(mover.simulation.promises);
        mover.move(readSettings(integrator));
    }

    double computeKineticEnergy(ContextImpl &context, const NoseHooverIntegrator &integrator) override {
        return bath ? mover.kineticEnergy(0) : stock->computeKineticEnergy(context, integrator);
    }

    Energies computeMaskedKineticEnergy(ContextImpl &context, const NoseHooverChain &chain,
                                        bool downloads) override {
        if (!bath)
            return stock->computeMaskedKineticEnergy(context, chain, downloads);
        double both[2] = {};
        bath->call(cp_bath_kinetic_energies, chain.getChainID(), both);
        return {both[0], both[1]};
    }

    double computeHeatBathEnergy(ContextImpl &context, const NoseHooverChain &chain) override {
        if (!bath)
            return stock->computeHeatBathEnergy(context, chain);
        double energy = 0;
        bath->call(cp_bath_energy, chain.getChainID(), &energy);
        return energy;
    }

    // Only OpenMM's kernels call these two, from their own execute().
    Energies propagateChain(ContextImpl &, const NoseHooverChain &, Energies, double) override {
        fail("the Nose-Hoover chains are propagated only within a step");
    }
    void scaleVelocities(ContextImpl &, const NoseHooverChain &, Energies) override {
        fail("the Nose-Hoover chains scale the velocities only within a step");
    }

    void createCheckpoint(ContextImpl &context, std::ostream &stream) const override {
        bath ? bath->writeCheckpoint(stream) : stock->createCheckpoint(context, stream);
    }

    void loadCheckpoint(ContextImpl &context, std::istream &stream) override {
        bath ? bath->readCheckpoint(stream) : stock->loadCheckpoint(context, stream);
    }

    void getChainStates(ContextImpl &context, Table &positions, Table &velocities) const override {
        if (!bath)
            return stock->getChainStates(context, positions, velocities);
        const ChainStates states = bath->getStates();
        positions = velocities = Table(states.size());
        for (size_t i = 0; i < states.size(); i++) {
            for (const cp_bead &bead : states[i]) {
                positions[i].push_back(bead.position);
                velocities[i].push_back(bead.velocity);
            }
        }
    }

    void setChainStates(ContextImpl &context, const Table &positions, const Table &velocities) override {
        if (!bath)
            return stock->setChainStates(context, positions, velocities);
        ChainStates states(positions.size());
        for (size_t i = 0; i < states.size(); i++)
            for (size_t k = 0; k < positions[i].size(); k++)
                states[i].push_back({positions[i][k], velocities[i][k]});
        bath->setStates(states);
    }

private:
    cp_integrator readSettings(const Integrator &integrator) override {
        cp_integrator settings = commonSettingsOf(integrator);
        settings.scheme = CP_NOSE_HOOVER;
        settings.bath = bath ? bath->get() : nullptr;
        settings.wall_distance =
            std::max(static_cast<const NoseHooverIntegrator &>(integrator).getMaximumPairDistance(), 0.0);
        return settings;
    }

    Mover mover;
    std::unique_ptr<IntegrateNoseHooverStepKernel> stock;
    mutable std::optional<NoseHooverBath> bath; // if the engine takes the steps
};

} // namespace

KernelImpl *wrapNoseHoover(KernelImpl *stock, ContextImpl &context) {
    return usesEngine(context)
               ? new NoseHooverKernel(static_cast<IntegrateNoseHooverStepKernel *>(stock), context)
               : stock;
}

} // namespace clusterpair
