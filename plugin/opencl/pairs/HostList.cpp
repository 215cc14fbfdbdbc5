#include "HostList.h"

#include "Environment.h"
#include "HostBuffers.h"
#include "IdleList.h"
#include "OpenMMClasses.h"

#include "openmm/CustomGBForce.h"
#include "openmm/CustomNonbondedForce.h"
#include "openmm/GBSAOBCForce.h"
#include "openmm/internal/ForceImpl.h"

#include <optional>

using namespace OpenMM;

namespace clusterpair {

bool anyMayReadList(ContextImpl &context) {
    for (ForceImpl *impl : context.getForceImpls())
        if (!belongsOnEngine(context, impl->getOwner()) && factsOf(*impl).readsList)
            return true;
    return mayReadList(context.getIntegrator());
}

namespace {

struct Cutoff {
    bool isUsed;
    double distance;
};

template <class Kind> Cutoff cutoffOf(const Kind &force) {
    return {force.getNonbondedMethod() != Kind::NoCutoff, force.getCutoffDistance()};
}

// Nothing, unless it is a custom force or implicit solvent that declares one.
std::optional<Cutoff> findCustomCutoff(const Force &force) {
    if (const auto *custom = dynamic_cast<const CustomNonbondedForce *>(&force);
        custom && custom->getNumInteractionGroups() == 0)
        return cutoffOf(*custom);
    if (const auto *born = dynamic_cast<const CustomGBForce *>(&force))
        return cutoffOf(*born);
    if (const auto *obc = dynamic_cast<const GBSAOBCForce *>(&force))
        return cutoffOf(*obc);
    return std::nullopt;
}

// OpenMM takes one cutoff for each force group. The engine needs none of them, so a custom force defers to
// a NonbondedForce, or else to the first of the others.
double cutoffOfGroup(const System &system, int group, double cutoff) {
    for (int i = system.getNumForces() - 1; i >= 0; i--) {
        const Force &force = system.getForce(i);
        if (force.getForceGroup() != group)
            continue;
        if (const auto *plain = dynamic_cast<const NonbondedForce *>(&force);
            plain && plain->getIncludeDirectSpace())
            return plain->getCutoffDistance();
        if (const std::optional<Cutoff> custom = findCustomCutoff(force))
            cutoff = custom->distance;
    }
    return cutoff;
}

// OpenMM refuses forces that disagree on the box here, and rightly: wrapping would change a distance that is
// not periodic.
void declare(ContextImpl &context, const Force &force, Cutoff cutoff, int minimumAtoms) {
    const bool shared = anyMayReadList(context);
    for (OpenCLContext *device : openCLDataOf(context).contexts) {
        device->getNonbondedUtilities().addInteraction(cutoff.isUsed, force.usesPeriodicBoundaryConditions(),
                                                       false, cutoff.distance, {}, "", force.getForceGroup(),
                                                       shared && device->getNumAtoms() > minimumAtoms);
        if (!shared)
            keepListIdle(*device);
    }
}

} // namespace

void declareCutoff(ContextImpl &context, const NonbondedForce &force) {
    if (force.getIncludeDirectSpace())
        declare(context, force, cutoffOf(force), hostListMinimumAtoms);
}

void declareCustomCutoff(ContextImpl &context, const Force &force) {
    if (const std::optional<Cutoff> own = findCustomCutoff(force))
        declare(context, force,
                {own->isUsed, cutoffOfGroup(context.getSystem(), force.getForceGroup(), own->distance)},
                isImplicitSolvent(force) ? 0 : hostListMinimumCustomAtoms);
}

} // namespace clusterpair
