#include "Registration.h"

#include "DispatchingKernel.h"

#include "openmm/common/CommonKernels.h"
#include "openmm/opencl/OpenCLKernelFactory.h"

#include <typeinfo>

using namespace OpenMM;

namespace clusterpair {
namespace {

// A checkpoint holds no pair list, and the list decides the order of sums. So both the run that writes a
// checkpoint and the run that loads it start new lists, and go on with the same bits.
class CheckpointingKernel : public CommonUpdateStateDataKernel {
public:
    explicit CheckpointingKernel(ContextImpl &context)
        : CommonUpdateStateDataKernel(Name(), context.getPlatform(), *openCLDataOf(context).contexts[0]) {}

    void createCheckpoint(ContextImpl &context, std::ostream &stream) override {
        CommonUpdateStateDataKernel::createCheckpoint(context, stream);
        DispatchingKernel::forgetLists(context);
    }

    void loadCheckpoint(ContextImpl &context, std::istream &stream) override {
        CommonUpdateStateDataKernel::loadCheckpoint(context, stream);
        DispatchingKernel::forgetLists(context);
    }
};

class Factory : public KernelFactory {
public:
    KernelImpl *createKernelImpl(std::string name, const Platform &platform,
                                 ContextImpl &context) const override {
        return wrapKernel(OpenCLKernelFactory().createKernelImpl(name, platform, context), context, nullptr);
    }
};

} // namespace

void registerWithOpenCL() {
    for (int i = 0; i < Platform::getNumPlatforms(); i++)
        if (isOpenCL(Platform::getPlatform(i)))
            for (const std::string &name : {CalcNonbondedForceKernel::Name(), UpdateStateDataKernel::Name()})
                Platform::getPlatform(i).registerKernelFactory(name, new Factory);
}

// Under the preload library a kernel passes through here twice.
KernelImpl *wrapKernel(KernelImpl *stock, ContextImpl &context, void (*onFirstEvaluation)()) {
    if (typeid(*stock) == typeid(CommonUpdateStateDataKernel)) {
        delete stock;
        return new CheckpointingKernel(context);
    }
    auto *nonbonded = dynamic_cast<CalcNonbondedForceKernel *>(stock);
    if (nonbonded == nullptr || dynamic_cast<DispatchingKernel *>(stock) != nullptr)
        return stock;
    return new DispatchingKernel(nonbonded, context, onFirstEvaluation);
}

} // namespace clusterpair
