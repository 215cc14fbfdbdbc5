// The global parameters by which a ClusterPairForce is differentiated.
#ifndef CLUSTERPAIR_DERIVATIVES_H
#define CLUSTERPAIR_DERIVATIVES_H

#include "Options.h"

namespace clusterpair {

// Indices of global parameters, in the order in which they were added. Any other force has none.
inline std::vector<int> derivativesOf(const OpenMM::Force &force) {
    const Options *options = optionsOf(force);
    return options == nullptr ? std::vector<int>() : options->derivatives;
}

// A second request for the same parameter changes nothing.
void addDerivative(OpenMM::NonbondedForce &force, const std::string &name);
const std::string &derivativeName(const OpenMM::NonbondedForce &force, int index);

} // namespace clusterpair

#endif
