#include "StateEnergies.h"

#include "Backend.h"
#include "Errors.h"

#include "openmm/Context.h"

#include <cmath>

using namespace OpenMM;

namespace clusterpair {
namespace {

// Setting any makes the integrator drop the forces that it has kept.
void setParameters(ContextImpl &context, const Parameters &parameters) {
    for (const auto &[name, value] : parameters)
        if (context.getParameter(name) != value)
            context.setParameter(name, value);
}

std::vector<double> energiesByOpenMM(ContextImpl &context, const States &states, int groups) {
    const Parameters own = context.getParameters();
    std::vector<double> energies;
    std::map<Parameters, double> known; // by a state's own values, which are finite
    try {
        for (const Parameters &state : states) {
            const auto [entry, isNew] = known.try_emplace(state);
            if (isNew) {
                setParameters(context, completed(state, own));
                entry->second =
                    context.getOwner().getState(State::Energy, false, groups).getPotentialEnergy();
            }
            energies.push_back(entry->second);
        }
    } catch (...) {
        setParameters(context, own);
        throw;
    }
    setParameters(context, own);
    return energies;
}

} // namespace

void checkStates(const States &states, const ContextImpl &context, const std::string &owner) {
    for (size_t state = 0; state < states.size(); state++)
        for (const auto &[name, value] : states[state]) {
            if (context.getParameters().count(name) == 0)
                failCall("state ", state, " sets '", name, "', but ", owner, " has no such global parameter");
            if (!std::isfinite(value))
                failCall("state ", state, " sets '", name, "' to ", value, ", but it must be finite");
        }
}

std::vector<double> energiesAlone(ContextImpl &context, const States &states, int groups) {
    if (isOpenCL(context.getPlatform()))
        if (std::optional<std::vector<double>> energies = backend().evaluateStates(context, states, groups))
            return *energies;
    return energiesByOpenMM(context, states, groups);
}

} // namespace clusterpair
