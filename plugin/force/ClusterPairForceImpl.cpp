#include "ClusterPairForceImpl.h"

#include "Abandon.h"
#include "Backend.h"
#include "ClampingKernel.h"
#include "Derivatives.h"
#include "FallbackKernel.h"
#include "GuardedKernel.h"
#include "Minimizing.h"
#include "PrivateMembers.h"
#include "ProtectedMembers.h"
#include "Warnings.h"

#include <utility>

using namespace OpenMM;

namespace clusterpair {

// An earlier force may be refused, so that initialize() is never called.
ClusterPairForceImpl::ClusterPairForceImpl(const NonbondedForce &force) : NonbondedForceImpl(force) {
    kernelOf(*this) = Kernel(new GuardedKernel);
}

void ClusterPairForceImpl::initialize(ContextImpl &context) {
    const Kernel refusing = std::exchange(kernelOf(*this), Kernel());
    try {
        createKernel(context);
    } catch (...) {
        if (!isOpenCL(context.getPlatform()))
            abandon(std::make_unique<Kernel>(kernelOf(*this)));
        kernelOf(*this) = refusing;
        throw;
    }
    kernelOf(*this) = Kernel(new GuardedKernel(kernelOf(*this), getOwner()));
}

void ClusterPairForceImpl::createKernel(ContextImpl &context) {
    const NonbondedForce &force = getOwner();
    const Platform &platform = context.getPlatform();
    const bool isOnCpu = platform.getName() == "CPU" || platform.getName() == "Reference";
    if (!isOpenCL(platform) && !derivativesOf(force).empty()) {
        const std::string text = "the parameter derivatives of '" + force.getName() +
                                 "' need the OpenCL platform, but this Context uses " + platform.getName();
        if (!isOnCpu)
            fail(text);
        if (!isMinimizing()) // OpenMM's minimizer must be able to move here, and needs none
            warn(text + ", and leaves them out");
    }
    if (isOpenCL(platform)) {
        NonbondedForceImpl::initialize(context);
        if (!backend().runsOnEngine(context, force))
            fail("the plugin is not registered with this OpenCL platform. Load OpenMM's plugin directory, or "
                 "call OpenMM_ClusterPair_register() after loading it");
    } else if (!usesExtensions(*optionsOf(force))) {
        NonbondedForceImpl::initialize(context);
        if (isOnCpu && force.getNumParticleParameterOffsets() > 0)
            kernelOf(*this) = Kernel(new ClampingKernel(kernelOf(*this), platform, force));
    } else if (isOnCpu) {
        kernelOf(*this) = Kernel(new FallbackKernel(context));
        kernelOf(*this).getAs<FallbackKernel>().initialize(context.getSystem(), force);
    } else {
        fail("the options of '", force.getName(), "' cannot run on the ", platform.getName(),
             " platform. Choose the OpenCL platform, or call clusterpair.restore(system) to get OpenMM's own "
             "forces back");
    }
}

ContextImpl &completeImplOf(Context &context) {
    checkComplete(implOf(context));
    return implOf(context);
}

cp_result evaluateDetails(const NonbondedForce &force, Context &context) {
    ContextImpl &impl = completeImplOf(context);
    const bool predatesAccelerate = dynamic_cast<ClusterPairForceImpl *>(&implOf(force, context)) == nullptr;
    if (!isOpenCL(impl.getPlatform()))
        fail("the virial and the energy terms of '", force.getName(),
             "' need the OpenCL platform, but this Context uses ", impl.getPlatform().getName());
    if (predatesAccelerate)
        failForEarlierContext(force);
    return backend().evaluateDetails(impl, {&force});
}

} // namespace clusterpair
