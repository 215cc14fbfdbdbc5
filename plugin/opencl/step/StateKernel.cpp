// Keeps a Context's state. Every OpenCL Context has one, from before its forces' kernels until after them.
#include "Activation.h"
#include "Barostats.h"
#include "Directory.h"
#include "Environment.h"
#include "Kernels.h"
#include "KineticEnergySum.h"
#include "LostSpeed.h"
#include "Molecules.h"
#include "PrivateMembers.h"
#include "Simulation.h"
#include "StockKernels.h"
#include "Wrapping.h"
#include "queries/DerivativeReader.h"
#include "queries/Queries.h"

#include <cmath>
#include <list>

using namespace OpenMM;

namespace clusterpair {
namespace {

// For more atoms, OpenMM's threads put the positions in order and unwrap them sooner than the device and one
// thread. On an H100's host those take 0.4 of the time for 24,000 atoms, and 1.25 for 92,000.
constexpr int mostAtomsToGather = 50000;

void separateMolecules(ContextImpl &context) {
    for (PairForce *force : PairForce::findAll(context))
        if (&force->getContext() == &context)
            force->separateMolecules();
}

class StateKernel : public StockStateKernel {
public:
    StateKernel(ContextImpl &context, bool onEngine)
        : StockStateKernel(Name(), context.getPlatform(), firstDeviceOf(context)),
          listing(*this, context, onEngine, whyRequested()) {}

    // A checkpoint holds no pair list, and the list decides the order of sums. So both the run that writes a
    // checkpoint and the run that loads it start new lists, and go on with the same bits.
    void createCheckpoint(ContextImpl &context, std::ostream &stream) override {
        separateMolecules(context);
        for (PairForce *force : PairForce::findAll(context))
            force->prepareCheckpoint();
        StockStateKernel::createCheckpoint(context, stream);
        forgetLists(context);
    }

    void loadCheckpoint(ContextImpl &context, std::istream &stream) override {
        separateMolecules(context);
        loadWithoutTestOfOrder(firstDeviceOf(context),
                               [&] { StockStateKernel::loadCheckpoint(context, stream); });
        forgetLists(context);
    }

private:
    Listing listing;
};

// In a Context that uses the engine. The CPU copies the values once, and the device puts them in place.
class DeviceStateKernel : public StateKernel {
public:
    explicit DeviceStateKernel(ContextImpl &context)
        : StateKernel(context, true), simulation(Simulation::of(context)), device(simulation.device),
          derivatives(context) {}

    void initialize(const System &) override {} // OpenMM's prepares only for the two setters below

    // Every getState() begins with this.
    double getTime(const ContextImpl &context) const override {
        prepareAccess();
        return StateKernel::getTime(context);
    }

    // And so does a barostat's computeCurrentPressure() with this.
    void getPeriodicBoxVectors(ContextImpl &context, Vec3 &a, Vec3 &b, Vec3 &c) const override {
        simulation.get();
        StateKernel::getPeriodicBoxVectors(context, a, b, c);
    }

    void setPositions(ContextImpl &context, const std::vector<Vec3> &positions) override {
        prepareAccess();
        simulation.call(cp_simulation_set_positions, flatten(positions));
        if (isAnyAtomWrapped(device))
            forgetWrapping(device);
        device.reorderAtoms();
        for (Simulation *each : Simulation::findAll(context))
            cp_simulation_expect_jump(each->get());
    }

    void setVelocities(ContextImpl &context, const std::vector<Vec3> &velocities) override {
        // A new Context zeroes its velocities, which is the last thing that it does.
        if (!std::exchange(isComplete, true))
            complete(context);
        simulation.call(cp_simulation_set_velocities, flatten(velocities));
    }

