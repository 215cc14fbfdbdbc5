// Makes sure that a ClusterPairForce never runs on a kernel that would ignore its options.
#ifndef CLUSTERPAIR_CLUSTERPAIRFORCEIMPL_H
#define CLUSTERPAIR_CLUSTERPAIRFORCEIMPL_H

#include "ClusterPairForce.h"

#include "openmm/internal/NonbondedForceImpl.h"

namespace clusterpair {

class ClusterPairForceImpl : public OpenMM::NonbondedForceImpl {
public:
    explicit ClusterPairForceImpl(const OpenMM::ClusterPairForce &force)
        : NonbondedForceImpl(force), force(force) {}
    void initialize(OpenMM::ContextImpl &context) override;

private:
    const OpenMM::ClusterPairForce &force;
};

} // namespace clusterpair

#endif
