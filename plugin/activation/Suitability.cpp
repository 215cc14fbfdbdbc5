#include "Suitability.h"

#include "Abandon.h"
#include "Backend.h"
#include "Derivatives.h"
#include "ListReaders.h"
#include "Options.h"
#include "ProtectedMembers.h"

#include "openmm/ATMForce.h"
#include "openmm/CustomCVForce.h"
#include "openmm/internal/ForceImpl.h"

#include <algorithm>
#include <memory>

using namespace OpenMM;

namespace clusterpair {
namespace {

std::vector<const Force *> forcesInside(const Force &force) {
    std::vector<const Force *> inner;
    if (const auto *holder = dynamic_cast<const CustomCVForce *>(&force))
        for (int i = 0; i < holder->getNumCollectiveVariables(); i++)
            inner.push_back(&holder->getCollectiveVariable(i));
    if (const auto *holder = dynamic_cast<const ATMForce *>(&force))
        for (int i = 0; i < holder->getNumForces(); i++)
            inner.push_back(&holder->getForce(i));
    return inner;
}

int countContextsInside(const Force &force) {
    int count = 1;
    for (const Force *inner : forcesInside(force))
        count += countContextsInside(*inner);
    if (dynamic_cast<const ATMForce *>(&force) != nullptr)
        return 2 * count; // one for each end state
    return dynamic_cast<const CustomCVForce *>(&force) != nullptr ? count : 0;
}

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
                if (isOpenMMs(*inner))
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

int countNestedContexts(const System &system) {
    int count = 0;
    for (int i = 0; i < system.getNumForces(); i++)
        count += countContextsInside(system.getForce(i));
    return count;
}

std::string whyEngineWouldLose(const ContextImpl &context) {
    for (ForceImpl *impl : AllImpls(context)) {
        const Evaluator evaluator = evaluatorOf(*impl);
        if (evaluator == Evaluator::OpenMMPairs)
            return "the engine has no kernel for its " + className(impl->getOwner());
        if (evaluator == Evaluator::PluginKernel)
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
