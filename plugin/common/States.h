// Thermodynamic states, as far as a Context's energy knows of them.
#ifndef CLUSTERPAIR_STATES_H
#define CLUSTERPAIR_STATES_H

#include <map>
#include <string>
#include <vector>

namespace clusterpair {

using Parameters = std::map<std::string, double>;
// Each holds the global parameters that differ from a Context's present ones.
using States = std::vector<Parameters>;

// Takes a state's own values, and the others from `present`.
inline Parameters completed(Parameters state, const Parameters &present) {
    state.insert(present.begin(), present.end());
    return state;
}

} // namespace clusterpair

#endif
