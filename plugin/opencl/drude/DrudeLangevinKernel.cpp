#include "DrudeKernels.h"
#include "DrudeMembers.h"
#include "Environment.h"
#include "step/Mover.h"

#include "openmm/DrudeKernels.h"
#include "openmm/reference/SimTKOpenMMRealType.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

class DrudeLangevinKernel : public IntegrateDrudeLangevinStepKernel, Stepper {
public:
    DrudeLangevinKernel(IntegrateDrudeLangevinStepKernel *stock, ContextImpl &context)
        : IntegrateDrudeLangevinStepKernel(Name(), context.getPlatform()), stock(stock),
          mover(*this, *this, context) {}

    void initialize(const System &system, const DrudeLangevinIntegrator &integrator,
                    const DrudeForce &force) override {
        std::vector<cp_atom_pair> pairs;
        for (const DrudeDipole &dipole : dipolesOf(force))
            pairs.push_back({dipole.particle, dipole.parent});
        if (!mover.takeOver(integrator, pairs))
            return stock->initialize(system, integrator, force);
        mover.seed(integrator.getRandomNumberSeed());
        cp_bath_layout layout{};
        layout.pairs = pairs.data();
        layout.pair_count = static_cast<int>(pairs.size());
        mover.simulation.call(cp_simulation_add_bath, &layout, &bath);
    }

    void execute(ContextImpl &context, const DrudeLangevinIntegrator &integrator) override {
        if (!mover.isOnEngine())
            return stock->execute(context, integrator);
        mover.move(readSettings(integrator));
    }

    double computeKineticEnergy(ContextImpl &context, const DrudeLangevinIntegrator &integrator) override {
        return mover.isOnEngine() ? mover.kineticEnergy(integrator.getStepSize() / 2)
                                  : stock->computeKineticEnergy(context, integrator);
    }

private:
    cp_integrator readSettings(const Integrator &any) override {
        const auto &integrator = static_cast<const DrudeLangevinIntegrator &>(any);
        cp_integrator settings = commonSettingsOf(integrator);
        settings.scheme = CP_DRUDE_LANGEVIN;
        settings.bath = bath;
        settings.friction = integrator.getFriction();
        settings.thermal_energy = BOLTZ * integrator.getTemperature();
        settings.relative_friction = integrator.getDrudeFriction();
        settings.relative_thermal_energy = BOLTZ * integrator.getDrudeTemperature();
        settings.wall_distance = wallDistanceOf(integrator);
        settings.groups = ~0U; // this integrator ignores its own
        return settings;
    }

    std::unique_ptr<IntegrateDrudeLangevinStepKernel> stock;
    Mover mover;
    cp_bath *bath = nullptr; // the simulation's
};

} // namespace

KernelImpl *wrapDrudeLangevin(KernelImpl *stock, ContextImpl &context) {
    auto *known = static_cast<IntegrateDrudeLangevinStepKernel *>(stock);
    return usesEngine(context) ? new DrudeLangevinKernel(known, context) : stock;
}

} // namespace clusterpair
