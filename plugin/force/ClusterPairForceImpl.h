// Makes sure that a ClusterPairForce never runs on a kernel that would ignore its options.
#ifndef CLUSTERPAIR_CLUSTERPAIRFORCEIMPL_H
#define CLUSTERPAIR_CLUSTERPAIRFORCEIMPL_H

#include "clusterpair/engine.h"

#include "openmm/Context.h"
#include "openmm/internal/NonbondedForceImpl.h"

namespace clusterpair {

class ClusterPairForceImpl : public OpenMM::NonbondedForceImpl {
public:
    // The force is one for which isClusterPairForce() holds.
    explicit ClusterPairForceImpl(const OpenMM::NonbondedForce &force);
    void initialize(OpenMM::ContextImpl &context) override;

private:
    void createKernel(OpenMM::ContextImpl &context);
};

// Throws if the Context's last reinitialize() was refused.
OpenMM::ContextImpl &completeImplOf(OpenMM::Context &context);

// The energy terms and the virial of a force for which isClusterPairForce() holds.
cp_result evaluateDetails(const OpenMM::NonbondedForce &force, OpenMM::Context &context);

} // namespace clusterpair

#endif
