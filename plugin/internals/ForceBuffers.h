// Work that OpenMM does on its force buffers, which it has no switch for.
#ifndef CLUSTERPAIR_FORCEBUFFERS_H
#define CLUSTERPAIR_FORCEBUFFERS_H

#include "clusterpair/host.h"

#include "openmm/opencl/OpenCLContext.h"

#include <vector>

namespace clusterpair {

// OpenMM copies the forces to its floating-point buffer after it has spread those on virtual sites. This
// drops that launch, for a Context in which nothing reads the copy.
void dropCopyOfSiteForces(OpenMM::OpenCLContext &device);

// What OpenMM zeroes before each evaluation, beside the forces and the energy.
std::vector<cp_cleared> otherClearedBuffers(OpenMM::OpenCLContext &device);

} // namespace clusterpair

#endif
