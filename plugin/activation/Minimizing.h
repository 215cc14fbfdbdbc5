// When atoms clash, OpenMM's own minimizer makes a Context of its own on the CPU. That is not the user's
// choice, so nothing warns of it.
#ifndef CLUSTERPAIR_MINIMIZING_H
#define CLUSTERPAIR_MINIMIZING_H

#include "openmm/KernelImpl.h"
#include "openmm/internal/ContextImpl.h"

namespace clusterpair {

// Takes ownership of any platform's MinimizeKernel, and returns the one to use.
__attribute__((visibility("default"))) OpenMM::KernelImpl *wrapMinimizer(OpenMM::KernelImpl *stock,
                                                                         OpenMM::ContextImpl &context);

// Whether this thread is inside such a kernel.
bool isMinimizing();

} // namespace clusterpair

#endif
