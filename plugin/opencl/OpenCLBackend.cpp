// Puts the plugin's kernels in the place of the OpenCL platform's.
#include "Backend.h"
#include "DispatchingKernel.h"

#include "openmm/common/CommonKernels.h"
#include "openmm/opencl/OpenCLKernelFactory.h"

#include <typeinfo>

using namespace OpenMM;

namespace clusterpair {
namespace {

EngineKernel *findEngine(ContextImpl &context, const Force &force) {
    for (const DispatchingKernel *kernel : DispatchingKernel::findAll(context))
        if (&kernel->getContext() == &context && &kernel->getForce() == &force)
            return kernel->getEngineKernel();
    return nullptr;
}

void forgetLists(ContextImpl &context) {
    for (const DispatchingKernel *kernel : DispatchingKernel::findAll(context))
        if (EngineKernel *engine = kernel->getEngineKernel())
            engine->forgetLists();
}

// A checkpoint holds no pair list, and the list decides the order of sums. So both the run that writes a
// checkpoint and the run that loads it start new lists, and go on with the same bits.
class CheckpointingKernel : public CommonUpdateStateDataKernel {
public:
    explicit CheckpointingKernel(ContextImpl &context)
        : CommonUpdateStateDataKernel(Name(), context.getPlatform(), *openCLDataOf(context).contexts[0]) {}

    void createCheckpoint(ContextImpl &context, std::ostream &stream) override {
        CommonUpdateStateDataKernel::createCheckpoint(context, stream);
        forgetLists(context);
    }

    void loadCheckpoint(ContextImpl &context, std::istream &stream) override {
        CommonUpdateStateDataKernel::loadCheckpoint(context, stream);
        forgetLists(context);
    }
};

class Factory : public KernelFactory {
public:
    KernelImpl *createKernelImpl(std::string name, const Platform &platform,
                                 ContextImpl &context) const override {
        KernelImpl *stock = OpenCLKernelFactory().createKernelImpl(name, platform, context);
        return clusterpair_backend()->wrapKernel(stock, context, nullptr);
    }
};

class OpenCLBackend : public Backend {
public:
    void registerWith(Platform &platform) const override {
        for (const std::string &name : {CalcNonbondedForceKernel::Name(), UpdateStateDataKernel::Name()})
            platform.registerKernelFactory(name, new Factory);
    }

    // Under the preload library a kernel passes through here twice.
    KernelImpl *wrapKernel(KernelImpl *stock, ContextImpl &context,
                           void (*onFirstEvaluation)()) const override {
        if (typeid(*stock) == typeid(CommonUpdateStateDataKernel)) {
            delete stock;
            return new CheckpointingKernel(context);
        }
        auto *nonbonded = dynamic_cast<CalcNonbondedForceKernel *>(stock);
        if (nonbonded == nullptr || dynamic_cast<DispatchingKernel *>(stock) != nullptr)
            return stock;
        return new DispatchingKernel(nonbonded, context, onFirstEvaluation);
    }

    bool runsOnEngine(ContextImpl &context, const Force &force) const override {
        return findEngine(context, force) != nullptr;
    }

    cp_result evaluateDetails(ContextImpl &context, const Force &force) const override {
        return findEngine(context, force)->evaluateDetails();
    }

    std::vector<KernelReport> report(ContextImpl &context) const override {
        std::vector<KernelReport> reports;
        for (const DispatchingKernel *kernel : DispatchingKernel::findAll(context)) {
            KernelReport &report = reports.emplace_back();
            report.force = &kernel->getForce();
            report.isNested = &kernel->getContext() != &context;
            if (const EngineKernel *engine = kernel->getEngineKernel()) {
                report.model = &engine->getModel();
                report.parts = engine->describeParts();
            }
        }
        return reports;
    }

    const char *stageName(cp_stage stage) const override { return cp_stage_name(stage); }
};

} // namespace
} // namespace clusterpair

const clusterpair::Backend *clusterpair_backend() {
    static const auto *const instance = new clusterpair::OpenCLBackend; // a Context may be a global too
    return instance;
}
