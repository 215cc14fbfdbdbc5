// OpenMM's own neighbour list and atom reordering, beside an engine that needs neither.
#ifndef CLUSTERPAIR_HOSTLIST_H
#define CLUSTERPAIR_HOSTLIST_H

#include "openmm/NonbondedForce.h"
#include "openmm/internal/ContextImpl.h"

namespace clusterpair {

// Whether a force or an integrator that may go through OpenMM's list stays on OpenMM's kernels.
bool anyMayReadList(OpenMM::ContextImpl &context);

// Declares the force's cutoff where OpenMM's kernel would, without which OpenMM never wraps molecules into
// the box. If nothing else in the Context reads OpenMM's list, also stops it being built and makes the
// reordering rare.
void declareCutoff(OpenMM::ContextImpl &context, const OpenMM::NonbondedForce &force);
// The same for a CustomNonbondedForce or implicit solvent.
void declareCustomCutoff(OpenMM::ContextImpl &context, const OpenMM::Force &force);

} // namespace clusterpair

#endif
