// Finds molecules: the sets of particles that constraints, virtual sites and further links hold together.
#ifndef CLUSTERPAIR_LINKAGE_H
#define CLUSTERPAIR_LINKAGE_H

#include "Errors.h"

#include "clusterpair/partition.h"

#include "openmm/System.h"
#include "openmm/VirtualSite.h"

#include <vector>

namespace clusterpair {

class Linkage {
public:
    explicit Linkage(const OpenMM::System &system) : partition(system.getNumParticles()) {
        for (int i = 0; i < system.getNumConstraints(); i++) {
            int first = 0, second = 0;
            double length = 0;
            system.getConstraintParameters(i, first, second, length);
            link(first, second);
        }
        for (int atom = 0; atom < system.getNumParticles(); atom++)
            for (int i = 0; system.isVirtualSite(atom) && i < system.getVirtualSite(atom).getNumParticles();
                 i++)
                link(atom, system.getVirtualSite(atom).getParticle(i));
    }

    void link(int first, int second) {
        for (const int particle : {first, second})
            if (static_cast<size_t>(particle) >= partition.size())
                fail("a force or a virtual site names particle ", particle, ", but there are ",
                     partition.size());
        join_sets(partition.data(), first, second);
    }

    void link(const std::vector<int> &particles) {
        for (size_t i = 1; i < particles.size(); i++)
            link(particles[i - 1], particles[i]);
    }

    // In the order of their first particles, as OpenMM does. Returns how many there are.
    int numberMolecules(std::vector<int> &moleculeOfAtom) {
        int count = 0;
        moleculeOfAtom.resize(partition.size());
        for (int atom = 0; atom < static_cast<int>(partition.size()); atom++) {
            const int first = least_in_set(partition.data(), atom);
            moleculeOfAtom[atom] = first == atom ? count++ : moleculeOfAtom[first];
        }
        return count;
    }

private:
    std::vector<int> partition;
};

} // namespace clusterpair

#endif
