// Steers a program to the OpenCL platform, with stand-ins in OpenMM's list of platforms.
#ifndef CLUSTERPAIR_PLATFORMCHOICE_H
#define CLUSTERPAIR_PLATFORMCHOICE_H

#include "openmm/internal/ContextImpl.h"

#include <string>

namespace clusterpair {

// Makes OpenCL faster than CUDA and HIP if it has their card. With `redirect`, also answers to their names.
// Also makes that card OpenCL's own default, in place of an integrated GPU. Without an OpenCL platform it
// does nothing.
void addStandIns(bool redirect);
// Leaves the list as it was.
void removeStandIns();

// For a Context that has ended up on another platform: why it is best there, or "" if it is not.
std::string whyItStays(OpenMM::ContextImpl &context);
// Advice for one that is not.
std::string howToReachOpenCL(OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
