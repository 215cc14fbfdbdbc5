// The integrators of one move, the CMMotionRemover and the constraints.
#include "Environment.h"
#include "Kernels.h"
#include "Mover.h"
#include "StockKernels.h"

#include "openmm/reference/SimTKOpenMMRealType.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

// What differs between the integrators.
struct Verlet {
    using Integrator = VerletIntegrator;
    using Interface = IntegrateVerletStepKernel;
    using Stock = CommonIntegrateVerletStepKernel;
    static constexpr cp_scheme scheme = CP_VERLET;
    static constexpr double velocityLag = 0.5; // in steps, behind the positions
};

struct LangevinMiddle {
    using Integrator = LangevinMiddleIntegrator;
    using Interface = IntegrateLangevinMiddleStepKernel;
    using Stock = CommonIntegrateLangevinMiddleStepKernel;
    static constexpr cp_scheme scheme = CP_LANGEVIN_MIDDLE;
    static constexpr double velocityLag = 0;
};

struct Brownian {
    using Integrator = BrownianIntegrator;
    using Interface = IntegrateBrownianStepKernel;
    using Stock = CommonIntegrateBrownianStepKernel;
    static constexpr cp_scheme scheme = CP_BROWNIAN;
    static constexpr double velocityLag = 0;
};

template <class Scheme> class MoveKernel : public Scheme::Interface, Stepper {
public:
    using Integrator = typename Scheme::Integrator;
    using Interface = typename Scheme::Interface;

    MoveKernel(Interface *stock, ContextImpl &context)
        : Interface(Interface::Name(), context.getPlatform()), stock(stock), mover(*this, *this, context) {}

    void initialize(const System &system, const Integrator &integrator) override {
        if (!mover.takeOver(integrator))
            return stock->initialize(system, integrator);
        if constexpr (hasThermostat)
            mover.seed(integrator.getRandomNumberSeed());
    }

    void execute(ContextImpl &context, const Integrator &integrator) override {
        if (!mover.isOnEngine())
            return stock->execute(context, integrator);
        mover.move(readSettings(integrator));
    }

    double computeKineticEnergy(ContextImpl &context, const Integrator &integrator) override {
        return mover.isOnEngine() ? mover.kineticEnergy(Scheme::velocityLag * integrator.getStepSize())
                                  : stock->computeKineticEnergy(context, integrator);
    }

private:
    static constexpr bool hasThermostat = Scheme::scheme != CP_VERLET;

    cp_integrator readSettings(const OpenMM::Integrator &integrator) override {
        cp_integrator settings = commonSettingsOf(integrator);
        settings.scheme = Scheme::scheme;
        if constexpr (hasThermostat) {
            const auto &own = static_cast<const Integrator &>(integrator);
            settings.friction = own.getFriction();
            settings.thermal_energy = BOLTZ * own.getTemperature();
        }
        return settings;
    }

    std::unique_ptr<Interface> stock;
    Mover mover;
};

template <class Scheme> KernelImpl *wrapIntegrator(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    if (!usesEngine(context))
        return owned.release();
    if (!isExactly<typename Scheme::Stock>(*stock))
        fail("this OpenMM integrates with a kernel that the plugin does not know");
    return new MoveKernel<Scheme>(static_cast<typename Scheme::Interface *>(owned.release()), context);
}

// OpenMM's kernel for this platform ignores the frequency. This one counts steps as the Reference platform
// does.
class MotionRemoverKernel : public RemoveCMMotionKernel {
public:
    MotionRemoverKernel(ContextImpl &context, RemoveCMMotionKernel *stock)
        : RemoveCMMotionKernel(Name(), context.getPlatform()), device(firstDeviceOf(context)),
          simulation(Simulation::findStepping(context)), stock(stock) {}

    void initialize(const System &, const CMMotionRemover &force) override {
        frequency = force.getFrequency();
        if (simulation != nullptr)
            simulation->handover.stateUpdaters.emplace_back([this](cp_integrator &settings) {
                settings.drift_interval = std::max(1, std::abs(frequency));
            });
    }

    void execute(ContextImpl &context) override {
        if (frequency != 0 && device.getStepCount() % frequency != 0)
            return;
        if (leaveToMove())
            return;
        // Only the integrator's kernel, which is made later, settles whether OpenMM's is needed.
        if (!isStockReady)
            stock->initialize(context.getSystem(), CMMotionRemover(frequency));
        isStockReady = true;
        stock->execute(context);
    }

private:
    // Returns whether the next move removes the drift.
    bool leaveToMove() const {
        if (simulation == nullptr)
            return false;
        const Promises::Step step(simulation->promises);
        if (!cp_simulation_takes_whole_steps(simulation->get()))
            return false;
        cp_simulation_remove_drift_in_next_move(simulation->get());
        return true;
    }

    OpenCLContext &device;
    Simulation *const simulation; // null if the step is OpenMM's
    std::unique_ptr<RemoveCMMotionKernel> stock;
    bool isStockReady = false;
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

KernelImpl *wrapBrownian(KernelImpl *stock, ContextImpl &context) {
    return wrapIntegrator<Brownian>(stock, context);
}

KernelImpl *wrapMotionRemover(KernelImpl *stock, ContextImpl &context) {
    return usesEngine(context) ? new MotionRemoverKernel(context, static_cast<RemoveCMMotionKernel *>(stock))
                               : stock;
}

} // namespace clusterpair
