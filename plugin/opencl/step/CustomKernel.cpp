// The kernel of a CustomIntegrator: the engine's if it covers the integrator, and otherwise OpenMM's.
#include "CustomRunner.h"
#include "Directory.h"
#include "Environment.h"
#include "Errors.h"
#include "OpenMMClasses.h"
#include "StepKernels.h"

#include "openmm/kernels.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

static_assert(sizeof(Vec3) == 3 * sizeof(double));

class CustomKernel : public IntegrateCustomStepKernel {
public:
    CustomKernel(IntegrateCustomStepKernel *stock, ContextImpl &context)
        : IntegrateCustomStepKernel(Name(), context.getPlatform()), context(context), stock(stock) {}

    void initialize(const System &system, const CustomIntegrator &integrator) override {
        std::string reason = whyStepIsOpenMMs(context);
        std::optional<CustomProgram> program;
        try {
            if (reason.empty())
                program.emplace(context, integrator);
        } catch (const std::exception &declined) {
            reason = declined.what(); // of a faulty integrator, OpenMM's kernel will complain in its time
        }
        if (program)
            takeOver(std::move(*program), integrator);
        else
            stock->initialize(system, integrator);
        listing.emplace(*this, context, integrator, runner != nullptr, reason);
    }

    void execute(ContextImpl &, CustomIntegrator &integrator, bool &forcesAreValid) override {
        if (runner)
            runner->step(integrator, forcesAreValid);
        else
            stock->execute(context, integrator, forcesAreValid);
    }

    double computeKineticEnergy(ContextImpl &, CustomIntegrator &integrator, bool &forcesAreValid) override {
        Simulation::of(context).call(cp_simulation_prepare_read);
        return runner ? runner->computeKineticEnergy(integrator)
                      : stock->computeKineticEnergy(context, integrator, forcesAreValid);
    }

    void getGlobalVariables(ContextImpl &, std::vector<double> &values) const override {
        if (!runner)
            return stock->getGlobalVariables(context, values);
        values.resize(globalNames.size());
        for (size_t i = 0; i < globalNames.size(); i++)
            values[i] = runner->settledGlobal(globalNames[i]);
    }

    void setGlobalVariables(ContextImpl &, const std::vector<double> &values) override {
        if (!runner)
            return stock->setGlobalVariables(context, values);
        for (size_t i = 0; i < globalNames.size(); i++)
            runner->settledGlobal(globalNames[i]) = values[i];
    }

    void getPerDofVariable(ContextImpl &, int variable, std::vector<Vec3> &values) const override {
        if (!runner)
            return stock->getPerDofVariable(context, variable, values);
        values.resize(firstDeviceOf(context).getNumAtoms());
        callEngine(cp_custom_step_get_variable, runner->getHandle(), variable,
                   reinterpret_cast<double *>(values.data()));
    }

    void setPerDofVariable(ContextImpl &, int variable, const std::vector<Vec3> &values) override {
        if (!runner)
            return stock->setPerDofVariable(context, variable, values);
        const size_t particles = firstDeviceOf(context).getNumAtoms();
        if (values.size() != particles) // OpenMM checks only once the integrator is bound
            fail("a per-DOF variable has ", values.size(), " values, but there are ", particles,
                 " particles");
        callEngine(cp_custom_step_set_variable, runner->getHandle(), variable,
                   reinterpret_cast<const double *>(values.data()));
    }

private:
    void takeOver(CustomProgram program, const CustomIntegrator &integrator) {
        OpenCLContext &device = firstDeviceOf(context);
        device.initializeContexts();
        device.getIntegrationUtilities().initRandomNumberGenerator(integrator.getRandomNumberSeed());
        seedGlobalDraws(integrator.getRandomNumberSeed());
        Stepper &stepper = shim.emplace(Stepper{Simulation::of(context)});
        recordThatEngineRan();
        // A CompoundIntegrator or a subclass may do anything between the steps.
        if (&context.getIntegrator() == &integrator && typeid(integrator) == typeid(CustomIntegrator) &&
            forcesAllowFusedSteps(context))
            cp_simulation_take_whole_steps(stepper.simulation.get());
        runner = std::make_unique<CustomRunner>(context, stepper, std::move(program),
                                                integrator.getNumPerDofVariables());
        for (int i = 0; i < integrator.getNumGlobalVariables(); i++)
            globalNames.push_back(integrator.getGlobalVariableName(i));
    }

    ContextImpl &context;
    std::unique_ptr<IntegrateCustomStepKernel> stock;
    std::optional<Stepper> shim;
    std::unique_ptr<CustomRunner> runner;
    std::vector<std::string> globalNames;
    std::optional<Listing> listing;
};

} // namespace

KernelImpl *wrapCustomIntegrator(KernelImpl *stock, ContextImpl &context) {
    return usesEngine(context) ? new CustomKernel(static_cast<IntegrateCustomStepKernel *>(stock), context)
                               : stock;
}

} // namespace clusterpair
