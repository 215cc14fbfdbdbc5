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

std::vector<const DispatchingKernel *> DispatchingKernel::findAll(ContextImpl &context) {
    std::vector<const DispatchingKernel *> found;
    const std::lock_guard<std::mutex> guard(directory().lock);
    for (const DispatchingKernel *kernel : directory().kernels)
        if (kernel->family == familyOf(context))
            found.push_back(kernel);
    return found;
}

} // namespace clusterpair
