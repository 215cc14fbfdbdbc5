// One of OpenMM's bonded forces in a Context's simulation.
#ifndef CLUSTERPAIR_BONDEDSET_H
#define CLUSTERPAIR_BONDEDSET_H

#include "BondedModel.h"
#include "Globals.h"
#include "Simulation.h"

#include <climits>

namespace clusterpair {

// A part of a collective force has no group of its own, and may lack the others too.
struct SetUse {
    bool hasGroup = true, hasAtomsForPoints = true, hasDerivatives = true;
};

// It keeps no reference to the force.
class BondedSet {
public:
    // For a kernel's initialize(). Tells OpenMM of the derivatives, and which molecules are identical.
    BondedSet(Simulation &simulation, const OpenMM::Force &force, SetUse use = {});
    BondedSet(const BondedSet &) = delete;
    BondedSet &operator=(const BondedSet &) = delete;

    int getNumber() const { return number; }
    std::vector<std::string> getGlobalNames() const { return model.getGlobalNames(); }

    // For its execute().
    void refreshGlobals();
    // For its copyParametersToContext().
    void update(const OpenMM::Force &force, int first = 0, int last = INT_MAX);

private:
    Simulation &simulation;
    BondedModel model;
    Globals globals;
    bool areGlobalsTaken = false;
    // An empty force has none of these.
    int number = -1;
    const cp_bonded_set *kept = nullptr;      // by the simulation
    OpenMM::ComputeForceInfo *info = nullptr; // the device owns it
};

} // namespace clusterpair

#endif
