// Tells the simulation how many steps are to come, so that it can queue them ahead.
#ifndef CLUSTERPAIR_PROMISES_H
#define CLUSTERPAIR_PROMISES_H

#include "Simulation.h"
#include "StepWatch.h"

#include <memory>

namespace clusterpair {

// For a complete Context. Null unless all of its step is the engine's.
std::unique_ptr<StepWatch> watchSteps(Simulation &simulation);

} // namespace clusterpair

#endif
