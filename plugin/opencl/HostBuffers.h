// A device of OpenMM's, in the terms of the engine's interface.
#ifndef CLUSTERPAIR_HOSTBUFFERS_H
#define CLUSTERPAIR_HOSTBUFFERS_H

#include "clusterpair/coordinates.h"
#include "clusterpair/host.h"

#include "openmm/opencl/OpenCLContext.h"

#include <memory>

namespace clusterpair {

// Owns a handle of the engine.
template <class Handle> using Owned = std::unique_ptr<Handle, void (*)(Handle *)>;

cp_host hostOf(OpenMM::OpenCLContext &device);
cp_coordinates coordinatesOf(OpenMM::OpenCLContext &device);
cp_buffers buffersOf(OpenMM::OpenCLContext &device);

OpenMM::OpenCLPlatform::PlatformData &openCLDataOf(OpenMM::ContextImpl &context);
// The first device, which holds the Context's state.
OpenMM::OpenCLContext &firstDeviceOf(OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
