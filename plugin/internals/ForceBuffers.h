// Work that OpenMM does on its force buffers, which it has no switch for.
#ifndef CLUSTERPAIR_FORCEBUFFERS_H
#define CLUSTERPAIR_FORCEBUFFERS_H

#include "clusterpair/host.h"

#include "openmm/opencl/OpenCLContext.h"

#include <vector>

namespace clusterpair {

// What OpenMM zeroes before each evaluation, beside the forces and the energy.
std::vector<cp_cleared> otherClearedBuffers(OpenMM::OpenCLContext &device);

} // namespace clusterpair

#endif
