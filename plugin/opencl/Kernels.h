// The plugin's kernels in the place of the OpenCL platform's.
#ifndef CLUSTERPAIR_KERNELS_H
#define CLUSTERPAIR_KERNELS_H

#include "openmm/KernelImpl.h"
#include "openmm/internal/ContextImpl.h"

namespace clusterpair {

// Takes ownership of OpenMM's kernel, which is not yet initialized, and returns the one to use. It is called
// once for each kernel, in every OpenCL Context, whether or not that uses the engine.
using Wrap = OpenMM::KernelImpl *(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context);

// A Context makes these two first. The first gives it its Simulation.
Wrap wrapForcesAndEnergy, wrapState;
Wrap wrapNonbonded, wrapCustomNonbonded, wrapCustomGB, wrapObc, wrapBonded, wrapCollective;
Wrap wrapVerlet, wrapLangevinMiddle, wrapCustomIntegrator, wrapConstraints, wrapMotionRemover;
Wrap wrapBrownian, wrapNoseHoover, wrapAndersen;
Wrap wrapSites, chooseMinimizer;

// In any Context that uses the engine, unless CLUSTERPAIR_STEP=0 took its step away.
bool minimizesOnEngine(OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
