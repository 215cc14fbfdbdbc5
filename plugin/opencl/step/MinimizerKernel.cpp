#include "MinimizerKernel.h"

#include "Environment.h"
#include "Errors.h"
#include "Minimizing.h"
#include "PrivateMembers.h"
#include "StateKernel.h"
#include "Stepper.h"
#include "Warnings.h"

#include "clusterpair/minimizer.h"

#include "openmm/LocalEnergyMinimizer.h"
#include "openmm/kernels.h"

#include <exception>
#include <iomanip>

using namespace OpenMM;

namespace clusterpair {
namespace {

// OpenMM's default. A tighter tolerance may be beyond the precision, which is no news.
constexpr double forceWorthAWarning = 10;

// The host's part in one minimization. No exception may pass through the engine's frames.
struct Job {
    ContextImpl &context;
    OpenCLContext &device;
    Stepper *energyKeeper; // null if an evaluation returns its whole energy
    MinimizationReporter *reporter;
    std::exception_ptr failure;

    template <class Action> cp_status attempt(Action action) noexcept {
        try {
            action();
            return CP_OK;
        } catch (...) {
            failure = std::current_exception();
            return CP_BAD_INPUT;
        }
    }

    void keepEnergyOnDevice(bool keeps) const {
        if (energyKeeper != nullptr)
            energyKeeper->keepsEnergyOnDevice = keeps;
    }

    static cp_status evaluate(void *user, double *energy, cp_error *) {
        Job &job = *static_cast<Job *>(user);
        job.keepEnergyOnDevice(true);
        const cp_status status = job.attempt([&] {
            job.context.computeVirtualSites();
            *energy = job.context.calcForcesAndEnergy(
                true, true, job.context.getIntegrator().getIntegrationForceGroups());
        });
        job.keepEnergyOnDevice(false);
        return status;
    }

    static cp_status report(void *user, const cp_progress *progress, const double *gradient, bool *stops,
                            cp_error *) {
        Job &job = *static_cast<Job *>(user);
        // A reporter may set the positions, to read a State. The search goes on with its own, which are in
        // the present order and wrapping.
        std::vector<mm_int4> cells;
        const cp_status status = job.attempt([&] {
            cells = job.device.getPosCellOffsets();
            *stops = job.callReporter(*progress, gradient);
        });
        if (!cells.empty())
            job.device.getPosCellOffsets().swap(cells);
        return status;
    }

    bool callReporter(const cp_progress &progress, const double *gradientBySlot) const {
        std::vector<Vec3> positions;
        context.getPositions(positions);
        const std::vector<int> particles = device.getAtomIndex();
        std::vector<double> x(3 * positions.size()), gradient(x.size());
        for (size_t slot = 0; slot < positions.size(); slot++)
            for (int axis = 0; axis < 3; axis++) {
                x[3 * slot + axis] = positions[slot][axis];
                gradient[3 * static_cast<size_t>(particles[slot]) + axis] = gradientBySlot[3 * slot + axis];
            }
        // The constraints hold throughout, so there are no restraints.
        std::map<std::string, double> values = {{"system energy", progress.energy},
                                                {"restraint energy", 0},
                                                {"restraint strength", 0},
                                                {"max constraint error", progress.constraint_error}};
        device.setStepsSinceReorder(0); // or setPositions might reorder
        const bool stops = reporter->report(progress.iterations - 1, x, gradient, values);
        if (device.getAtomIndex() != particles)
            fail("a MinimizationReporter made OpenMM reorder its atoms, by taking steps or by updating "
                 "parameters. Set the positions again, and make such changes between minimizations");
        return stops;
    }
};

void tellOf(cp_outcome outcome, const cp_progress &progress, double tolerance) {
    if (outcome == CP_NOT_FINITE) // in OpenMM's words, which scripts look for
        throw OpenMMException("Energy or force at minimization starting point is infinite or NaN.");
    if (outcome == CP_UNBOUNDED)
        warnWithoutFailing("the energy has no minimum: it falls for as far as particles move, as under a "
                           "constant pull. The minimizer has put them back where they were.");
    if (outcome == CP_STALLED && !(progress.force <= std::max(tolerance, forceWorthAWarning))) {
        std::ostringstream text;
        text
            << "the minimizer can lower the energy no further, but the root mean square force is still "
            << std::setprecision(3) << progress.force
            << " kJ/mol/nm. The energy may have a jump or a kink there, charges may have collapsed onto each "
               "other, or a force may be NaN.";
        warnWithoutFailing(text.str());
    }
}

class MinimizerKernel : public MinimizeKernel {
public:
    explicit MinimizerKernel(ContextImpl &context)
        : MinimizeKernel(Name(), context.getPlatform()), device(firstDeviceOf(context)),
          stepper(Stepper::find(device)) {}

    void initialize(const System &system) override {
        const Topology topology = stepper != nullptr ? stepper->getTopology() : Topology(system);
        const cp_topology view = topology.view();
        const cp_host host = hostOf(device);
        const cp_coordinates coordinates = coordinatesOf(device);
        cp_minimizer *created = nullptr;
        callEngine(cp_minimizer_create, &host, &coordinates, &view, &created);
        handle.reset(created);
        recordThatEngineRan();
    }

    void execute(ContextImpl &context, double tolerance, int maxIterations,
                 MinimizationReporter *reporter) override {
        if (!hasPositions(context))
            throw OpenMMException("Particle positions have not been set");
        const bool keepsEnergy = stepper != nullptr && stepper->framesEvaluations;
        Job job{context, device, keepsEnergy ? stepper : nullptr, reporter, nullptr};
        const cp_minimization task = {tolerance,
                                      context.getIntegrator().getConstraintTolerance(),
                                      maxIterations,
                                      device.getLongForceBuffer().getDeviceBuffer()(),
                                      device.getPaddedNumAtoms(),
                                      keepsEnergy ? device.getEnergyBuffer().getDeviceBuffer()() : nullptr,
                                      static_cast<int>(device.getEnergyBuffer().getSize()),
                                      &job,
                                      Job::evaluate,
                                      reporter != nullptr ? Job::report : nullptr};
        forgetLists(context); // so that the bits follow from the positions alone
        cp_outcome outcome{};
        cp_progress progress{};
        cp_error error;
        const cp_status status = cp_minimize(handle.get(), &task, &outcome, &progress, &error);
        context.systemChanged(); // the integrator drops the forces that it has kept
        context.computeVirtualSites();
        if (job.failure)
            std::rethrow_exception(job.failure);
        checkStatus(status, error);
        tellOf(outcome, progress, tolerance);
        if (progress.constraint_error > task.constraint_tolerance)
            context.applyConstraints(task.constraint_tolerance); // which warns if they cannot be met
    }

private:
    OpenCLContext &device;
    Stepper *const stepper; // null with several devices
    Owned<cp_minimizer> handle{nullptr, cp_minimizer_destroy};
};

} // namespace

bool minimizesOnEngine(ContextImpl &context) {
    return usesEngine(context) &&
           (Stepper::find(firstDeviceOf(context)) != nullptr || openCLDataOf(context).contexts.size() > 1);
}

KernelImpl *chooseMinimizer(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    return minimizesOnEngine(context) ? new MinimizerKernel(context)
                                      : wrapMinimizer(owned.release(), context);
}

} // namespace clusterpair
