// Translates a NonbondedForce or a ClusterPairForce into the engine's plain data.
#ifndef CLUSTERPAIR_PLUGIN_MODEL_H
#define CLUSTERPAIR_PLUGIN_MODEL_H

#include "clusterpair/model.h"

#include "ClusterPairForce.h"
#include "openmm/System.h"

#include <string>
#include <vector>

namespace clusterpair {

// A cp_model that owns its arrays. It is a snapshot: the force may change or go away.
class Model : public cp_model {
public:
    // The meshes are left empty.
    explicit Model(const OpenMM::NonbondedForce &force);
    // The meshes get OpenMM's alpha and its sizes before any rounding for a transform.
    Model(const OpenMM::System &system, const OpenMM::NonbondedForce &force);
    Model(const Model &) = delete;
    Model &operator=(const Model &) = delete;

    const std::vector<std::string> &getGlobalNames() const { return globalNames; }

private:
    void readSettings(const OpenMM::NonbondedForce &force);
    void readParameters(const OpenMM::NonbondedForce &force);
    void readOffsets(const OpenMM::NonbondedForce &force);
    void readExtensions(const OpenMM::ClusterPairForce &force);

    std::vector<cp_particle> particleStore;
    std::vector<cp_exception> exceptionStore;
    std::vector<cp_type_pair> typePairStore;
    std::vector<std::string> globalNames;
    std::vector<double> globalDefaultStore;
    std::vector<cp_offset> particleOffsetStore, exceptionOffsetStore;
};

// Whether the user gave the Coulomb or the dispersion mesh, and did not leave it to the error tolerance.
bool isMeshExplicit(const OpenMM::NonbondedForce &force, bool dispersion);

} // namespace clusterpair

#endif
