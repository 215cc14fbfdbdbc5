// What OpenMM shows only to subclasses. If one is renamed or changes its type, the plugin does not compile.
#ifndef CLUSTERPAIR_PROTECTEDMEMBERS_H
#define CLUSTERPAIR_PROTECTEDMEMBERS_H

#include "openmm/Context.h"
#include "openmm/Force.h"

namespace clusterpair {

OpenMM::ForceImpl *createImplOf(const OpenMM::Force &force);
std::vector<std::string> kernelNamesOf(OpenMM::Integrator &integrator);
OpenMM::ContextImpl &implOf(OpenMM::Context &context);
// Throws if the Context does not have the force.
OpenMM::ForceImpl &implOf(const OpenMM::Force &force, OpenMM::Context &context);

// False after a refused reinitialize(), which leaves some forces without kernels. This relies on the
// integrator being bound last, which tests/python/test_refusals.py checks.
bool isComplete(OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
