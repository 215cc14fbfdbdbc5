// Evaluates a ClusterPairForce's extensions on the CPU and Reference platforms, through the kernels of
// OpenMM's own forces. OpenMM's minimizer needs this: it moves to the CPU when a clash overflows the device's
// forces.
#ifndef CLUSTERPAIR_FALLBACKKERNEL_H
#define CLUSTERPAIR_FALLBACKKERNEL_H

#include "EquivalentForces.h"

#include "openmm/internal/ForceImpl.h"
#include "openmm/kernels.h"

namespace clusterpair {

class FallbackKernel : public OpenMM::CalcNonbondedForceKernel {
public:
    explicit FallbackKernel(OpenMM::ContextImpl &context);
    ~FallbackKernel() override;

    void initialize(const OpenMM::System &system, const OpenMM::NonbondedForce &owner) override;
    double execute(OpenMM::ContextImpl &caller, bool includeForces, bool includeEnergy, bool includeDirect,
                   bool includeReciprocal) override;
    void copyParametersToContext(OpenMM::ContextImpl &caller, const OpenMM::NonbondedForce &owner,
                                 int firstParticle, int lastParticle, int firstException,
                                 int lastException) override;
    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override;
    void getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override;

private:
    struct StandIns;

    void adopt(const OpenMM::ClusterPairForce &updated);

    OpenMM::ContextImpl &context;
    OpenMM::ClusterPairForce force; // its first settings and its latest parameters, as on the engine
    double correctionTimesVolume = 0;
    std::unique_ptr<StandIns> standIns;
};

} // namespace clusterpair

#endif
