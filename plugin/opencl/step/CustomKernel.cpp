// The kernel of a CustomIntegrator: the engine's if it covers the integrator, and otherwise OpenMM's.
#include "CustomProgram.h"
#include "Directory.h"
#include "Environment.h"
#include "Kernels.h"
#include "Molecules.h"
#include "Mover.h"
#include "queries/DerivativeReader.h"

#include "openmm/kernels.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

static_assert(sizeof(Vec3) == 3 * sizeof(double));

class CustomKernel : public IntegrateCustomStepKernel, Stepper {
public:
    CustomKernel(IntegrateCustomStepKernel *stock, ContextImpl &context)
        : IntegrateCustomStepKernel(Name(), context.getPlatform()), simulation(Simulation::of(context)),
          stock(stock), derivatives(context) {}

    void initialize(const System &system, const CustomIntegrator &integrator) override {
        std::string reason = whyStepIsOpenMMs(simulation.context);
        try {
            if (reason.empty())
                translation = std::make_unique<CustomProgram>(simulation.context, integrator);
        } catch (const std::exception &declined) {
            reason = declined.what(); // of a faulty integrator, OpenMM's kernel will complain in its time
        }
        if (translation)
            takeOver(integrator);
        else
            stock->initialize(system, integrator);
        listing.emplace(*this, simulation.context, integrator, program != nullptr, reason);
    }

    void execute(ContextImpl &context, CustomIntegrator &integrator, bool &forcesAreValid) override {
        if (program == nullptr)
            return stock->execute(context, integrator, forcesAreValid);
        const Promises::Step step(simulation.promises);
        prepareSteps(integrator);
        const cp_integrator settings = readSettings(integrator);
        stepping = &integrator;
        isUnchanged = &forcesAreValid;
        simulation.device.getIntegrationUtilities().setNextStepSize(settings.step_size);
        simulation.call(cp_simulation_run, &settings, 1);
        forcesAreValid = !simulation.device.getAtomsWereReordered();
    }

    double computeKineticEnergy(ContextImpl &context, CustomIntegrator &integrator,
                                bool &forcesAreValid) override {
        simulation.call(cp_simulation_prepare_read);
        if (program == nullptr)
            return stock->computeKineticEnergy(context, integrator, forcesAreValid);
        prepareSteps(integrator);
        double energy = 0;
        call(cp_program_kinetic_energy, integrator.getStepSize(), &energy);
        return energy;
    }

    void getGlobalVariables(ContextImpl &context, std::vector<double> &values) const override {
        if (program == nullptr)
            return stock->getGlobalVariables(context, values);
        values.resize(translation->ownGlobals.size());
        for (size_t i = 0; i < values.size(); i++)
            call(cp_program_get_global, translation->ownGlobals[i], &values[i]);
    }

    void setGlobalVariables(ContextImpl &context, const std::vector<double> &values) override {
        if (program == nullptr)
            return stock->setGlobalVariables(context, values);
        for (size_t i = 0; i < translation->ownGlobals.size(); i++)
            call(cp_program_set_global, translation->ownGlobals[i], values[i]);
    }

    void getPerDofVariable(ContextImpl &context, int variable, std::vector<Vec3> &values) const override {
        if (program == nullptr)
            return stock->getPerDofVariable(context, variable, values);
        values.resize(simulation.device.getNumAtoms());
        call(cp_program_get_variable, variable, reinterpret_cast<double *>(values.data()));
    }

    void setPerDofVariable(ContextImpl &context, int variable, const std::vector<Vec3> &values) override {
        if (program == nullptr)
            return stock->setPerDofVariable(context, variable, values);
        const size_t particles = simulation.device.getNumAtoms();
        if (values.size() != particles) // OpenMM checks only once the integrator is bound
            fail("a per-DOF variable has ", values.size(), " values, but there are ", particles,
                 " particles");
        call(cp_program_set_variable, variable, reinterpret_cast<const double *>(values.data()));
    }

private:
    template <class Function, class... Arguments> void call(Function function, Arguments... arguments) const {
        simulation.call(
            [&](cp_simulation *, cp_error *error) { return function(program, arguments..., error); });
    }

