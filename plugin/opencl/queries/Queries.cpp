#include "Queries.h"

#include "Directory.h"
#include "MoleculeSurvey.h"
#include "OpenMMClasses.h"
#include "PrivateMembers.h"
#include "Simulation.h"

#include "openmm/internal/ForceImpl.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

constexpr unsigned allGroups = ~0U;

// Returns the forces' numbers in the simulation. Throws if there are no positions, and otherwise gives them
// to every device.
std::vector<int> prepareQuery(Simulation &simulation, const ForceList &forces) {
    ContextImpl &context = simulation.context;
    if (!hasPositions(context) || openCLDataOf(context).contexts.size() > 1) {
        context.calcForcesAndEnergy(false, false, 0);
        openCLDataOf(context).syncContexts();
    }
    simulation.pairForces.refresh();
    std::vector<int> numbers(forces.size());
    for (size_t i = 0; i < forces.size(); i++)
        numbers[i] = simulation.pairForces.numberOf(*findOnEngine(context, *forces[i]));
    return numbers;
}

cp_choice choose(const std::vector<int> &numbers, unsigned groups) {
    return {numbers.data(), static_cast<int>(numbers.size()), groups};
}

} // namespace

PairForce *findOnEngine(ContextImpl &context, const Force &force) {
    for (const Listing *listing : Listing::findAll(context))
        if (&listing->context == &context && listing->force == &force)
            return dynamic_cast<PairForce *>(&listing->kernel);
    return nullptr;
}

void surveyMolecules(ContextImpl &context) {
    ForceList others;
    bool isPeriodic = false;
    for (const ForceImpl *impl : context.getForceImpls()) {
        const Force &force = impl->getOwner();
        const bool isOnEngine = findOnEngine(context, force) != nullptr;
        isPeriodic |= isOnEngine && force.usesPeriodicBoundaryConditions();
        if (!isOnEngine || isImplicitSolvent(force))
            others.push_back(&force);
    }
    if (isPeriodic)
        Simulation::of(context).pairForces.molecules = std::make_shared<MoleculeSurvey>(context, others);
}

cp_result sumDetails(ContextImpl &context, const ForceList &forces) {
    Simulation &simulation = Simulation::of(context);
    cp_result result;
    simulation.call(cp_simulation_details, choose(prepareQuery(simulation, forces), allGroups), &result);
    return result;
}

void sumGroupEnergies(ContextImpl &context, const ForceList &forces, cp_group_list first,
                      cp_group_list second, bool reciprocal, double *energies) {
    Simulation &simulation = Simulation::of(context);
    const std::vector<int> numbers = prepareQuery(simulation, forces);
    const OpenCLContext &device = simulation.device;
    const cp_group_lists lists = {
        {first, second}, device.getNumAtoms(), device.getAtomIndex().data(), simulation.reorderings};
    std::shared_ptr<cp_grouping> &kept = simulation.pairForces.grouping;
    if (!cp_grouping_is_of(kept.get(), &lists)) {
        cp_grouping *created = nullptr;
        callEngine(cp_grouping_create, &lists, &created);
        kept.reset(created, cp_grouping_destroy);
    }
    simulation.call(cp_simulation_group_energies, choose(numbers, allGroups), kept.get(), reciprocal,
                    energies);
}

std::array<Vec3, 3> sumPressure(ContextImpl &context, const ForceList &forces, bool aboutCentersOfMass) {
    Simulation &simulation = Simulation::of(context);
    const int groups = context.getIntegrator().getIntegrationForceGroups();
    MoleculeSurvey *survey = simulation.pairForces.molecules.get();
    if (survey == nullptr)
        fail("the pressure tensor needs a periodic box, but no pair force of the System uses one");
    const cp_molecules molecules = survey->select(groups);
    cp_pressure pressure;
    simulation.call(cp_simulation_pressure, choose(prepareQuery(simulation, forces), groups), &molecules,
                    aboutCentersOfMass, &pressure);
    if (pressure.broken_tie >= 0)
        survey->failForTie(pressure.broken_tie, simulation.device.getAtomIndex());
    Vec3 a, b, c;
    context.getPeriodicBoxVectors(a, b, c);
    std::array<Vec3, 3> rows;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            rows[i][j] = pressure.times_volume[i][j] / (a[0] * b[1] * c[2]);
    return rows;
}

} // namespace clusterpair
