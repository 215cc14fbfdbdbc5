#include "IdleList.h"

#include "Errors.h"
#include "Reveal.h"
#include "VirtualTable.h"

#include <algorithm>
#include <memory>
#include <typeinfo>

using namespace OpenMM;

namespace clusterpair {

struct KernelsByGroups {};
auto reveal(KernelsByGroups);
template struct Reveal<KernelsByGroups, &OpenCLNonbondedUtilities::groupKernels>;

namespace {

// OpenMM compiles a sort for its list when the Context is created. Other forces may ask for one too.
class LateSort : public ComputeSortImpl {
public:
    LateSort(OpenCLContext &device, SortTrait *trait, unsigned length, bool isUniform)
        : device(device), trait(trait), length(length), isUniform(isUniform) {}

    void sort(ArrayInterface &data) override {
        if (trait)
            stock = device.OpenCLContext::createSort(trait.release(), length, isUniform);
        if (!stock)
            fail("OpenMM has failed to compile its sort");
        stock->sort(data);
    }

private:
    OpenCLContext &device;
    std::unique_ptr<SortTrait> trait; // until OpenMM's sort takes it
    const unsigned length;
    const bool isUniform;
    ComputeSort stock;
};

ComputeSort createLateSort(OpenCLContext *device, ComputeSortImpl::SortTrait *trait, unsigned length,
                           bool isUniform) {
    return std::make_shared<LateSort>(*device, trait, length, isUniform);
}

class KeepListIdle : public ComputeContext::ForcePreComputation {
public:
    explicit KeepListIdle(OpenCLContext &device) : device(device) {}

    void computeForceAndEnergy(bool, bool, int groups) override {
        // On a CPU device OpenMM builds its list for any cutoff, unless its share of the atoms is empty.
        OpenCLNonbondedUtilities &list = device.getNonbondedUtilities();
        if (list.getNumTiles() != 0)
            list.setAtomBlockRange(0, 0);
        // OpenMM compiles the list's kernels for each choice of force groups that has no entry here.
        // With several devices it balances their loads, and then sets those kernels' arguments.
        if (device.getNumContexts() == 1)
            (list.*reveal(KernelsByGroups{})).try_emplace(groups);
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
    if (typeid(device) == typeid(OpenCLContext))
        replaceVirtual(&device, placeInTable(&ComputeContext::createSort),
                       reinterpret_cast<void *>(createLateSort));
}

} // namespace clusterpair
