// Stands in for the OpenCL platform's nonbonded kernel, and picks OpenMM's or the engine once it sees the
// force.
#ifndef CLUSTERPAIR_DISPATCHINGKERNEL_H
#define CLUSTERPAIR_DISPATCHINGKERNEL_H

#include "EngineKernel.h"

#include <memory>
#include <string>
#include <vector>

namespace clusterpair {

class DispatchingKernel : public OpenMM::CalcNonbondedForceKernel {
public:
    // Takes ownership of OpenMM's kernel. `onFirstEvaluation` may be null.
    DispatchingKernel(OpenMM::CalcNonbondedForceKernel *stock, OpenMM::ContextImpl &context,
                      void (*onFirstEvaluation)());
    ~DispatchingKernel() override;

    // The kernels of an OpenCL Context, and of those that CustomCVForce and ATMForce create inside it.
    static std::vector<const DispatchingKernel *> findAll(OpenMM::ContextImpl &context);

    const OpenMM::ContextImpl &getContext() const { return context; }
    const OpenMM::NonbondedForce &getForce() const { return *force; }
    // Null if OpenMM's kernel runs.
    EngineKernel *getEngineKernel() const { return dynamic_cast<EngineKernel *>(chosen.get()); }

    void initialize(const OpenMM::System &system, const OpenMM::NonbondedForce &owner) override;
    double execute(OpenMM::ContextImpl &caller, bool includeForces, bool includeEnergy, bool includeDirect,
                   bool includeReciprocal) override {
        return chosen->execute(caller, includeForces, includeEnergy, includeDirect, includeReciprocal);
    }
    void copyParametersToContext(OpenMM::ContextImpl &caller, const OpenMM::NonbondedForce &owner,
                                 int firstParticle, int lastParticle, int firstException,
                                 int lastException) override {
        chosen->copyParametersToContext(caller, owner, firstParticle, lastParticle, firstException,
                                        lastException);
    }
    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override {
        chosen->getPMEParameters(alpha, nx, ny, nz);
    }
    void getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override {
        chosen->getLJPMEParameters(alpha, nx, ny, nz);
    }

private:
    OpenMM::ContextImpl &context;
    std::unique_ptr<OpenMM::CalcNonbondedForceKernel> chosen;
    void (*onFirstEvaluation)();
    cl_context family; // shared by a Context and those nested in it, and by no other
    const OpenMM::NonbondedForce *force = nullptr;
};

} // namespace clusterpair

#endif
