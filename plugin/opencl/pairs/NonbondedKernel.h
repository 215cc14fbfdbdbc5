// OpenMM's kernel interface for a NonbondedForce, served by the Context's engine.
#ifndef CLUSTERPAIR_NONBONDEDKERNEL_H
#define CLUSTERPAIR_NONBONDEDKERNEL_H

#include "NonbondedMolecules.h"
#include "PairForce.h"

#include "openmm/kernels.h"

namespace clusterpair {

class NonbondedKernel : public OpenMM::CalcNonbondedForceKernel, public PairForce {
public:
    explicit NonbondedKernel(OpenMM::ContextImpl &context);

    void initialize(const OpenMM::System &system, const OpenMM::NonbondedForce &force) override;
    double execute(OpenMM::ContextImpl &, bool includeForces, bool includeEnergy, bool includeDirect,
                   bool includeReciprocal) override;
    void copyParametersToContext(OpenMM::ContextImpl &, const OpenMM::NonbondedForce &force,
                                 int firstParticle, int lastParticle, int firstException,
                                 int lastException) override;
    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override;
    void getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override;

    cp_force getModel() const override { return {&parameters.getModel(), nullptr}; }
    void prepareCheckpoint() override;

private:
    const std::vector<std::string> &getGlobalNames() const override {
        return parameters.getModel().getGlobalNames();
    }
    void moveParameters(const std::vector<int> &moves) override;
    void claimHostCharges();
    void amend(Amendment amendment);
    void replaceModel(const OpenMM::NonbondedForce &force);

    NonbondedParameters parameters{placement};
    NonbondedMolecules molecules{parameters};
    // Reported in place of a cheaper one, since callers give it to forces that use OpenMM's splines.
    cp_mesh plainMesh{};
    bool hasDirectSpace = true, ownsHostCharges = false;
};

} // namespace clusterpair

#endif
