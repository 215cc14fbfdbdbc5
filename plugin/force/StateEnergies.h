// A Context's energies at other values of its global parameters.
#ifndef CLUSTERPAIR_STATEENERGIES_H
#define CLUSTERPAIR_STATEENERGIES_H

#include "States.h"

#include "openmm/internal/ContextImpl.h"

namespace clusterpair {

// Throws unless every parameter is the Context's, and finite. `owner` names the Context to the user.
void checkStates(const States &states, const OpenMM::ContextImpl &context, const std::string &owner);

// For checked states, on any platform. The Context keeps its parameters, also after an exception.
std::vector<double> energiesAlone(OpenMM::ContextImpl &context, const States &states, int groups);

} // namespace clusterpair

#endif
