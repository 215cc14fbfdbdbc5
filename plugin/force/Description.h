// What evaluates the forces and the integrator of a Context. docs/api.md lists the fields.
#ifndef CLUSTERPAIR_DESCRIPTION_H
#define CLUSTERPAIR_DESCRIPTION_H

#include "ClusterPairEnsemble.h"

#include "openmm/internal/ContextImpl.h"

#include <string>

namespace clusterpair {

std::string describeAsJson(OpenMM::ContextImpl &context, bool everything = false);
std::string describeAsJson(const std::vector<OpenMM::ClusterPair::Ensemble::Place> &places);

} // namespace clusterpair

#endif
