#include "ClusterPairForceImpl.h"

#include "DispatchingKernel.h"
#include "Errors.h"

namespace clusterpair {

void ClusterPairForceImpl::initialize(OpenMM::ContextImpl &context) {
    const bool onOpenCL = isOpenCL(context.getPlatform());
    if (!onOpenCL && force.usesExtensions())
        fail("the options of '", force.getName(), "' need the OpenCL platform, but this Context uses ",
             context.getPlatform().getName());
    NonbondedForceImpl::initialize(context);
    if (onOpenCL && DispatchingKernel::find(context, force) == nullptr)
        fail(
            "the plugin is not registered with this OpenCL platform. Load OpenMM's plugin directory, or call "
            "OpenMM_ClusterPair_register() after loading it");
}

} // namespace clusterpair
