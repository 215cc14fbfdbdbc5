// The environment variables, which are read whenever a Context is created. A bad value is an error.
#ifndef CLUSTERPAIR_ENVIRONMENT_H
#define CLUSTERPAIR_ENVIRONMENT_H

#include "clusterpair/engine.h"

#include "openmm/Force.h"

#include <string>

namespace clusterpair {

// True for a ClusterPairForce, and for every NonbondedForce under OPENMM_CLUSTERPAIR=1.
bool belongsOnEngine(const OpenMM::Force &force);

// CLUSTERPAIR_LANES and CLUSTERPAIR_TIMERS.
cp_options optionsFromEnvironment();

// Refuses a driver that is known to crash or to give wrong forces.
void checkDriverSettings(const std::string &platformName, const std::string &version);

} // namespace clusterpair

#endif
