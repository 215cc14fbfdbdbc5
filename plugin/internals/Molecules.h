// OpenMM's record of the molecules, by which it swaps like ones when it reorders its atoms. Its own ways to
// fill that and to read it put every atom into a set, and take half of a new Context's time on the CPU.
#ifndef CLUSTERPAIR_MOLECULES_H
#define CLUSTERPAIR_MOLECULES_H

#include "openmm/opencl/OpenCLContext.h"

#include <functional>

namespace clusterpair {

// The device's initializeContexts(), which may have been called before. One of the device's forces must have
// a group for each virtual site.
void initializeWithMolecules(OpenMM::OpenCLContext &device, const OpenMM::System &system);

// Calls OpenMM's loading of a checkpoint, and leaves the test of its order to OpenMM only if that will fail.
void loadWithoutTestOfOrder(OpenMM::OpenCLContext &device, const std::function<void()> &load);

} // namespace clusterpair

#endif
