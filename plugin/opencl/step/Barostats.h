// Hands the moves of the four Monte Carlo barostats to the simulation.
#ifndef CLUSTERPAIR_BAROSTATS_H
#define CLUSTERPAIR_BAROSTATS_H

#include "Directory.h"

#include <list>

namespace clusterpair {

// For a Context that uses the engine, once its forces are initialized. Lists each barostat under `kernel`.
void takeOverBarostats(OpenMM::ContextImpl &context, OpenMM::KernelImpl &kernel,
                       std::list<Listing> &listings);

} // namespace clusterpair

#endif
