// OpenMM builds a nested Context on the cl_context and the queue of the outer one. That is the only way to
// give it a cl_context.
#ifndef CLUSTERPAIR_SHAREDCONTEXT_H
#define CLUSTERPAIR_SHAREDCONTEXT_H

#include "openmm/internal/ContextImpl.h"
#include "openmm/opencl/OpenCLContext.h"

#include <map>
#include <string>

namespace clusterpair {

// Does the work of OpenCLPlatform::contextCreated(), but on the cl_context of `queue`, which becomes the
// Context's own. `values` are the propertyValues of a Context on the queue's device.
void createOnQueue(OpenMM::ContextImpl &context, const cl::CommandQueue &queue,
                   const std::map<std::string, std::string> &values, int threadCount);

// The same for a Context and those nested in it, and for no other.
const OpenMM::ComputeQueueImpl *defaultQueueOf(const OpenMM::ComputeContext &device);

} // namespace clusterpair

#endif
