// OpenMM's kernel keeps the charges in the positions' fourth component, where checkpoints save and restore
// them. The engine never reads them there, but a Context without it that loads our checkpoint does.
#ifndef CLUSTERPAIR_HOSTCHARGES_H
#define CLUSTERPAIR_HOSTCHARGES_H

#include "clusterpair/model.h"

#include "openmm/common/ComputeContext.h"

#include <vector>

namespace clusterpair {

class HostCharges {
public:
    // Takes the component in the cases where OpenMM's kernel would. One force of a System can have it.
    void claim(OpenMM::ComputeContext &device, const cp_model &model);
    void update(const cp_model &model);
    // Writes what has changed. The device must have been initialized.
    void flush(OpenMM::ComputeContext &device);

private:
    std::vector<double> charges; // empty unless claimed
    bool isStale = false;
};

} // namespace clusterpair

#endif
