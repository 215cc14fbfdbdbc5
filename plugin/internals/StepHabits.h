// What OpenMM's classes do in a step, which the plugin must know before it leaves out or delays any of
// OpenMM's work. OpenMM does not say, so any class not known here may do anything.
#ifndef CLUSTERPAIR_STEPHABITS_H
#define CLUSTERPAIR_STEPHABITS_H

#include "openmm/internal/ContextImpl.h"
#include "openmm/opencl/OpenCLContext.h"

#include <vector>

namespace clusterpair {

// No force adds to the floating-point force buffers, so there is nothing to reduce.
bool addsOnlyFixedPointForces(const OpenMM::ContextImpl &context);

// Between the steps, no force but the CMMotionRemover reads or changes a velocity.
bool hasPlainForces(const OpenMM::ContextImpl &context);

// Each step is a call to the CMMotionRemover, an evaluation and a call to the integrator's kernel. Nothing
// between them changes a velocity, and nothing after them reads a force.
bool takesPlainSteps(OpenMM::ContextImpl &context);

// Whether OpenMM launches its bonded kernel for this force, even with the engine's bonded terms. Only speed
// depends on it.
bool needsBondedLaunch(const OpenMM::Force &force);

// OpenMM copies the forces to its floating-point buffer after it has spread those on virtual sites. This
// drops that launch, for a Context in which nothing reads the copy.
void dropCopyOfSiteForces(OpenMM::OpenCLContext &device);

struct ClearedBuffer {
    cl_mem memory;
    int words; // of 32 bits
};

// What OpenMM zeroes before each evaluation, beside the forces and the energy.
std::vector<ClearedBuffer> otherClearedBuffers(OpenMM::OpenCLContext &device);

} // namespace clusterpair

#endif
