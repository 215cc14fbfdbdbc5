#include "ClusterPairForceImpl.h"

#include "Backend.h"
#include "Errors.h"
#include "PlainKernel.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

// NonbondedForce's updates and queries go to this private member through functions that are not virtual.
// An explicit instantiation may name it.
Kernel &kernelOf(NonbondedForceImpl &impl);
template <Kernel NonbondedForceImpl::*member> struct KernelAccess {
    friend Kernel &kernelOf(NonbondedForceImpl &impl) { return impl.*member; }
};
template struct KernelAccess<&NonbondedForceImpl::kernel>;

} // namespace

void ClusterPairForceImpl::initialize(ContextImpl &context) {
    const Platform &platform = context.getPlatform();
    if (isOpenCL(platform)) {
        NonbondedForceImpl::initialize(context);
        if (!backend().runsOnEngine(context, force))
            fail("the plugin is not registered with this OpenCL platform. Load OpenMM's plugin directory, or "
                 "call OpenMM_ClusterPair_register() after loading it");
    } else if (!force.usesExtensions()) {
        NonbondedForceImpl::initialize(context);
    } else if (platform.getName() == "CPU" || platform.getName() == "Reference") {
        kernelOf(*this) = Kernel(new PlainKernel(context));
        kernelOf(*this).getAs<PlainKernel>().initialize(context.getSystem(), force);
    } else {
        fail("the options of '", force.getName(), "' cannot run on the ", platform.getName(),
             " platform. Choose the OpenCL platform, or call clusterpair.restore(system) to get OpenMM's own "
             "forces back");
    }
}

} // namespace clusterpair
