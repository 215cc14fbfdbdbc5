#include "Handover.h"

#include "Directory.h"
#include "Environment.h"
#include "IdleList.h"
#include "OpenMMClasses.h"
#include "PrivateMembers.h"
#include "Simulation.h"
#include "Wrapping.h"
#include "queries/StateGlobals.h"

#include "openmm/CompoundIntegrator.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

// Of a force or an integrator that the engine has declined.
std::string whyDeclined(const ContextImpl &context, const void *part) {
    for (const Listing *listing : Listing::findAll(context))
        if ((listing->force == part || listing->integrator == part) && !listing->onEngine &&
            !listing->reason.empty())
            return ": " + listing->reason;
    return "";
}

// A Context adds each step to its time, which rounds differently from adding their sum.
double timeAfter(const Departure &departure, const cp_replica_outcome &outcome) {
    double time = departure.time, sum = 0;
    for (long long step = 0; step < outcome.steps; step++) {
        time += departure.stepSize;
        sum += departure.stepSize;
    }
    return sum == outcome.time ? time : departure.time + outcome.time;
}

} // namespace

// A System deletes the force that it removes, so the forces are asked only now.
void Handover::start() {
    const ContextImpl &context = simulation.context;
    if (const Force *force = findForeignForce(context))
        whyForcesNeedHost =
            "the engine does not compute its " + className(*force) + whyDeclined(context, force);
    else if (openCLDataOf(simulation.context).contexts.size() > 1)
        whyForcesNeedHost = whyStepIsOpenMMs(context);
    std::map<std::string, int> counts;
    for (ForceImpl *impl : context.getForceImpls()) {
        const std::string name = className(impl->getOwner());
        if (factsOf(*impl).actsBetweenSteps)
            whyStepsNeedHost = "its " + name + " may act between the steps";
        if (++counts[name] > 1 && (name == "CMMotionRemover" || name == "AndersenThermostat"))
            whyStepsNeedHost = "it has several " + name + "s";
    }
}

// A subclass of CompoundIntegrator may do anything between the steps.
Integrator &Handover::currentIntegrator() const {
    Integrator *integrator = &simulation.context.getIntegrator();
    while (typeid(*integrator) == typeid(CompoundIntegrator)) {
        auto &compound = static_cast<CompoundIntegrator &>(*integrator);
        integrator = &compound.getIntegrator(compound.getCurrentIntegrator());
    }
    return *integrator;
}

std::string Handover::whyNoSteps() const {
    const Integrator &integrator = currentIntegrator();
    if (steppers.count(&integrator) == 0 || factsOf(integrator).runner != ClassFacts::Engine)
        return "its " + className(typeid(integrator)) + " cannot step in a batch" +
               whyDeclined(simulation.context, &integrator);
    return whyStepsNeedHost;
}

cp_integrator Handover::readSettings() const {
    const Integrator &integrator = currentIntegrator();
    cp_integrator settings = steppers.at(&integrator)->readSettings(integrator);
    for (const auto &addTo : stateUpdaters)
        addTo(settings);
    return settings;
}

std::optional<cp_integrator> Handover::foreseeSettings() const {
    const Integrator &integrator = currentIntegrator();
    if (steppers.count(&integrator) == 0)
        return std::nullopt;
    try {
        return steppers.at(&integrator)->readSettings(integrator);
    } catch (const OpenMMException &) {
        return std::nullopt; // The user may yet mend them. Otherwise the step tells.
    }
}

std::string Handover::whyNoReplica(bool stepping) {
    if (!whyForcesNeedHost.empty())
        return whyForcesNeedHost;
    if (std::string reason = stepping ? whyNoSteps() : ""; !reason.empty())
        return reason;
    const cp_integrator settings = stepping ? readSettings() : cp_integrator{};
    const char *reason = cp_why_no_replica(simulation.get(), stepping ? &settings : nullptr);
    return reason != nullptr ? reason : "";
}

bool Handover::isLike(Handover &other) {
    const cp_integrator own = readSettings(), others = other.readSettings();
    return cp_are_alike(simulation.get(), &own, other.simulation.get(), &others);
}

void Handover::load(cp_replicas *set, int replica, bool stepping, int stream, Departure &departure) {
    if (const std::string reason = whyNoReplica(stepping); !reason.empty())
        failCall("this Context can have no replicas: ", reason);
    if (!hasPositions(simulation.context))
        throw OpenMMException("Particle positions have not been set");
    simulation.refreshForces();
    cp_integrator settings{};
    if (stepping) {
        steppers.at(&currentIntegrator())->prepareSteps(currentIntegrator());
        settings = readSettings();
        if (hasBarostat) // a new box unwraps the atoms
            setBox(simulation.context, cp_simulation_get_moment(simulation.get()).box);
    }
    simulation.call([&](cp_simulation *source, cp_error *error) {
        return cp_replicas_load(set, replica, source, stepping ? &settings : nullptr, stream, error);
    });
    departure.isStepping = stepping;
    departure.time = simulation.device.getTime();
    departure.stepSize = settings.step_size;
    departure.parameters = simulation.context.getParameters();
    departure.globalNames = globalNamesOf(simulation);
    departure.wrapping = wrappingByParticle(simulation.device);
}

// A replica wraps no atom.
void Handover::goBackTo(const Departure &departure) {
    setWrappingByParticle(simulation.device, departure.wrapping);
    simulation.isUnwrapped = departure.wrapping.empty();
    for (const auto &[name, value] : departure.parameters)
        simulation.context.setParameter(name, value);
}

void Handover::store(cp_replicas *set, int replica, const Departure &departure) {
    if (const std::string reason = whyNoReplica(departure.isStepping); !reason.empty())
        failCall("this Context cannot take its replica back: ", reason);
    const cp_integrator settings = departure.isStepping ? readSettings() : cp_integrator{};
    cp_simulation *target = simulation.get();
    cp_error error;
    simulation.check(
        cp_replicas_store(set, replica, target, departure.isStepping ? &settings : nullptr, &error), error);
    simulation.takeMoment(cp_simulation_get_moment(target));
    goBackTo(departure);

    const cp_replica_outcome &outcome = *cp_replicas_outcome(set, replica);
    simulation.device.setTime(timeAfter(departure, outcome));
    simulation.context.systemChanged(); // the integrator drops the forces that it has kept
    if (departure.isStepping)
        steppers.at(&currentIntegrator())->followSteps(currentIntegrator(), outcome);
    if (outcome.steps > 0) {
        simulation.device.getIntegrationUtilities().setNextStepSize(outcome.step_size);
        recordThatEngineRan();
    }
    if (outcome.status == CP_OK)
        reorderIfDue(simulation.device, outcome.steps);
}

} // namespace clusterpair
