#include "Molecules.h"

#include "Linkage.h"

#include <numeric>
#include <utility>

using namespace OpenMM;

namespace clusterpair {
namespace {

struct Members : ComputeContext {
    using ComputeContext::forces, ComputeContext::molecules, ComputeContext::moleculeGroups;
    using ComputeContext::Molecule, ComputeContext::MoleculeGroup;
};

constexpr int nobody = -1;

// The first particle of each of the force's groups, or nobody.
std::vector<int> linkGroups(ComputeForceInfo &force, Linkage &linkage) {
    std::vector<int> leaders(force.getNumParticleGroups()), particles;
    for (int group = 0; group < static_cast<int>(leaders.size()); group++) {
        force.getParticlesInGroup(group, particles);
        linkage.link(particles);
        leaders[group] = particles.empty() ? nobody : particles[0];
    }
    return leaders;
}

std::vector<int> leadersOfConstraints(const System &system) {
    std::vector<int> leaders(system.getNumConstraints());
    int second = 0;
    double length = 0;
    for (int i = 0; i < system.getNumConstraints(); i++)
        system.getConstraintParameters(i, leaders[i], second, length);
    return leaders;
}

std::vector<Members::Molecule> findMolecules(const System &system,
                                             const std::vector<ComputeForceInfo *> &forces) {
    Linkage linkage(system);
    std::vector<std::vector<int>> leadersOfGroups;
    leadersOfGroups.reserve(forces.size());
    for (ComputeForceInfo *force : forces)
        leadersOfGroups.push_back(linkGroups(*force, linkage));
    std::vector<int> moleculeOfAtom, atoms(system.getNumParticles());
    std::iota(atoms.begin(), atoms.end(), 0);
    std::vector<Members::Molecule> molecules(linkage.numberMolecules(moleculeOfAtom),
                                             {{}, {}, std::vector<std::vector<int>>(forces.size())});

    const auto distribute = [&](const std::vector<int> &leaders, auto listOf) {
        constexpr int usualCount = 4; // so that a water's list is allocated once
        for (int item = 0; item < static_cast<int>(leaders.size()); item++) {
            if (leaders[item] == nobody)
                continue;
            std::vector<int> &list = *listOf(molecules[moleculeOfAtom.at(leaders[item])]);
            list.reserve(usualCount);
            list.push_back(item);
        }
    };
    distribute(atoms, [](Members::Molecule &molecule) { return &molecule.atoms; });
    distribute(leadersOfConstraints(system),
               [](Members::Molecule &molecule) { return &molecule.constraints; });
    for (size_t k = 0; k < forces.size(); k++)
        distribute(leadersOfGroups[k], [k](Members::Molecule &molecule) { return &molecule.groups[k]; });
    return molecules;
}

bool swapsOnlyLikeAtoms(const std::vector<int> &order, const std::vector<Members::MoleculeGroup> &groups) {
    std::vector<int> likeness(order.size(), nobody); // the same atom of the group's first molecule
    for (const Members::MoleculeGroup &group : groups)
        for (const int offset : group.offsets)
            for (const int atom : group.atoms)
                likeness[offset + atom] = group.offsets[0] + atom;
    for (size_t place = 0; place < order.size(); place++)
        if (static_cast<size_t>(order[place]) >= order.size() || likeness[order[place]] != likeness[place])
            return false;
    return true;
}

} // namespace

// If OpenMM has any group of like molecules, it takes the molecules as known, and only groups them again.
void initializeWithMolecules(OpenCLContext &device, const System &system) {
    if ((device.*&Members::molecules).empty()) {
        device.*&Members::molecules = findMolecules(system, device.*&Members::forces);
        (device.*&Members::moleculeGroups).resize(1);
    }
    device.initializeContexts();
}

// Without groups, OpenMM's test has nothing to look at.
void loadWithoutTestOfOrder(OpenCLContext &device, const std::function<void()> &load) {
    std::vector<Members::MoleculeGroup> &groups = device.*&Members::moleculeGroups;
    std::vector<Members::MoleculeGroup> kept = std::exchange(groups, {});
    try {
        load();
    } catch (...) {
        groups = std::move(kept);
        throw;
    }
    groups = std::move(kept);
    if (!swapsOnlyLikeAtoms(device.getAtomIndex(), groups))
        device.validateAtomOrder();
}

} // namespace clusterpair
