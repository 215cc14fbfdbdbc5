// Private members of OpenMM's classes. If one is renamed or changes its type, the plugin does not compile.
#ifndef CLUSTERPAIR_PRIVATEMEMBERS_H
#define CLUSTERPAIR_PRIVATEMEMBERS_H

#include "openmm/Context.h"
#include "openmm/Platform.h"
#include "openmm/System.h"
#include "openmm/internal/NonbondedForceImpl.h"

#include <map>
#include <string>
#include <vector>

namespace clusterpair {

// NonbondedForce's updates and queries go to this kernel through functions that are not virtual.
OpenMM::Kernel &kernelOf(OpenMM::NonbondedForceImpl &impl);

// Only an evaluation checks this, and that would cost the integrator the forces that it has kept.
bool hasPositions(const OpenMM::ContextImpl &context);

// False once it has been deleted, which leaves the Context with a dangling reference.
bool hasIntegrator(const OpenMM::ContextImpl &context);

// OpenMM can only append a platform, and a search by name finds the first.
std::vector<OpenMM::Platform *> &registeredPlatforms();

// OpenMM can replace a factory, but does not hand over the old one.
std::map<std::string, OpenMM::KernelFactory *> &factoriesOf(OpenMM::Platform &platform);

// As they were given to its constructor, or to assignPlatform().
const std::map<std::string, std::string> &propertiesOf(const OpenMM::Context &context);

// For Platform::contextCreated(): makes this a Context of another platform, also when it is reinitialized.
void assignPlatform(OpenMM::ContextImpl &context, OpenMM::Platform &platform,
                    const std::map<std::string, std::string> &properties);

} // namespace clusterpair

#endif
