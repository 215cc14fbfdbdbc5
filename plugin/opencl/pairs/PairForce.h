// What the kernels of NonbondedForce and CustomNonbondedForce have in common: a model in the Context's
// simulation.
#ifndef CLUSTERPAIR_PAIRFORCE_H
#define CLUSTERPAIR_PAIRFORCE_H

#include "Placement.h"
#include "clusterpair/simulation.h"

#include "openmm/common/ComputeForceInfo.h"
#include "openmm/internal/ContextImpl.h"

#include <memory>
#include <string>
#include <vector>

namespace clusterpair {

class Simulation;

class PairForce {
public:
    explicit PairForce(OpenMM::ContextImpl &context);
    virtual ~PairForce() = default;

    // Those of an OpenCL Context, and of the ones that CustomCVForce and ATMForce create inside it.
    static std::vector<PairForce *> findAll(const OpenMM::ContextImpl &context);

    virtual cp_force getModel() const = 0;
    virtual void prepareCheckpoint() {}
    virtual const std::vector<std::string> &getGlobalNames() const = 0;
    // The parameters of a ClusterPairForce whose derivatives are computed when they are read.
    const std::vector<std::string> &getOffsetDerivatives() const { return offsetDerivatives; }

    cp_pair_force describe() const;
    // The Context's present values.
    const double *readGlobals();
    // Brings the model up to date with OpenMM's order of the atoms, if an update has made that matter.
    void followAtoms();
    // Has OpenMM take back the swaps of molecules that updates have made different, since a checkpoint's
    // order must suit any Context of the System.
    void separateMolecules();

    const OpenMM::ContextImpl &getContext() const { return context; }

protected:
    // Ends initialize(). The groups are masks. `molecules` must live as long as this does.
    void join(unsigned directGroups, unsigned reciprocalGroups, OpenMM::ComputeForceInfo &molecules);
    // Call this before changing a part of the model.
    void startFollowingAtoms();
    // Call this after replacing the model with one in the System's order.
    void stopFollowingAtoms();

    // What the model has at place i goes to moves[i].
    virtual void moveParameters(const std::vector<int> &moves) = 0;

    OpenMM::ContextImpl &context;
    Simulation &simulation;
    Placement placement;
    std::vector<const double *> globalSources; // into the Context's map of parameters
    std::vector<std::string> offsetDerivatives;

private:
    unsigned directGroups = 0, reciprocalGroups = 0;
    long long reorderings = 0;                        // that the placement has followed
    OpenMM::ComputeForceInfo *moleculeInfo = nullptr; // owned by the first device
    std::vector<double> globals;
};

} // namespace clusterpair

#endif
