// The kernels of a step, for the integrators that the engine has. Each function takes ownership
// of OpenMM's kernel, and returns the one to use.
#ifndef CLUSTERPAIR_STEPKERNELS_H
#define CLUSTERPAIR_STEPKERNELS_H

#include "openmm/KernelImpl.h"
#include "openmm/internal/ContextImpl.h"

namespace clusterpair {

// A Context makes this kernel first, so this also gives it its Simulation.
OpenMM::KernelImpl *wrapForcesAndEnergy(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context);
OpenMM::KernelImpl *wrapConstraints(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context);
OpenMM::KernelImpl *wrapMotionRemover(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context);
OpenMM::KernelImpl *wrapVerlet(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context);
OpenMM::KernelImpl *wrapLangevinMiddle(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context);
OpenMM::KernelImpl *wrapCustomIntegrator(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
