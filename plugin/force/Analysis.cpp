// Finds the forces that a query is about, checks it, and passes it on to the engine.
#include "Analysis.h"

#include "ClusterPair.h"
#include "ClusterPairForceImpl.h"
#include "Errors.h"
#include "OpenMMClasses.h"
#include "Survey.h"
#include "clusterpair/queries.h"

#include "openmm/CustomNonbondedForce.h"
#include "openmm/internal/CustomGBForceImpl.h"
#include "openmm/internal/CustomNonbondedForceImpl.h"
#include "openmm/internal/GBSAOBCForceImpl.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

constexpr double barPerEnergyDensity = 1e25 / 6.02214076e23; // of one kJ/mol/nm^3

// As the Context was created, whatever has become of the forces since.
template <class... Impls> std::vector<const Force *> forcesOfKind(ContextImpl &context) {
    std::vector<const Force *> forces;
    for (const ForceImpl *impl : context.getForceImpls())
        if (((dynamic_cast<const Impls *>(impl) != nullptr) || ...))
            forces.push_back(&impl->getOwner());
    return forces;
}

std::vector<const Force *> forcesOnEngine(ContextImpl &context) {
    std::vector<const Force *> forces;
    for (const ForceImpl *impl : context.getForceImpls())
        if (isOpenCL(context.getPlatform()) && backend().runsOnEngine(context, impl->getOwner()))
            forces.push_back(&impl->getOwner());
    return forces;
}

// The Context's own NonbondedForces and CustomNonbondedForces, which must all be on the engine.
std::vector<const Force *> findPairForces(ContextImpl &context, const char *subject) {
    for (const KernelReport &report : survey(context)) {
        const bool counts = dynamic_cast<const NonbondedForce *>(report.force) != nullptr ||
                            dynamic_cast<const CustomNonbondedForce *>(report.force) != nullptr;
        if (counts && report.context == &context && !report.onEngine)
            fail(subject, " from the engine, but '", report.force->getName(),
                 "' is not on it: ", report.reason);
    }
    const std::vector<const Force *> forces = forcesOnEngine(context);
    if (forces.empty())
        fail(subject, " from the engine, but the System has no NonbondedForce or CustomNonbondedForce");
    for (const Force *force : forcesOfKind<NonbondedForceImpl>(context))
        if (!backend().runsOnEngine(context, *force))
            fail(subject,
                 " from the engine, but the Context has a NonbondedForce that is not on it, and that "
                 "has been removed from the System");
    return forces;
}

size_t countEnergies(long long rows, long long columns) {
    if (rows < 0 || columns < 0 || rows * columns > CP_MAX_GROUP_PAIRS)
        fail("there are ", rows, " by ", columns, " groups, but the limit is ", CP_MAX_GROUP_PAIRS,
             " pairs of them");
    return static_cast<size_t>(CP_GROUP_TERM_COUNT * rows * columns);
}

struct FlatGroups {
    explicit FlatGroups(const std::vector<std::vector<int>> &groups) {
        for (const std::vector<int> &group : groups) {
            sizes.push_back(static_cast<int>(group.size()));
            atoms.insert(atoms.end(), group.begin(), group.end());
        }
    }
    cp_group_list view() const { return {static_cast<int>(sizes.size()), sizes.data(), atoms.data()}; }

    std::vector<int> sizes, atoms;
};

} // namespace

std::vector<const Force *> chooseForces(ContextImpl &context, const Force *wanted) {
    const std::vector<const Force *> all = forcesOnEngine(context);
    if (wanted == nullptr ? !all.empty() : std::find(all.begin(), all.end(), wanted) != all.end())
        return wanted == nullptr ? all : std::vector{wanted};
    std::string refusal = wanted == nullptr
                              ? "the System has no pair force"
                              : "'" + wanted->getName() + "' is not a pair force of this Context";
    for (const KernelReport &report : survey(context)) {
        const bool isPair = report.force != nullptr && isPairForce(*report.force);
        if (report.context == &context && isPair && (wanted == nullptr || report.force == wanted))
            refusal = "'" + report.force->getName() + "' is not on it: " + report.reason;
    }
    fail("the virial and the energy terms come from the engine, but ", refusal);
}

Report computeReport(Context &context, const Force *wanted) {
    ContextImpl &impl = completeImplOf(context);
    const std::vector<const Force *> forces = chooseForces(impl, wanted);
    const std::vector<const Force *> custom =
        forcesOfKind<CustomNonbondedForceImpl, CustomGBForceImpl, GBSAOBCForceImpl>(impl);
    return {backend().evaluateDetails(impl, forces),
            std::find_first_of(forces.begin(), forces.end(), custom.begin(), custom.end()) != forces.end()};
}

void computeInteractionEnergies(Context &context, cp_group_list first, cp_group_list second, bool reciprocal,
                                double *energies) {
    ContextImpl &impl = completeImplOf(context);
    countEnergies(first.count, second.count);
    const std::vector<const Force *> forces = findPairForces(impl, "interaction energies come");
    if (!forcesOfKind<CustomGBForceImpl, GBSAOBCForceImpl>(impl).empty())
        fail("the Context has implicit solvent, whose energy depends on all the atoms at once and so cannot "
             "be split between groups. For the other terms, use a Context without the GBSAOBCForce or "
             "CustomGBForce");
    backend().evaluateGroups(impl, forces, first, second, reciprocal, energies);
}

} // namespace clusterpair

namespace OpenMM::ClusterPair {

std::vector<double> getInteractionEnergies(Context &context, const std::vector<std::vector<int>> &first,
                                           const std::vector<std::vector<int>> &second, bool reciprocal) {
    static_assert(static_cast<int>(NumInteractionTerms) == CP_GROUP_TERM_COUNT);
    const clusterpair::FlatGroups rows(first), columns(second);
    std::vector<double> energies(clusterpair::countEnergies(rows.view().count, columns.view().count));
    clusterpair::computeInteractionEnergies(context, rows.view(), columns.view(), reciprocal,
                                            energies.data());
    return energies;
}

std::array<Vec3, 3> getPressureTensor(Context &context, bool centerOfMass) {
    ContextImpl &impl = clusterpair::completeImplOf(context);
    const std::vector<const Force *> forces = clusterpair::findPairForces(impl, "the pressure tensor comes");
    std::array<Vec3, 3> rows = clusterpair::backend().evaluatePressure(impl, forces, centerOfMass);
    for (Vec3 &row : rows)
        row *= clusterpair::barPerEnergyDensity;
    return rows;
}

} // namespace OpenMM::ClusterPair
