// Stands in front of a force's kernel, since NonbondedForce's calls reach it through no virtual function.
// It refuses those that would crash or mix two versions of the force.
#ifndef CLUSTERPAIR_GUARDEDKERNEL_H
#define CLUSTERPAIR_GUARDEDKERNEL_H

#include "openmm/Kernel.h"
#include "openmm/kernels.h"

namespace clusterpair {

class GuardedKernel : public OpenMM::CalcNonbondedForceKernel {
public:
    // Refuses every call.
    GuardedKernel();
    // The kernel has been initialized with the force as it is now.
    GuardedKernel(const OpenMM::Kernel &kernel, const OpenMM::NonbondedForce &force);

    void initialize(const OpenMM::System &system, const OpenMM::NonbondedForce &force) override;
    double execute(OpenMM::ContextImpl &context, bool includeForces, bool includeEnergy, bool includeDirect,
                   bool includeReciprocal) override;
    void copyParametersToContext(OpenMM::ContextImpl &context, const OpenMM::NonbondedForce &force,
                                 int firstParticle, int lastParticle, int firstException,
                                 int lastException) override;
    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override;
    void getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override;

private:
    OpenMM::CalcNonbondedForceKernel &inner() const;

    OpenMM::Kernel owner;
    OpenMM::CalcNonbondedForceKernel *guarded = nullptr;
    int revision = 0;
};

void checkComplete(OpenMM::ContextImpl &context);
[[noreturn]] void failForEarlierContext(const OpenMM::Force &force);

} // namespace clusterpair

#endif
