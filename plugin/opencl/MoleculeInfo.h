// Tells OpenMM which molecules are identical. It swaps those freely and leaves the parameters in place.
#ifndef CLUSTERPAIR_MOLECULEINFO_H
#define CLUSTERPAIR_MOLECULEINFO_H

#include "Model.h"

#include "openmm/common/ComputeForceInfo.h"

#include <memory>
#include <type_traits>
#include <vector>

namespace clusterpair {

struct MoleculeParameters {
    // The engine must have accepted the model, since its indices are trusted here.
    void setModel(std::shared_ptr<const Model> accepted);

    std::shared_ptr<const Model> model;
    std::vector<cp_offset> particleOffsets, exceptionOffsets; // sorted by target
};

// OpenMM deletes this through a base class without a virtual destructor, so it must own nothing.
class MoleculeInfo : public OpenMM::ComputeForceInfo {
public:
    explicit MoleculeInfo(const MoleculeParameters &parameters) : parameters(parameters) {}

    bool areParticlesIdentical(int particle1, int particle2) override;
    int getNumParticleGroups() override { return parameters.model->exception_count; }
    void getParticlesInGroup(int index, std::vector<int> &particles) override;
    bool areGroupsIdentical(int group1, int group2) override;

private:
    const MoleculeParameters &parameters;
};
static_assert(std::is_trivially_destructible_v<MoleculeInfo>);

} // namespace clusterpair

#endif
