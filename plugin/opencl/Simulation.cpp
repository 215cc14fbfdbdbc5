#include "Simulation.h"

#include "Compiling.h"
#include "Directory.h"
#include "DriverCheck.h"
#include "Environment.h"
#include "OpenMMClasses.h"
#include "Sites.h"
#include "bonded/BondedSet.h"

#include "openmm/CustomIntegrator.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

// Runs after OpenMM has queued its other forces and before it reads the sums.
class Finish : public ComputeContext::ForcePostComputation {
public:
    explicit Finish(Simulation &simulation) : simulation(simulation) {}
    double computeForceAndEnergy(bool wantsForces, bool wantsEnergy, int groups) override {
        return simulation.finishForces(wantsForces, wantsEnergy, groups);
    }

private:
    Simulation &simulation;
};

std::string identify(OpenCLContext &device) {
    return device.getDevice().getInfo<CL_DEVICE_NAME>() + " (driver " +
           device.getDevice().getInfo<CL_DRIVER_VERSION>() + ")";
}

std::vector<cp_host> checkedHosts(const std::vector<OpenCLContext *> &devices) {
    std::vector<cp_host> hosts;
    for (OpenCLContext *device : devices) {
        if (identify(*device) != identify(*devices[0]))
            fail("devices that share a Context must be alike, so that they sort the atoms alike, but one is ",
                 identify(*devices[0]), " and another is ", identify(*device));
        hosts.push_back(hostOf(*device));
    }
    checkDriver(*devices[0]);
    return hosts;
}

} // namespace

Simulation::Simulation(ContextImpl &context, bool heedsShortcuts)
    : context(context), device(firstDeviceOf(context)), isNested(!Listing::findAll(context).empty()),
      isStepping(whyStepIsOpenMMs(context).empty()), shelf(shelfFor(device)) {
    // OpenMM swaps only identical molecules, so each place keeps its mass and its constraints.
    const System &system = context.getSystem();
    std::vector<double> masses(system.getNumParticles());
    std::vector<cp_constraint> constraints(system.getNumConstraints());
    for (int i = 0; i < system.getNumParticles(); i++)
        masses[i] = system.getParticleMass(i);
    for (int i = 0; i < system.getNumConstraints(); i++)
        system.getConstraintParameters(i, constraints[i].atoms[0], constraints[i].atoms[1],
                                       constraints[i].length);
    const Sites sites(system);
    if (const std::vector<Simulation *> others = findAll(context); !others.empty())
        outer = others[0];
    const std::vector<cp_host> hosts = checkedHosts(openCLDataOf(context).contexts);
    const cp_setup setup = {hosts.data(),
                            static_cast<int>(hosts.size()),
                            coordinatesOf(device),
                            {system.getNumParticles(), system.getNumConstraints(), masses.data(),
                             constraints.data(), static_cast<int>(sites.sites.size()),
                             static_cast<int>(sites.parents.size()), sites.sites.data(),
                             sites.parents.data()},
                            callbacksFor(*this),
                            outer != nullptr ? outer->get() : nullptr,
                            heedsShortcuts,
                            dynamic_cast<const CustomIntegrator *>(&context.getIntegrator()) != nullptr,
                            shelf.get()};
    cp_simulation *created = nullptr;
    callEngine(cp_simulation_create, &setup, &created);
    handle.reset(created);
    device.addForce(new Sites(sites));
}

Simulation &Simulation::attachTo(ContextImpl &context, bool heedsShortcuts) {
    auto *simulation = new Simulation(context, heedsShortcuts);
    simulation->device.addReorderListener(simulation);
    if (openCLDataOf(context).contexts.size() == 1)
        simulation->device.addPostComputation(new Finish(*simulation));
    return *simulation;
}

Simulation *Simulation::find(const ContextImpl &context) {
    const auto *data = static_cast<const OpenCLPlatform::PlatformData *>(context.getPlatformData());
    for (ComputeContext::ReorderListener *listener : data->contexts[0]->getReorderListeners())
        if (auto *simulation = dynamic_cast<Simulation *>(listener))
            return simulation;
    return nullptr;
}

Simulation &Simulation::of(const ContextImpl &context) {
    Simulation *simulation = find(context);
    if (simulation == nullptr)
        fail("this Context does not use the engine");
    return *simulation;
}

Simulation *Simulation::findStepping(const ContextImpl &context) {
    Simulation *simulation = find(context);
    return simulation != nullptr && simulation->isStepping ? simulation : nullptr;
}

std::vector<Simulation *> Simulation::findAll(const ContextImpl &context) {
    std::vector<Simulation *> found;
    for (const Listing *listing : Listing::findAll(context))
        if (listing->isOfContext() && listing->onEngine)
            found.push_back(&of(listing->context));
    return found;
}

