// Keeps a Context's state. Every OpenCL Context has one, from before its forces' kernels until after them.
#ifndef CLUSTERPAIR_STATEKERNEL_H
#define CLUSTERPAIR_STATEKERNEL_H

#include "Health.h"

#include "openmm/KernelImpl.h"
#include "openmm/internal/ContextImpl.h"

namespace clusterpair {

OpenMM::KernelImpl *wrapState(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context);

// Makes the bits of later evaluations independent of earlier ones.
void forgetLists(OpenMM::ContextImpl &context);

// Of the outermost Context that uses the engine, which speaks for those nested in it.
Health &healthOf(const OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