    void takeOver(const CustomIntegrator &integrator) {
        initializeWithMolecules(simulation.device, simulation.context.getSystem());
        simulation.device.getIntegrationUtilities().initRandomNumberGenerator(
            integrator.getRandomNumberSeed());
        seedGlobalDraws(integrator.getRandomNumberSeed());
        const cp_program_description description = translation->view();
        const cp_program_callbacks callbacks = {this, drawGlobals, share, hasChanged, ask, collect};
        simulation.call(cp_simulation_add_program, &description, &callbacks, &program);
        simulation.handover.steppers[&integrator] = this;
        recordThatEngineRan();
    }

    cp_integrator readSettings(const Integrator &integrator) override {
        cp_integrator settings = commonSettingsOf(integrator);
        settings.groups = groups.value_or(settings.groups);
        settings.program = program;
        return settings;
    }

    // OpenMM too reads the force groups and the kinetic energy once, on first use.
    void prepareSteps(const Integrator &integrator) override {
        if (!groups) {
            const cp_instruction kineticEnergy =
                translation->translateKineticEnergy(static_cast<const CustomIntegrator &>(integrator));
            call(cp_program_define_kinetic_energy, &kineticEnergy);
            groups = integrator.getIntegrationForceGroups();
        }
        int global = CP_FIRST_PARAMETER;
        for (const auto &[name, value] : simulation.context.getParameters())
            callEngine(cp_program_set_global, program, global++, value);
    }

    void followSteps(Integrator &integrator, const cp_replica_outcome &outcome) override {
        integrator.setStepSize(outcome.step_size);
        // Taking no steps outdates its copy of the globals.
        static_cast<CustomIntegrator &>(integrator).CustomIntegrator::step(0);
    }

    static CustomKernel &of(void *user) { return *static_cast<CustomKernel *>(user); }

    static cp_status share(void *user, int global, double value, cp_error *) {
        Simulation &simulation = of(user).simulation;
        return simulation.attempt([&] {
            if (global != CP_STEP_SIZE)
                return simulation.context.setParameter(
                    std::next(simulation.context.getParameters().begin(), global - CP_FIRST_PARAMETER)->first,
                    value);
            of(user).stepping->setStepSize(value);
            simulation.device.getIntegrationUtilities().setNextStepSize(value);
        });
    }

    static bool hasChanged(void *user) { return !std::exchange(*of(user).isUnchanged, true); }

    static cp_status ask(void *user, cp_error *) {
        return of(user).simulation.attempt([user] { of(user).derivatives.ask(); });
    }

    static cp_status collect(void *user, double *values, cp_error *) {
        return of(user).simulation.attempt([&] {
            std::map<std::string, double> named;
            of(user).derivatives.collect(named);
            for (const auto &[name, value] : of(user).simulation.context.getParameters())
                *values++ = named[name];
        });
    }

    Simulation &simulation;
    std::unique_ptr<IntegrateCustomStepKernel> stock;
    std::unique_ptr<CustomProgram> translation;
    cp_program *program = nullptr; // the simulation's
    std::optional<unsigned> groups;
    DerivativeReader derivatives;
    CustomIntegrator *stepping = nullptr; // these two are of the present step
    bool *isUnchanged = nullptr;          // OpenMM clears it whenever the Context's state is set
    std::optional<Listing> listing;
};

} // namespace

KernelImpl *wrapCustomIntegrator(KernelImpl *stock, ContextImpl &context) {
    return usesEngine(context) ? new CustomKernel(static_cast<IntegrateCustomStepKernel *>(stock), context)
                               : stock;
}

} // namespace clusterpair
