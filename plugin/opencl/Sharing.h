// A cl_context can take 500 MB of a card, and the card is slow to switch between two. So Contexts that use
// the engine and ask for the same properties share one. Each has its own queue.
#ifndef CLUSTERPAIR_SHARING_H
#define CLUSTERPAIR_SHARING_H

#include "openmm/Platform.h"

namespace clusterpair {

// For the Contexts that are created on it from now on, if it is OpenMM's own OpenCL platform.
void shareDriverContexts(OpenMM::Platform &platform);

} // namespace clusterpair

#endif
