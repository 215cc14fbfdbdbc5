#include "StateGlobals.h"

#include "Environment.h"
#include "PrivateMembers.h"
#include "bonded/BondedSet.h"

namespace clusterpair {

std::vector<std::string> globalNamesOf(const Simulation &simulation) {
    std::vector<std::string> names;
    const auto append = [&](const std::vector<std::string> &own) {
        names.insert(names.end(), own.begin(), own.end());
    };
    for (const PairForce *force : simulation.pairForces.getMembers())
        append(force->getGlobalNames());
    for (const BondedSet *set : simulation.bondedSets)
        append(set->getGlobalNames());
    return names;
}

StateGlobals::StateGlobals(const std::vector<std::string> &names, const Parameters &present,
                           const States &states)
    : count(static_cast<int>(states.size())), globalCount(static_cast<int>(names.size())) {
    values.reserve(states.size() * names.size());
    for (const Parameters &state : states)
        for (const std::string &name : names) {
            const auto own = state.find(name);
            values.push_back(own != state.end() ? own->second : present.at(name));
        }
}

std::optional<std::vector<double>> sumStateEnergies(Simulation &simulation, const States &states,
                                                    int groups) {
    if (!simulation.handover.hasAllForces() || !hasPositions(simulation.context))
        return std::nullopt;
    simulation.refreshForces();
    recordThatEngineRan();
    const StateGlobals globals(globalNamesOf(simulation), simulation.context.getParameters(), states);
    const cp_states view = globals.view(groups);
    std::vector<double> energies(states.size());
    simulation.call(cp_simulation_state_energies, &view, energies.data());
    return energies;
}

} // namespace clusterpair