cp_simulation *Simulation::get() {
    if (outer != nullptr)
        outer->get();
    knownKineticEnergy.reset();
    promises.endIfOpen();
    const std::vector<OpenCLContext *> &devices = openCLDataOf(context).contexts;
    if (!hasBuffers && device.getEnergyBuffer().isInitialized()) { // once the integrator has them made
        for (size_t i = 0; i < devices.size(); i++) {
            const cp_buffers buffers = buffersOf(*devices[i]);
            cp_simulation_set_buffers(handle.get(), static_cast<int>(i), &buffers);
        }
        hasBuffers = true;
    }
    Vec3 a, b, c;
    device.getPeriodicBoxVectors(a, b, c);
    const cp_moment moment = {{{a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]}},
                              device.getStepCount(),
                              device.getComputeForceCount()};
    cp_simulation_set_moment(handle.get(), &moment);
    return handle.get();
}

void Simulation::takeMoment(const cp_moment &moment) {
    setBox(device, moment.box);
    device.setStepCount(moment.step_count);
    device.setComputeForceCount(static_cast<int>(moment.evaluation_count));
}

void Simulation::giveUpSteps() noexcept {
    cp_error later;
    (void)cp_simulation_promise_steps(handle.get(), 0, &later);
    failure = nullptr;
}

bool Simulation::invalidateMolecules(ComputeForceInfo *info, bool checksAtoms, bool checksGroups) {
    get();
    return device.invalidateMolecules(info, checksAtoms, checksGroups);
}

void Simulation::rehearse() {
    if (isNested) // the outer Context may compute its forces
        return;
    const std::optional<cp_integrator> settings = handover.foreseeSettings();
    cp_simulation_rehearse(get(), settings ? &*settings : nullptr, helpersFromEnvironment());
}

void Simulation::refreshForces() {
    pairForces.refresh();
    for (BondedSet *set : bondedSets)
        set->refreshGlobals();
    for (const std::function<void()> &refresh : collectives)
        refresh();
}

// One thread drives all the devices, which must sort in the same evaluations. They still work side by side.
double Simulation::beginForces(bool wantsForces, bool wantsEnergy) {
    const Promises::Part part(promises);
    const bool isShared = openCLDataOf(context).contexts.size() > 1;
    if (isShared)
        openCLDataOf(context).syncContexts(); // the devices' own threads queue the copies of the positions
    pairForces.refresh();
    recordThatEngineRan();
    const int groups = context.getLastForceGroups();
    double energy = 0;
    call(cp_simulation_begin_forces, evaluationOf(wantsForces, wantsEnergy, groups), &energy);
    return isShared ? energy + finishForces(wantsForces, wantsEnergy, groups) : energy;
}

double Simulation::finishForces(bool wantsForces, bool wantsEnergy, int groups) {
    double energy = 0;
    const double *derivatives = nullptr;
    call(cp_simulation_finish_forces, evaluationOf(wantsForces, wantsEnergy, groups), &energy, &derivatives);
    const std::vector<std::string> &names = device.getEnergyParamDerivNames();
    for (size_t i = 0; derivatives != nullptr && i < names.size(); i++)
        device.getEnergyParamDerivWorkspace()[names[i]] += derivatives[i];
    if (hasBondedTerms)
        recordThatEngineRan();
    return energy;
}

void Simulation::spreadForces(bool wantsForces, bool wantsEnergy, int groups) {
    call(cp_simulation_spread_forces, evaluationOf(wantsForces, wantsEnergy, groups));
    if (isNested) // the outer Context reads the buffer directly
        call(cp_simulation_complete_forces);
}

double Simulation::sumPotentialEnergy() {
    cp_energies energies{};
    call(cp_simulation_read_energies, &energies);
    knownKineticEnergy = energies.kinetic;
    return energies.potential;
}

double Simulation::kineticEnergy() {
    cp_energies energies = {0, knownKineticEnergy.value_or(0)};
    if (!knownKineticEnergy)
        call(cp_simulation_read_energies, &energies);
    call(cp_simulation_prepare_read);
    return energies.kinetic;
}

void Simulation::execute() {
    reorderings++;
    isUnwrapped = false;
    cp_simulation_forget_lists(handle.get());
    cp_simulation_forget_momentum(handle.get());
}

cp_evaluation evaluationOf(bool wantsForces, bool wantsEnergy, int groups) {
    return {static_cast<unsigned>((wantsForces ? CP_WANT_FORCES : 0) | (wantsEnergy ? CP_WANT_ENERGY : 0)),
            static_cast<unsigned>(groups)};
}

void forgetLists(const ContextImpl &context) {
    for (Simulation *simulation : Simulation::findAll(context))
        cp_simulation_forget_lists(simulation->get());
}

} // namespace clusterpair
