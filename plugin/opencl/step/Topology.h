// A System's masses and constraints. OpenMM swaps only identical molecules, so each of its slots keeps them.
#ifndef CLUSTERPAIR_TOPOLOGY_H
#define CLUSTERPAIR_TOPOLOGY_H

#include "clusterpair/step.h"

#include "openmm/System.h"

#include <vector>

namespace clusterpair {

class Topology {
public:
    explicit Topology(const OpenMM::System &system)
        : masses(system.getNumParticles()), constraints(system.getNumConstraints()) {
        for (int i = 0; i < system.getNumParticles(); i++)
            masses[i] = system.getParticleMass(i);
        for (int i = 0; i < system.getNumConstraints(); i++)
            system.getConstraintParameters(i, constraints[i].atoms[0], constraints[i].atoms[1],
                                           constraints[i].length);
    }

    bool hasConstraints() const { return !constraints.empty(); }
    cp_topology view() const {
        return {static_cast<int>(masses.size()), static_cast<int>(constraints.size()), masses.data(),
                constraints.data()};
    }

private:
    std::vector<double> masses;
    std::vector<cp_constraint> constraints;
};

} // namespace clusterpair

#endif
