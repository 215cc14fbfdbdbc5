// Keeps a Context's state. Every OpenCL Context has one, from before its forces' kernels until after them.
#ifndef CLUSTERPAIR_STATEKERNEL_H
#define CLUSTERPAIR_STATEKERNEL_H

#include "openmm/KernelImpl.h"
#include "openmm/internal/ContextImpl.h"

namespace clusterpair {

OpenMM::KernelImpl *wrapState(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
