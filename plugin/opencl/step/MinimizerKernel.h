// LocalEnergyMinimizer on the engine.
#ifndef CLUSTERPAIR_MINIMIZERKERNEL_H
#define CLUSTERPAIR_MINIMIZERKERNEL_H

#include "openmm/KernelImpl.h"
#include "openmm/internal/ContextImpl.h"

namespace clusterpair {

// In any Context that uses the engine, unless CLUSTERPAIR_STEP=0 took its step away.
bool minimizesOnEngine(OpenMM::ContextImpl &context);

// Takes ownership of OpenMM's kernel, and returns the one to use.
OpenMM::KernelImpl *chooseMinimizer(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
