#include "DispatchingKernel.h"

#include "Environment.h"

#include <list>
#include <mutex>

using namespace OpenMM;

namespace clusterpair {
namespace {

// OpenMM offers no way from a force or a Context to a kernel. Evaluations never touch this directory.
struct Directory {
    std::mutex lock;
    std::list<const DispatchingKernel *> kernels;
};

Directory &directory() {
    static auto *const instance = new Directory; // never destroyed, since a Context may be a global too
    return *instance;
}

cl_context familyOf(ContextImpl &context) {
    return openCLDataOf(context).contexts[0]->getContext()();
}

} // namespace

bool isOpenCL(const Platform &platform) {
    return dynamic_cast<const OpenCLPlatform *>(&platform) != nullptr;
}

DispatchingKernel::DispatchingKernel(CalcNonbondedForceKernel *stock, ContextImpl &context,
                                     void (*onFirstEvaluation)())
    : CalcNonbondedForceKernel(Name(), context.getPlatform()), context(context), chosen(stock),
      onFirstEvaluation(onFirstEvaluation), family(familyOf(context)) {}

DispatchingKernel::~DispatchingKernel() {
    const std::lock_guard<std::mutex> guard(directory().lock);
    directory().kernels.remove(this);
}

void DispatchingKernel::initialize(const System &system, const NonbondedForce &owner) {
    if (belongsOnEngine(owner))
        chosen = std::make_unique<EngineKernel>(context, onFirstEvaluation);
    chosen->initialize(system, owner);
    force = &owner;
    const std::lock_guard<std::mutex> guard(directory().lock);
    directory().kernels.push_back(this);
}

const DispatchingKernel *DispatchingKernel::find(ContextImpl &context, const Force &force) {
    const std::lock_guard<std::mutex> guard(directory().lock);
    for (const DispatchingKernel *kernel : directory().kernels)
        if (&kernel->context == &context && kernel->force == &force)
            return kernel;
    return nullptr;
}

std::vector<const DispatchingKernel *> DispatchingKernel::findNested(ContextImpl &context) {
    std::vector<const DispatchingKernel *> nested;
    if (!isOpenCL(context.getPlatform()))
        return nested;
    const std::lock_guard<std::mutex> guard(directory().lock);
    for (const DispatchingKernel *kernel : directory().kernels)
        if (kernel->family == familyOf(context) && &kernel->context != &context)
            nested.push_back(kernel);
    return nested;
}

void DispatchingKernel::forgetLists(ContextImpl &context) {
    const std::lock_guard<std::mutex> guard(directory().lock);
    for (const DispatchingKernel *kernel : directory().kernels)
        if (kernel->family == familyOf(context) && kernel->getEngineKernel() != nullptr)
            kernel->getEngineKernel()->forgetLists();
}

} // namespace clusterpair
