// LocalEnergyMinimizer on the engine.
#include "Environment.h"
#include "Kernels.h"
#include "Minimizing.h"
#include "PrivateMembers.h"
#include "Simulation.h"

#include "openmm/LocalEnergyMinimizer.h"
#include "openmm/kernels.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

class MinimizerKernel : public MinimizeKernel {
public:
    explicit MinimizerKernel(ContextImpl &context)
        : MinimizeKernel(Name(), context.getPlatform()), simulation(Simulation::of(context)),
          device(simulation.device) {}

    void initialize(const System &) override { recordThatEngineRan(); }

    void execute(ContextImpl &context, double tolerance, int maxIterations,
                 MinimizationReporter *given) override {
        if (!hasPositions(context))
            throw OpenMMException("Particle positions have not been set");
        Audience audience{*this, given};
        const cp_minimization task = {
            tolerance,
            context.getIntegrator().getConstraintTolerance(),
            maxIterations,
            static_cast<unsigned>(context.getIntegrator().getIntegrationForceGroups()),
            given != nullptr ? report : nullptr,
            &audience};
        forgetLists(context); // the simulation knows nothing of those nested in it
        cp_progress progress{};
        cp_error error;
        const cp_status status = cp_simulation_minimize(simulation.get(), &task, &progress, &error);
        context.systemChanged(); // the integrator drops the forces that it has kept
        simulation.check(status, error);
        if (progress.constraint_error > task.constraint_tolerance)
            context.applyConstraints(task.constraint_tolerance); // which warns if they cannot be met
    }

private:
    struct Audience {
        MinimizerKernel &kernel;
        MinimizationReporter *reporter;
    };

    static cp_status report(void *user, const cp_progress *progress, const double *gradient, bool *stops,
                            cp_error *) {
        const Audience &audience = *static_cast<Audience *>(user);
        MinimizerKernel &kernel = audience.kernel;
        // A reporter may set the positions, to read a State. The search goes on with its own, which are in
        // the present order and wrapping.
        std::vector<mm_int4> cells;
        const cp_status status = kernel.simulation.attempt([&] {
            cells = kernel.device.getPosCellOffsets();
            *stops = kernel.callReporter(*audience.reporter, *progress, gradient);
        });
        if (!cells.empty())
            kernel.device.getPosCellOffsets().swap(cells);
        return status;
    }

    bool callReporter(MinimizationReporter &reporter, const cp_progress &progress,
                      const double *gradientBySlot) const {
        std::vector<Vec3> positions;
        simulation.context.getPositions(positions);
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
        const bool stops = reporter.report(progress.iterations - 1, x, gradient, values);
        if (device.getAtomIndex() != particles)
            fail("a MinimizationReporter made OpenMM reorder its atoms, by taking steps or by updating "
                 "parameters. Set the positions again, and make such changes between minimizations");
        return stops;
    }

    Simulation &simulation;
    OpenCLContext &device;
};

} // namespace

bool minimizesOnEngine(ContextImpl &context) {
    return usesEngine(context) &&
           (Simulation::findStepping(context) != nullptr || openCLDataOf(context).contexts.size() > 1);
}

KernelImpl *chooseMinimizer(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    return minimizesOnEngine(context) ? new MinimizerKernel(context)
                                      : wrapMinimizer(owned.release(), context);
}

} // namespace clusterpair
