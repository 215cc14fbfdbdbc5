// OpenMM's nonbonded kernel interface, served by one engine on each of the Context's devices.
#ifndef CLUSTERPAIR_ENGINEKERNEL_H
#define CLUSTERPAIR_ENGINEKERNEL_H

#include "DeviceEngine.h"
#include "HostCharges.h"
#include "Model.h"
#include "MoleculeInfo.h"

#include "openmm/kernels.h"

#include <memory>
#include <vector>

namespace clusterpair {

OpenMM::OpenCLPlatform::PlatformData &openCLDataOf(OpenMM::ContextImpl &context);

class EngineKernel : public OpenMM::CalcNonbondedForceKernel {
public:
    // `onFirstEvaluation` may be null.
    EngineKernel(OpenMM::ContextImpl &context, void (*onFirstEvaluation)());

    void initialize(const OpenMM::System &system, const OpenMM::NonbondedForce &force) override;
    double execute(OpenMM::ContextImpl &, bool includeForces, bool includeEnergy, bool includeDirect,
                   bool includeReciprocal) override;
    void copyParametersToContext(OpenMM::ContextImpl &, const OpenMM::NonbondedForce &force, int, int, int,
                                 int) override;
    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override;
    void getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override;

    // The energy terms and the virial at the Context's current state.
    cp_result evaluateDetails();
    // Makes the bits of later evaluations independent of earlier ones.
    void forgetLists();
    std::vector<cp_description> describeParts() const;
    const Model &getModel() const { return *model; }

private:
    void attachToHost();
    cp_result evaluateTogether(const Evaluation &evaluation);
    std::vector<const double *> findGlobals(const Model &named) const;
    const double *readGlobals();

    OpenMM::ContextImpl &context;
    OpenMM::OpenCLPlatform::PlatformData &host;
    void (*onFirstEvaluation)();
    std::shared_ptr<const Model> model;
    std::vector<DeviceEngine> parts;
    MoleculeParameters moleculeParameters;
    MoleculeInfo *molecules = nullptr; // owned by the first device
    HostCharges hostCharges;
    bool includeDirectSpace = true;
    std::vector<const double *> globalSources; // into the Context's map of parameters
    std::vector<double> globals;
};

} // namespace clusterpair

#endif
