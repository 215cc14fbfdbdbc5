#include "HostList.h"

#include "Environment.h"
#include "HostBuffers.h"
#include "IdleList.h"
#include "OpenMMClasses.h"

#include "openmm/internal/ForceImpl.h"

using namespace OpenMM;

namespace clusterpair {

bool anyMayReadList(ContextImpl &context) {
    for (ForceImpl *impl : context.getForceImpls())
        if (!belongsOnEngine(context, impl->getOwner()) && factsOf(*impl).readsList)
            return true;
    return mayReadList(context.getIntegrator());
}

namespace {

// OpenMM takes one cutoff for each force group. The engine needs none of them, so a custom force defers to
// a NonbondedForce, or else to the first of its kind.
double cutoffOfGroup(const System &system, const CustomNonbondedForce &own) {
    double cutoff = own.getCutoffDistance();
    for (int i = system.getNumForces() - 1; i >= 0; i--) {
        const Force &force = system.getForce(i);
        if (force.getForceGroup() != own.getForceGroup())
            continue;
        if (const auto *plain = dynamic_cast<const NonbondedForce *>(&force);
            plain && plain->getIncludeDirectSpace())
            return plain->getCutoffDistance();
        if (const auto *custom = dynamic_cast<const CustomNonbondedForce *>(&force);
            custom && custom->getNumInteractionGroups() == 0)
            cutoff = custom->getCutoffDistance();
    }
    return cutoff;
}

// OpenMM refuses forces that disagree on the box here, and rightly: wrapping would change a distance that is
// not periodic.
template <class Kind> void declare(ContextImpl &context, const Kind &force, double cutoff, int minimumAtoms) {
    const bool shared = anyMayReadList(context);
    for (OpenCLContext *device : openCLDataOf(context).contexts) {
        device->getNonbondedUtilities().addInteraction(
            force.getNonbondedMethod() != Kind::NoCutoff, force.usesPeriodicBoundaryConditions(), false,
            cutoff, {}, "", force.getForceGroup(), shared && force.getNumParticles() > minimumAtoms);
        if (!shared)
            keepListIdle(*device);
    }
}

} // namespace

void declareCutoff(ContextImpl &context, const NonbondedForce &force) {
    if (force.getIncludeDirectSpace())
        declare(context, force, force.getCutoffDistance(), hostListMinimumAtoms);
}

void declareCutoff(ContextImpl &context, const CustomNonbondedForce &force) {
    if (force.getNumInteractionGroups() == 0)
        declare(context, force, cutoffOfGroup(context.getSystem(), force), hostListMinimumCustomAtoms);
}

} // namespace clusterpair
