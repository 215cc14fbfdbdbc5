// Stops work that OpenMM does for its neighbour list, which it has no switch for.
#ifndef CLUSTERPAIR_IDLELIST_H
#define CLUSTERPAIR_IDLELIST_H

#include "ReorderSteps.h"

#include "openmm/opencl/OpenCLContext.h"

namespace clusterpair {

// OpenMM's NonbondedForce asks for the list above this size, and some of its other forces count on that.
constexpr int hostListMinimumAtoms = 3000;
constexpr int hostListMinimumCustomAtoms = 2000; // and CustomNonbondedForce above this

// Whether the next reorderAtoms() does more than count.
bool isAboutToReorder(OpenMM::OpenCLContext &device);

// For a device whose count has jumped by so many steps: does what their reorderAtoms() would have.
void reorderIfDue(OpenMM::OpenCLContext &device, long long steps);

// From now on the device builds no list, compiles nothing for one, and reorders its atoms once in
// idleReorderSteps.
void keepListIdle(OpenMM::OpenCLContext &device);

} // namespace clusterpair

#endif
