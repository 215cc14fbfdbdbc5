// Stops work that OpenMM does for its neighbour list, which it has no switch for.
#ifndef CLUSTERPAIR_IDLELIST_H
#define CLUSTERPAIR_IDLELIST_H

#include "openmm/opencl/OpenCLContext.h"

namespace clusterpair {

// OpenMM reorders after this many steps, which downloads, sorts and uploads every atom.
constexpr int hostReorderSteps = 250;
// Only the wrapping matters to the engine. In this many steps a molecule diffuses about a nanometre at most.
constexpr int idleReorderSteps = 5000;
// OpenMM's NonbondedForce asks for the list above this size, and some of its other forces count on that.
constexpr int hostListMinimumAtoms = 3000;
constexpr int hostListMinimumCustomAtoms = 2000; // and CustomNonbondedForce above this

// Whether the next reorderAtoms() does more than count.
bool isAboutToReorder(OpenMM::OpenCLContext &device);

// From now on the device builds no list, and reorders its atoms once in idleReorderSteps.
void keepListIdle(OpenMM::OpenCLContext &device);

} // namespace clusterpair

#endif
