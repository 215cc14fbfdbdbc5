#include "Barostats.h"

#include "BarostatImpls.h"
#include "Environment.h"
#include "Simulation.h"

#include "openmm/Integrator.h"
#include "openmm/reference/SimTKOpenMMRealType.h"

#include <numeric>

using namespace OpenMM;

namespace clusterpair {
namespace {

// From bar to kJ/mol/nm^3, or from bar nm to kJ/mol/nm^2.
double readBars(ContextImpl &context, const std::string &parameter) {
    return context.getParameter(parameter) * AVOGADRO * 1e-25;
}

void read(const MonteCarloBarostat &, ContextImpl &context, cp_barostat &settings) {
    settings.kind = CP_ISOTROPIC;
    settings.pressures[0] = readBars(context, MonteCarloBarostat::Pressure());
}

void read(const MonteCarloAnisotropicBarostat &barostat, ContextImpl &context, cp_barostat &settings) {
    settings.kind = CP_ANISOTROPIC;
    settings.is_free[0] = barostat.getScaleX();
    settings.is_free[1] = barostat.getScaleY();
    settings.is_free[2] = barostat.getScaleZ();
    settings.pressures[0] = readBars(context, MonteCarloAnisotropicBarostat::PressureX());
    settings.pressures[1] = readBars(context, MonteCarloAnisotropicBarostat::PressureY());
    settings.pressures[2] = readBars(context, MonteCarloAnisotropicBarostat::PressureZ());
}

void read(const MonteCarloMembraneBarostat &barostat, ContextImpl &context, cp_barostat &settings) {
    using Membrane = MonteCarloMembraneBarostat;
    settings.kind = CP_MEMBRANE;
    settings.is_free[2] = barostat.getZMode() == Membrane::ZFree;
    settings.couples_plane = barostat.getXYMode() == Membrane::XYIsotropic;
    settings.keeps_volume = barostat.getZMode() == Membrane::ConstantVolume;
    settings.pressures[0] = readBars(context, Membrane::Pressure());
    settings.tension = readBars(context, Membrane::SurfaceTension());
}

void read(const MonteCarloFlexibleBarostat &, ContextImpl &context, cp_barostat &settings) {
    settings.kind = CP_FLEXIBLE;
    settings.pressures[0] = readBars(context, MonteCarloFlexibleBarostat::Pressure());
}

// In OpenMM 8.5 only the flexible barostat has the choice.
template <class Owner>
auto scalesMolecules(const Owner &owner, int) -> decltype(owner.getScaleMoleculesAsRigid()) {
    return owner.getScaleMoleculesAsRigid();
}

template <class Owner> bool scalesMolecules(const Owner &, long) {
    return true;
}

// Numbers each atom's molecule, and returns how many there are.
int numberMolecules(ContextImpl &context, bool isRigid, std::vector<int> &moleculeOfAtom) {
    moleculeOfAtom.resize(context.getSystem().getNumParticles());
    std::iota(moleculeOfAtom.begin(), moleculeOfAtom.end(), 0);
    if (!isRigid)
        return static_cast<int>(moleculeOfAtom.size());
    int count = 0;
    for (const std::vector<int> &molecule : context.getMolecules()) {
        for (const int atom : molecule)
            moleculeOfAtom[atom] = count;
        count++;
    }
    return count;
}

// All else, such as computeCurrentPressure(), stays OpenMM's.
template <class Stock> class Barostat : public Stock {
public:
    Barostat(const Stock &stock, Simulation &simulation) : Stock(stock), simulation(simulation) {
        std::vector<int> molecules;
        const int count =
            numberMolecules(simulation.context, scalesMolecules(stock.getOwner(), 0), molecules);
        const cp_barostat settings = readSettings(simulation.context);
        simulation.call(cp_simulation_add_barostat, &settings, molecules.data(), count, &number);
        simulation.handover.hasBarostat = true;
        simulation.handover.stateUpdaters.emplace_back([this, &simulation](cp_integrator &) {
            const cp_barostat present = readSettings(simulation.context);
            cp_simulation_set_barostat(simulation.get(), number, &present);
        });
    }

    void updateContextState(ContextImpl &context, bool &forcesInvalid) override {
        const Promises::Step step(simulation.promises);
        const cp_barostat settings = readSettings(context);
        simulation.call(cp_simulation_apply_barostat, number, &settings, &forcesInvalid);
    }

private:
    cp_barostat readSettings(ContextImpl &context) const {
        const auto &owner = this->getOwner();
        cp_barostat settings{};
        settings.interval = owner.getFrequency();
        settings.groups = static_cast<unsigned>(context.getIntegrator().getIntegrationForceGroups());
        settings.thermal_energy = BOLTZ * context.getParameter(owner.Temperature());
        read(owner, context, settings);
        return settings;
    }

    Simulation &simulation;
    int number = 0;
};

} // namespace

void takeOverBarostats(ContextImpl &context, KernelImpl &kernel, std::list<Listing> &listings) {
    const std::string reason = whyStepIsOpenMMs(context);
    forEachBarostat(context, [&](auto &stock) -> ForceImpl * {
        listings.emplace_back(kernel, context, stock.getOwner(), reason.empty(), reason);
        using Stock = std::decay_t<decltype(stock)>;
        return reason.empty() ? new Barostat<Stock>(stock, Simulation::of(context)) : nullptr;
    });
}

} // namespace clusterpair
