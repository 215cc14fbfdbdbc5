#include "Directory.h"
#include "Environment.h"
#include "Errors.h"
#include "StepKernels.h"
#include "Stepper.h"
#include "StockKernels.h"

#include "openmm/reference/SimTKOpenMMRealType.h"

#include <optional>

using namespace OpenMM;

namespace clusterpair {
namespace {

// What differs between the two integrators.
struct Verlet {
    using Integrator = VerletIntegrator;
    using Interface = IntegrateVerletStepKernel;
    using Stock = CommonIntegrateVerletStepKernel;
    static constexpr double velocityLag = 0.5; // in steps, behind the positions

    static void prepare(const Integrator &, OpenCLContext &) {}
    static cp_move nextMove(const Integrator &, OpenCLContext &) {
        cp_move move{};
        move.scheme = CP_VERLET;
        return move;
    }
};

struct LangevinMiddle {
    using Integrator = LangevinMiddleIntegrator;
    using Interface = IntegrateLangevinMiddleStepKernel;
    using Stock = CommonIntegrateLangevinMiddleStepKernel;
    static constexpr double velocityLag = 0;

    static void prepare(const Integrator &integrator, OpenCLContext &device) {
        device.getIntegrationUtilities().initRandomNumberGenerator(integrator.getRandomNumberSeed());
    }

    // It draws what OpenMM's kernel would, so seeds and checkpoints keep their meaning.
    static cp_move nextMove(const Integrator &integrator, OpenCLContext &device) {
        OpenCLIntegrationUtilities &integration = device.getIntegrationUtilities();
        cp_move move{};
        move.scheme = CP_LANGEVIN_MIDDLE;
        move.friction = integrator.getFriction();
        move.thermal_energy = BOLTZ * integrator.getTemperature();
        move.first_random = integration.prepareRandomNumbers(device.getPaddedNumAtoms());
        move.random = integration.getRandom().getDeviceBuffer()();
        return move;
    }
};

template <class Scheme> class FusedKernel : public Scheme::Interface {
public:
    using Integrator = typename Scheme::Integrator;

    FusedKernel(ContextImpl &context, Stepper &stepper)
        : Scheme::Interface(Scheme::Interface::Name(), context.getPlatform()), context(context),
          stepper(stepper) {}

    void initialize(const System &, const Integrator &integrator) override {
        stepper.getDevice().initializeContexts();
        Scheme::prepare(integrator, stepper.getDevice());
        listing.emplace(*this, context, integrator, true, "");
    }

    void execute(ContextImpl &, const Integrator &integrator) override {
        cp_move move = Scheme::nextMove(integrator, stepper.getDevice());
        move.step_size = integrator.getStepSize();
        move.tolerance = integrator.getConstraintTolerance();
        stepper.advance(move);
    }

    double computeKineticEnergy(ContextImpl &, const Integrator &integrator) override {
        return stepper.computeKineticEnergy(Scheme::velocityLag * integrator.getStepSize());
    }

private:
    ContextImpl &context;
    Stepper &stepper;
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
    if (Stepper *stepper = Stepper::find(firstDeviceOf(context)))
        return new FusedKernel<Scheme>(context, *stepper);
    return new ExplainedKernel<Scheme>(context);
}

// OpenMM's kernel for this platform ignores the frequency. This one counts steps as the Reference platform
// does.
class MotionRemoverKernel : public RemoveCMMotionKernel {
public:
    MotionRemoverKernel(ContextImpl &context, RemoveCMMotionKernel *stock)
        : RemoveCMMotionKernel(Name(), context.getPlatform()), device(firstDeviceOf(context)),
          stepper(Stepper::find(device)), stock(stock) {}

    void initialize(const System &system, const CMMotionRemover &force) override {
        frequency = force.getFrequency();
        if (!isFused())
            stock->initialize(system, force);
    }

    void execute(ContextImpl &context) override {
        if (frequency != 0 && device.getStepCount() % frequency != 0)
            return;
        if (isFused())
            stepper->removeDriftInNextMove();
        else
            stock->execute(context);
    }

private:
    bool isFused() const { return stepper != nullptr && stepper->fusesWholeStep(); }

    OpenCLContext &device;
    Stepper *const stepper; // null if the step is OpenMM's
    std::unique_ptr<RemoveCMMotionKernel> stock;
    int frequency = 1;
};

} // namespace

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
