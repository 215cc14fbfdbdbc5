// A ClusterPairForce's physics, made of OpenMM's own forces.
#ifndef CLUSTERPAIR_EQUIVALENTFORCES_H
#define CLUSTERPAIR_EQUIVALENTFORCES_H

#include "ClusterPairForce.h"
#include "openmm/CustomBondForce.h"
#include "openmm/CustomCVForce.h"
#include "openmm/CustomExternalForce.h"
#include "openmm/CustomNonbondedForce.h"
#include "openmm/System.h"

#include <memory>
#include <vector>

namespace clusterpair {

// Only `nonbonded` is always there.
struct EquivalentForces {
    // The force is one for which isClusterPairForce() holds.
    EquivalentForces(const OpenMM::System &system, const OpenMM::NonbondedForce &force);

    // In the order of the members below.
    std::vector<const OpenMM::Force *> list() const;
    // Appends the rest, with the dispersion correction, to a System in which `main` has taken over from
    // `nonbonded`. Returns how many.
    int appendOthersTo(OpenMM::System &system, const OpenMM::Force &main) &&;

    std::unique_ptr<OpenMM::NonbondedForce> nonbonded;
    std::unique_ptr<OpenMM::CustomNonbondedForce> pairs;
    std::unique_ptr<OpenMM::CustomBondForce> excludedPairs;
    std::unique_ptr<OpenMM::CustomExternalForce> selfEnergy;
    std::unique_ptr<OpenMM::CustomCVForce> dispersionMesh;

    // The dispersion correction that none of the forces above holds.
    double correctionTimesVolume = 0;
    bool pairsCanCorrect = false; // whether OpenMM's long-range correction of `pairs` would equal it
};

} // namespace clusterpair

#endif
