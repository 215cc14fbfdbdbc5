// How the plugin's kernels take the place of the OpenCL platform's.
#ifndef CLUSTERPAIR_REGISTRATION_H
#define CLUSTERPAIR_REGISTRATION_H

#include "openmm/KernelImpl.h"
#include "openmm/internal/ContextImpl.h"

namespace clusterpair {

// Applies wrapKernel to every OpenCL platform that OpenMM has loaded.
void registerWithOpenCL();

// Takes ownership of a kernel from OpenMM's OpenCL factory, and returns the one to use. Most come back as
// they are. `onFirstEvaluation` may be null.
OpenMM::KernelImpl *wrapKernel(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context,
                               void (*onFirstEvaluation)());

} // namespace clusterpair

#endif
