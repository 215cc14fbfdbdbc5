#include "IdleList.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

class KeepListIdle : public ComputeContext::ForcePreComputation {
public:
    explicit KeepListIdle(OpenCLContext &device) : device(device) {}

    void computeForceAndEnergy(bool, bool, int) override {
        // On a CPU device OpenMM builds its list for any cutoff, unless its share of the atoms is empty.
        OpenCLNonbondedUtilities &list = device.getNonbondedUtilities();
        if (list.getNumTiles() != 0)
            list.setAtomBlockRange(0, 0);
        // This depends on the step count alone, so a run resumed from a checkpoint reorders at the same
        // steps.
        if (device.getStepCount() % idleReorderSteps < idleReorderSteps - hostReorderSteps)
            device.setStepsSinceReorder(0);
    }

private:
    OpenCLContext &device;
};

struct Members : ComputeContext {
    using ComputeContext::forceNextReorder;
};

} // namespace

bool isAboutToReorder(OpenCLContext &device) {
    return device.getNonbondedUtilities().getUseCutoff() &&
           (device.getStepsSinceReorder() >= hostReorderSteps || device.*&Members::forceNextReorder);
}

void reorderIfDue(OpenCLContext &device, long long steps) {
    const int phase = static_cast<int>(device.getStepCount() % idleReorderSteps);
    if (steps > phase) {
        device.forceReorder();
        device.reorderAtoms();
    }
    device.setStepsSinceReorder(std::max(0, phase - (idleReorderSteps - hostReorderSteps)) + 1);
}

void keepListIdle(OpenCLContext &device) {
    device.addPreComputation(new KeepListIdle(device));
}

} // namespace clusterpair
