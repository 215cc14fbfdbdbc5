#include "Suitability.h"

#include "Abandon.h"
#include "Backend.h"
#include "Derivatives.h"
#include "OpenMMClasses.h"
#include "Options.h"
#include "ProtectedMembers.h"

#include "openmm/internal/ForceImpl.h"

#include <algorithm>
#include <memory>

using namespace OpenMM;

namespace clusterpair {
namespace {

bool needsEngine(const Force &force) {
    return isClusterPairForce(force) && (usesExtensions(*optionsOf(force)) || !derivativesOf(force).empty());
}

// Of every force. A nested one has no ForceImpl yet, so it gets one to answer for it. Another plugin's may
// not survive being destroyed uninitialized.
class AllImpls {
public:
    explicit AllImpls(const ContextImpl &context) : impls(context.getForceImpls()) {
        for (size_t i = 0; i < impls.size(); i++)
            for (const Force *inner : forcesInside(impls[i]->getOwner())) {
                std::unique_ptr<ForceImpl> impl(createImplOf(*inner));
                impls.push_back(impl.get());
                if (factsOf(*inner).runner != ClassFacts::Plugin)
                    owned.push_back(std::move(impl));
                else
                    abandon(std::move(impl));
            }
    }

    auto begin() const { return impls.begin(); }
    auto end() const { return impls.end(); }

private:
    std::vector<ForceImpl *> impls;
    std::vector<std::unique_ptr<ForceImpl>> owned;
};

} // namespace

bool hasPairForce(const ContextImpl &context) {
    const AllImpls impls(context);
    return std::any_of(impls.begin(), impls.end(),
                       [](ForceImpl *impl) { return isPairForce(impl->getOwner()); });
}

std::string whyEngineWouldLose(const ContextImpl &context) {
    for (ForceImpl *impl : AllImpls(context)) {
        const ClassFacts facts = factsOf(*impl);
        if (facts.kind == ClassFacts::Pairs && facts.runner == ClassFacts::Stock)
            return "the engine has no kernel for its " + className(impl->getOwner());
        if (facts.runner == ClassFacts::Plugin)
            return "its " + className(impl->getOwner()) + " has another plugin's GPU kernels";
    }
    return "";
}

std::string whyCannotRun(const Platform &platform, ContextImpl &context) {
    const std::string lack = platform.getName() + " cannot run its ";
    for (ForceImpl *impl : AllImpls(context)) {
        const Force &force = impl->getOwner();
        if (!platform.supportsKernels(impl->getKernelNames()) || (needsEngine(force) && !isOpenCL(platform)))
            return lack + className(force);
    }
    Integrator &integrator = context.getIntegrator();
    return platform.supportsKernels(kernelNamesOf(integrator)) ? "" : lack + className(typeid(integrator));
}

std::string whyVendorIsBetter(const Platform &vendors, const Platform &openCL, ContextImpl &context) {
    std::string reason = whyEngineWouldLose(context);
    if (reason.empty())
        reason = whyCannotRun(openCL, context);
    return !reason.empty() && whyCannotRun(vendors, context).empty() ? reason : "";
}

} // namespace clusterpair
