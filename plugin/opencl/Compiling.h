// What a Context's simulation gets to shorten its compiling.
#ifndef CLUSTERPAIR_PLUGIN_COMPILING_H
#define CLUSTERPAIR_PLUGIN_COMPILING_H

#include "clusterpair/compiling.h"

#include "openmm/opencl/OpenCLContext.h"

#include <memory>
#include <string>

namespace clusterpair {

// The plugin's own, among the user's caches. Empty if the user has none.
std::string cacheFolder();

// The same for all the Contexts on the device's cl_context.
std::shared_ptr<cp_shelf> shelfFor(OpenMM::OpenCLContext &device);

cp_helpers helpersFromEnvironment();

} // namespace clusterpair

#endif
