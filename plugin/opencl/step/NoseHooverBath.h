// The thermostats of a NoseHooverIntegrator as a cp_bath, and their state in OpenMM's formats.
#ifndef CLUSTERPAIR_NOSEHOOVERBATH_H
#define CLUSTERPAIR_NOSEHOOVERBATH_H

#include "Simulation.h"

#include "openmm/NoseHooverIntegrator.h"

#include <iosfwd>

namespace clusterpair {

// OpenMM numbers the chains as the engine does.
using ChainStates = std::vector<std::vector<cp_bead>>;

class NoseHooverBath {
public:
    // The thermostats' particles are read on first use, since the integrator chooses them after this.
    NoseHooverBath(Simulation &simulation, const OpenMM::NoseHooverIntegrator &integrator);

    // Brings the handle up to date with the integrator's settings, and with OpenMM's order of the atoms.
    cp_bath *get();

    // Calls a function of the handle.
    template <class Function, class... Arguments> void call(Function function, Arguments... arguments) {
        cp_bath *const bath = get();
        simulation.call(
            [&](cp_simulation *, cp_error *error) { return function(bath, arguments..., error); });
    }

    // Up to the last chain that is in use.
    ChainStates getStates();
    // A chain that is missing, or has another length, starts at rest.
    void setStates(const ChainStates &states);
    void writeCheckpoint(std::ostream &stream);
    void readCheckpoint(std::istream &stream);

private:
    void arrange();
    int lengthOf(size_t chain) const;
    bool hasDoubles() const;

    Simulation &simulation;
    const OpenMM::NoseHooverIntegrator &integrator;
    const int thermostatCount;
    int longestChain = 1;
    cp_bath *handle = nullptr; // the simulation's
    long long reorderings = -1;
};

} // namespace clusterpair

#endif
