// The integrators of one move, the CMMotionRemover and the constraints.
#include "Directory.h"
#include "Environment.h"
#include "Kernels.h"
#include "Simulation.h"
#include "StockKernels.h"

#include "openmm/reference/SimTKOpenMMRealType.h"

#include <optional>

using namespace OpenMM;

namespace clusterpair {
namespace {

constexpr double shiftedVelocityTolerance = 1e-4; // OpenMM's

// What differs between the two integrators.
struct Verlet {
    using Integrator = VerletIntegrator;
    using Interface = IntegrateVerletStepKernel;
    using Stock = CommonIntegrateVerletStepKernel;
    static constexpr double velocityLag = 0.5; // in steps, behind the positions

    static void prepare(const Integrator &, OpenCLContext &) {}
    static void read(const Integrator &, cp_integrator &settings) { settings.scheme = CP_VERLET; }
};

struct LangevinMiddle {
    using Integrator = LangevinMiddleIntegrator;
    using Interface = IntegrateLangevinMiddleStepKernel;
    using Stock = CommonIntegrateLangevinMiddleStepKernel;
    static constexpr double velocityLag = 0;

    static void prepare(const Integrator &integrator, OpenCLContext &device) {
        device.getIntegrationUtilities().initRandomNumberGenerator(integrator.getRandomNumberSeed());
    }

    static void read(const Integrator &integrator, cp_integrator &settings) {
        settings.scheme = CP_LANGEVIN_MIDDLE;
        settings.friction = integrator.getFriction();
        settings.thermal_energy = BOLTZ * integrator.getTemperature();
    }
};

template <class Scheme> class FusedKernel : public Scheme::Interface {
public:
    using Integrator = typename Scheme::Integrator;

    explicit FusedKernel(Simulation &simulation)
        : Scheme::Interface(Scheme::Interface::Name(), simulation.context.getPlatform()),
          simulation(simulation), device(simulation.device) {}

    void initialize(const System &, const Integrator &integrator) override {
        device.initializeContexts();
        Scheme::prepare(integrator, device);
        listing.emplace(*this, simulation.context, integrator, true, "");
    }

    void execute(ContextImpl &, const Integrator &integrator) override {
        cp_integrator settings{};
        Scheme::read(integrator, settings);
        settings.step_size = integrator.getStepSize();
        settings.tolerance = integrator.getConstraintTolerance();
        // AndersenThermostat and the variable integrators read it.
        device.getIntegrationUtilities().setNextStepSize(settings.step_size);
        recordThatEngineRan();
        simulation.call(cp_simulation_move, &settings);
    }

    double computeKineticEnergy(ContextImpl &, const Integrator &integrator) override {
        OpenCLIntegrationUtilities &integration = device.getIntegrationUtilities();
        const double timeShift = Scheme::velocityLag * integrator.getStepSize();
        if (timeShift == 0)
            return integration.computeKineticEnergy(0);
        device.getVelm().copyTo(integration.getPosDelta());
        simulation.call(cp_simulation_shift_velocities, timeShift, shiftedVelocityTolerance);
        const double energy = integration.computeKineticEnergy(0);
        integration.getPosDelta().copyTo(device.getVelm());
        return energy;
    }

private:
    Simulation &simulation;
    OpenCLContext &device;
    std::optional<Listing> listing;
};

// OpenMM's kernel, with the reason for describe().
template <class Scheme> class ExplainedKernel : public Scheme::Stock {
public:
    explicit ExplainedKernel(ContextImpl &context)
        : Scheme::Stock(Scheme::Interface::Name(), context.getPlatform(), firstDeviceOf(context)),
          context(context) {}

    void initialize(const System &system, const typename Scheme::Integrator &integrator) override {
        Scheme::Stock::initialize(system, integrator);
        listing.emplace(*this, context, integrator, false, whyStepIsOpenMMs(context));
    }

private:
    ContextImpl &context;
    std::optional<Listing> listing;
};

template <class Scheme> KernelImpl *wrapIntegrator(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    if (!usesEngine(context))
        return owned.release();
    if (!isExactly<typename Scheme::Stock>(*stock))
        fail("this OpenMM integrates with a kernel that the plugin does not know");
    if (Simulation *simulation = Simulation::findStepping(context))
        return new FusedKernel<Scheme>(*simulation);
    return new ExplainedKernel<Scheme>(context);
}

// OpenMM's kernel for this platform ignores the frequency. This one counts steps as the Reference platform
// does.
class MotionRemoverKernel : public RemoveCMMotionKernel {
public:
    MotionRemoverKernel(ContextImpl &context, RemoveCMMotionKernel *stock)
        : RemoveCMMotionKernel(Name(), context.getPlatform()), device(firstDeviceOf(context)),
          simulation(Simulation::findStepping(context)), stock(stock) {}

    void initialize(const System &system, const CMMotionRemover &force) override {
        frequency = force.getFrequency();
        if (!isFused())
            stock->initialize(system, force);
    }

    void execute(ContextImpl &context) override {
        if (frequency != 0 && device.getStepCount() % frequency != 0)
            return;
        if (isFused())
            cp_simulation_remove_drift_in_next_move(simulation->get());
        else
            stock->execute(context);
    }

private:
    bool isFused() const {
        return simulation != nullptr && cp_simulation_takes_whole_steps(simulation->get());
    }

    OpenCLContext &device;
    Simulation *const simulation; // null if the step is OpenMM's
    std::unique_ptr<RemoveCMMotionKernel> stock;
    int frequency = 1;
};

// OpenMM's solver diverges on some coupled constraints.
class ConstraintsKernel : public ApplyConstraintsKernel {
public:
    explicit ConstraintsKernel(Simulation &simulation)
        : ApplyConstraintsKernel(Name(), simulation.context.getPlatform()), simulation(simulation) {}

    void initialize(const System &) override {}
    void apply(ContextImpl &, double tolerance) override {
        simulation.call(cp_simulation_constrain_positions, tolerance);
    }
    void applyToVelocities(ContextImpl &, double tolerance) override {
        simulation.call(cp_simulation_shift_velocities, 0.0, tolerance);
    }

private:
    Simulation &simulation;
};

} // namespace

KernelImpl *wrapConstraints(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    Simulation *simulation = Simulation::findStepping(context);
    return simulation != nullptr ? new ConstraintsKernel(*simulation) : owned.release();
}

KernelImpl *wrapVerlet(KernelImpl *stock, ContextImpl &context) {
    return wrapIntegrator<Verlet>(stock, context);
}

KernelImpl *wrapLangevinMiddle(KernelImpl *stock, ContextImpl &context) {
    return wrapIntegrator<LangevinMiddle>(stock, context);
}

KernelImpl *wrapMotionRemover(KernelImpl *stock, ContextImpl &context) {
    return usesEngine(context) ? new MotionRemoverKernel(context, static_cast<RemoveCMMotionKernel *>(stock))
                               : stock;
}

} // namespace clusterpair
