// Tells OpenMM which molecules are identical. It swaps those freely and leaves the parameters in place.
#ifndef CLUSTERPAIR_MOLECULEINFO_H
#define CLUSTERPAIR_MOLECULEINFO_H

#include "Model.h"

#include "openmm/common/ComputeForceInfo.h"

#include <memory>
#include <vector>

namespace clusterpair {

class MoleculeInfo : public OpenMM::ComputeForceInfo {
public:
    // The engine must have accepted the model, since its indices are trusted here.
    void setModel(std::shared_ptr<const Model> accepted);

    bool areParticlesIdentical(int particle1, int particle2) override;
    int getNumParticleGroups() override { return model->exception_count; }
    void getParticlesInGroup(int index, std::vector<int> &particles) override;
    bool areGroupsIdentical(int group1, int group2) override;

private:
    std::shared_ptr<const Model> model;
    std::vector<cp_offset> particleOffsets, exceptionOffsets; // sorted by target
};

} // namespace clusterpair

#endif
