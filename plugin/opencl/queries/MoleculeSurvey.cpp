#include "MoleculeSurvey.h"

#include "Errors.h"
#include "Linkage.h"
#include "OpenMMClasses.h"
#include "TermAtoms.h"

#include "openmm/CustomCentroidBondForce.h"
#include "openmm/internal/ForceImpl.h"

#include <algorithm>
#include <atomic>
#include <cmath>

using namespace OpenMM;

namespace clusterpair {
namespace {

template <class... Parts> [[noreturn]] void refuse(const Parts &...parts) {
    fail("the pressure tensor would be wrong, because ", parts...);
}

long long nextVersion() {
    static std::atomic<long long> last;
    return ++last;
}

// OpenMM lists every pair of atoms between two centroids, also of a nested force, which can take gigabytes. A
// force that nests others is refused if it is integrated, and otherwise holds nothing together.
void linkBonded(const ForceImpl &impl, Linkage &linkage) {
    const Force &force = impl.getOwner();
    if (const auto *centroids = dynamic_cast<const CustomCentroidBondForce *>(&force)) {
        if (centroids->getNumGroupsPerBond() > 1)
            visitTerms(force, [&](const std::vector<int> &atoms) { linkage.link(atoms); });
    } else if (forcesInside(force).empty()) {
        for (const auto &[first, second] : impl.getBondedParticles())
            linkage.link(first, second);
    }
}

} // namespace

MoleculeSurvey::MoleculeSurvey(ContextImpl &context, const std::vector<const Force *> &others) {
    const System &system = context.getSystem();
    Linkage linkage(system);
    for (const ForceImpl *impl : context.getForceImpls())
        linkBonded(*impl, linkage);
    count = linkage.numberMolecules(moleculeOfAtom);
    for (int atom = 0; atom < system.getNumParticles(); atom++) {
        const double mass = system.getParticleMass(atom);
        masses.push_back(std::isinf(mass) ? 0 : mass); // either way it is frozen
    }
    for (const Force *force : others)
        forces.push_back(examine(*force));
}

MoleculeSurvey::OtherForce MoleculeSurvey::examine(const Force &force) const {
    OtherForce own = {force.getName(), force.getForceGroup(), "", {}};
    if (isImplicitSolvent(force)) {
        own.objection = "is implicit solvent, whose step at the cutoff is no sum over pairs";
        return own;
    }
    const std::string doubt = visitTerms(force, [&](const std::vector<int> &atoms) {
        for (size_t i = 1; i < atoms.size() && own.objection.empty(); i++) {
            if (moleculeOfAtom.at(atoms[i]) != moleculeOfAtom.at(atoms[0]))
                own.objection = "acts between the molecules of the particles " + std::to_string(atoms[0]) +
                                " and " + std::to_string(atoms[i]) + ", and is no pair force of the engine's";
            if (force.usesPeriodicBoundaryConditions())
                own.ties.push_back({atoms[i - 1], atoms[i]});
        }
    });
    if (own.objection.empty() && !doubt.empty())
        own.objection = "is no pair force of the engine's, and " + doubt;
    return own;
}

cp_molecules MoleculeSurvey::select(int groups) {
    if (version == 0 || groups != selectedGroups) {
        version = 0;
        ties.clear();
        tieOwners.clear();
        for (const OtherForce &force : forces) {
            if ((groups >> force.group & 1) == 0)
                continue;
            if (!force.objection.empty())
                refuse("'", force.name, "' ", force.objection);
            ties.insert(ties.end(), force.ties.begin(), force.ties.end());
            tieOwners.emplace_back(ties.size(), force.name);
        }
        selectedGroups = groups;
        version = nextVersion();
    }
    return {version,
            count,
            moleculeOfAtom.data(),
            masses.data(),
            static_cast<int>(ties.size()),
            reinterpret_cast<const int (*)[2]>(ties.data())};
}

void MoleculeSurvey::failForTie(int tie, const std::vector<int> &atomAtPlace) const {
    const auto owner = std::find_if(tieOwners.begin(), tieOwners.end(),
                                    [&](const auto &each) { return static_cast<size_t>(tie) < each.first; });
    refuse("'", owner->second, "' bonds the particles ", atomAtPlace[ties[tie][0]], " and ",
           atomAtPlace[ties[tie][1]], " across the periodic box. Make the molecule whole, if it has an end");
}

} // namespace clusterpair
