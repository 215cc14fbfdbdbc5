// OpenMM's own neighbour list and atom reordering, beside an engine that needs neither.
#ifndef CLUSTERPAIR_HOSTLIST_H
#define CLUSTERPAIR_HOSTLIST_H

#include "openmm/NonbondedForce.h"
#include "openmm/opencl/OpenCLContext.h"

namespace clusterpair {

// Declares the force's cutoff, without which OpenMM never wraps molecules into the box. If nothing else in
// the Context reads OpenMM's list, also stops it being built and makes the reordering rare.
void declareCutoff(OpenMM::ContextImpl &context, OpenMM::OpenCLContext &device,
                   const OpenMM::NonbondedForce &force);

} // namespace clusterpair

#endif
