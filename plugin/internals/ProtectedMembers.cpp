#include "ProtectedMembers.h"

#include "openmm/CMMotionRemover.h"
#include "openmm/CompoundIntegrator.h"
#include "openmm/internal/ContextImpl.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

struct ForceAccess : Force {
    using Force::createImpl, Force::getContextImpl, Force::getImplInContext;
};

struct IntegratorAccess : Integrator {
    using Integrator::context, Integrator::getKernelNames;
};

} // namespace

ForceImpl *createImplOf(const Force &force) {
    return (force.*&ForceAccess::createImpl)();
}

std::vector<std::string> kernelNamesOf(Integrator &integrator) {
    return (integrator.*&IntegratorAccess::getKernelNames)();
}

ContextImpl &implOf(Context &context) {
    const CMMotionRemover anyForce;
    return (anyForce.*&ForceAccess::getContextImpl)(context);
}

ForceImpl &implOf(const Force &force, Context &context) {
    ForceImpl &(Force::*find)(Context &) const = &ForceAccess::getImplInContext;
    return (force.*find)(context);
}

bool isComplete(ContextImpl &context) {
    const Integrator *integrator = &context.getIntegrator();
    while (const auto *compound = dynamic_cast<const CompoundIntegrator *>(integrator)) {
        if (compound->getNumIntegrators() == 0)
            return false;
        integrator = &compound->getIntegrator(0);
    }
    return integrator->*&IntegratorAccess::context == &context;
}

} // namespace clusterpair
