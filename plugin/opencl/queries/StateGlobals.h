// States in the form that the engine takes.
#ifndef CLUSTERPAIR_STATEGLOBALS_H
#define CLUSTERPAIR_STATEGLOBALS_H

#include "States.h"

#include "clusterpair/evaluation.h"

#include <optional>

namespace clusterpair {

class Simulation;

// In the order of a cp_states. A name comes once for each force that has it.
std::vector<std::string> globalNamesOf(const Simulation &simulation);

class StateGlobals {
public:
    StateGlobals(const std::vector<std::string> &names, const Parameters &present, const States &states);
    // Valid for as long as this is.
    cp_states view(int groups) const {
        return {count, globalCount, values.data(), static_cast<unsigned>(groups)};
    }

private:
    int count, globalCount;
    std::vector<double> values;
};

// Nothing unless the engine has all the forces, on one device, and their positions.
std::optional<std::vector<double>> sumStateEnergies(Simulation &simulation, const States &states, int groups);

} // namespace clusterpair

#endif
