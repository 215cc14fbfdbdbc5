#include "Queries.h"

#include "Directory.h"
#include "Errors.h"
#include "Grouping.h"
#include "HostBuffers.h"
#include "MoleculeSurvey.h"
#include "PrivateMembers.h"

#include "openmm/internal/ForceImpl.h"

#include <utility>

using namespace OpenMM;

namespace clusterpair {

PairForce *findOnEngine(ContextImpl &context, const Force &force) {
    for (const Listing *listing : Listing::findAll(context))
        if (&listing->context == &context && listing->force == &force)
            return dynamic_cast<PairForce *>(&listing->kernel);
    return nullptr;
}

void surveyMolecules(ContextImpl &context) {
    std::vector<const PairForce *> pairForces;
    std::vector<const Force *> others;
    bool isPeriodic = false;
    for (const ForceImpl *impl : context.getForceImpls()) {
        const Force &force = impl->getOwner();
        if (const PairForce *own = findOnEngine(context, force)) {
            pairForces.push_back(own);
            isPeriodic |= force.usesPeriodicBoundaryConditions();
        } else {
            others.push_back(&force);
        }
    }
    if (!isPeriodic)
        return;
    const auto survey = std::make_shared<MoleculeSurvey>(context, others);
    for (const PairForce *force : pairForces)
        force->getEngine()->molecules = survey;
}

void sharePositions(ContextImpl &context) {
    if (hasPositions(context) && openCLDataOf(context).contexts.size() == 1)
        return;
    context.calcForcesAndEnergy(false, false, 0);
    openCLDataOf(context).syncContexts();
}

void sumGroupEnergies(ContextImpl &context, const Chosen &chosen, GroupList first, GroupList second,
                      bool reciprocal, double *energies) {
    sharePositions(context);
    const long long order = chosen.engines[0]->getReorderings();
    std::shared_ptr<const Grouping> &kept = chosen.engines[0]->grouping;
    if (kept == nullptr || !kept->isOf(first, second, order))
        kept = std::make_shared<const Grouping>(first, second, firstDeviceOf(context), order);
    const cp_grouping grouping = kept->view();
    bool adds = false;
    for (SharedEngine *engine : chosen.engines) {
        Evaluation evaluation = engine->planAside(chosen.members, ~0);
        for (cp_selection &selection : evaluation.selections)
            selection.reciprocal &= reciprocal;
        const DeviceEngine &part = engine->getParts()[0];
        const cp_request request = part.makeRequest(evaluation);
        engine->ask(cp_engine_group_energies, part.get(), &request, &grouping, std::exchange(adds, true),
                    energies);
    }
}

std::array<Vec3, 3> sumPressure(ContextImpl &context, const Chosen &chosen, bool aboutCentersOfMass) {
    const int groups = context.getIntegrator().getIntegrationForceGroups();
    MoleculeSurvey *survey = chosen.engines[0]->molecules.get();
    if (survey == nullptr)
        fail("the pressure tensor needs a periodic box, but no pair force of the System uses one");
    const cp_molecules molecules = survey->select(groups);
    sharePositions(context);
    cp_pressure_request details = {&molecules, coordinatesOf(firstDeviceOf(context)).velocities,
                                   aboutCentersOfMass};
    Vec3 a, b, c;
    context.getPeriodicBoxVectors(a, b, c);
    std::array<Vec3, 3> rows;
    for (SharedEngine *engine : chosen.engines) {
        const Evaluation evaluation = engine->planAside(chosen.members, groups);
        for (const DeviceEngine &part : engine->getParts()) {
            const cp_request request = part.makeRequest(evaluation);
            cp_pressure share;
            engine->ask(cp_engine_pressure, part.get(), &request, &details, &share);
            if (share.broken_tie >= 0)
                survey->failForTie(share.broken_tie, firstDeviceOf(context).getAtomIndex());
            details.velocities = nullptr; // the kinetic part counts once
            for (int i = 0; i < 3; i++)
                for (int j = 0; j < 3; j++)
                    rows[i][j] += share.times_volume[i][j] / (a[0] * b[1] * c[2]);
        }
    }
    return rows;
}

} // namespace clusterpair
