// One of OpenMM's bonded forces in a Context's simulation.
#ifndef CLUSTERPAIR_BONDEDSET_H
#define CLUSTERPAIR_BONDEDSET_H

#include "BondedModel.h"
#include "Globals.h"
#include "Simulation.h"

#include <climits>

namespace clusterpair {

// It keeps no reference to the force.
class BondedSet {
public:
    // The last two are for the parts of a collective force, whose points need not be atoms.
    enum Use { Alone, InCollective, WithoutAtoms };

    // For a kernel's initialize(). Tells OpenMM of the derivatives, and which molecules are identical.
    BondedSet(Simulation &simulation, const OpenMM::Force &force, Use use = Alone);
    int getNumber() const { return number; }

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