    void getPositions(ContextImpl &context, std::vector<Vec3> &positions, bool allowPeriodic) override {
        // A PythonForce may read them on another thread, during an evaluation that reports for itself.
        if (device.getWorkThread().isCurrentThread())
            return StateKernel::getPositions(context, positions, allowPeriodic);
        simulation.call(cp_simulation_prepare_read);
        if (device.getNumAtoms() > mostAtomsToGather)
            return StateKernel::getPositions(context, positions, allowPeriodic);
        positions.resize(device.getNumAtoms());
        simulation.call(cp_simulation_get_positions, &positions[0][0]);
        if (!allowPeriodic && isAnyAtomWrapped(device))
            undoWrapping(device, positions);
    }

    void getVelocities(ContextImpl &context, std::vector<Vec3> &velocities) override {
        simulation.call(cp_simulation_prepare_read);
        StateKernel::getVelocities(context, velocities);
    }

    void getForces(ContextImpl &context, std::vector<Vec3> &forces) override {
        simulation.call(cp_simulation_complete_forces);
        if (!cp_simulation_lacks_forces(simulation.get()))
            return StateKernel::getForces(context, forces);
        forces.assign(device.getNumAtoms(), Vec3(NAN, NAN, NAN));
        simulation.call(cp_simulation_prepare_read);
    }

    void createCheckpoint(ContextImpl &context, std::ostream &stream) override {
        if (hasPositions(context))
            simulation.call(cp_simulation_prepare_checkpoint);
        cp_simulation_forget_momentum(simulation.get()); // as the run that loads it will
        StateKernel::createCheckpoint(context, stream);
        context.systemChanged(); // the integrator drops the forces that it has from the old lists
    }

    void loadCheckpoint(ContextImpl &context, std::istream &stream) override {
        simulation.call(cp_simulation_prepare_load);
        StateKernel::loadCheckpoint(context, stream);
    }

    // This follows an evaluation, so derivatives by offsets cost nothing in the steps in which nobody reads
    // them.
    void getEnergyParameterDerivatives(ContextImpl &, std::map<std::string, double> &values) override {
        derivatives.ask();
        derivatives.collect(values);
    }

    void setPeriodicBoxVectors(ContextImpl &context, const Vec3 &a, const Vec3 &b, const Vec3 &c) override {
        prepareAccess();
        if (!device.getBoxIsTriclinic() && (b[0] != 0 || c[0] != 0 || c[1] != 0))
            StateKernel::setPeriodicBoxVectors(context, a, b, c); // which refuses, in OpenMM's words
        if (!simulation.isUnwrapped && isAnyAtomWrapped(device))
            unwrap();
        for (ComputeContext *each : device.getAllContexts())
            each->setPeriodicBoxVectors(a, b, c);
    }

private:
    void prepareAccess() const {
        simulation.get();
        simulation.holder.shareState();
    }

    static const double *flatten(const std::vector<Vec3> &vectors) {
        static_assert(sizeof(Vec3) == 3 * sizeof(double));
        return reinterpret_cast<const double *>(vectors.data());
    }

    // A wrapped atom is off by whole box vectors, so a new box would move it.
    void unwrap() {
        simulation.call(cp_simulation_unwrap, wrappingCells(device));
        forgetWrapping(device);
        // OpenMM counts this towards its next reordering, which decides who gets which random number.
        device.setStepsSinceReorder(device.getStepsSinceReorder() + 1);
    }

    void complete(ContextImpl &context) {
        replaceKineticEnergySum(
            device, [this](cl_mem total) { simulation.call(cp_simulation_sum_kinetic_energy, total); });
        surveyMolecules(context);
        takeOverBarostats(context, *this, barostats);
        simulation.promises.start();
        simulation.handover.start();
        warnOfLostSpeed(context);
        simulation.rehearse();
    }

    Simulation &simulation;
    OpenCLContext &device;
    bool isComplete = false;
    std::list<Listing> barostats;
    DerivativeReader derivatives;
};

} // namespace

KernelImpl *wrapState(KernelImpl *stock, ContextImpl &context) {
    const std::unique_ptr<KernelImpl> replaced(stock);
    if (!isExactly<StockStateKernel>(*stock))
        fail("this OpenMM keeps a Context's state with a kernel that the plugin does not know");
    return usesEngine(context) ? new DeviceStateKernel(context) : new StateKernel(context, false);
}

} // namespace clusterpair
