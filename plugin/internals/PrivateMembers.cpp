#include "PrivateMembers.h"

#include "Reveal.h"

#include "openmm/internal/ContextImpl.h"

using namespace OpenMM;

namespace clusterpair {

struct NonbondedKernel {};
auto reveal(NonbondedKernel);
template struct Reveal<NonbondedKernel, &NonbondedForceImpl::kernel>;

struct PlatformList {};
auto reveal(PlatformList);
template struct Reveal<PlatformList, &Platform::getPlatforms>;

struct PlatformFactories {};
auto reveal(PlatformFactories);
template struct Reveal<PlatformFactories, &Platform::kernelFactories>;

struct ContextPlatform {};
auto reveal(ContextPlatform);
template struct Reveal<ContextPlatform, &ContextImpl::platform>;

struct ContextProperties {};
auto reveal(ContextProperties);
template struct Reveal<ContextProperties, &Context::properties>;

struct PositionsAreSet {};
auto reveal(PositionsAreSet);
template struct Reveal<PositionsAreSet, &ContextImpl::hasSetPositions>;

struct IntegratorIsDeleted {};
auto reveal(IntegratorIsDeleted);
template struct Reveal<IntegratorIsDeleted, &ContextImpl::integratorIsDeleted>;

bool hasIntegrator(const ContextImpl &context) {
    return !(context.*reveal(IntegratorIsDeleted{}));
}

bool hasPositions(const ContextImpl &context) {
    return context.*reveal(PositionsAreSet{});
}

Kernel &kernelOf(NonbondedForceImpl &impl) {
    return impl.*reveal(NonbondedKernel{});
}

std::vector<Platform *> &registeredPlatforms() {
    return reveal(PlatformList{})();
}

std::map<std::string, KernelFactory *> &factoriesOf(Platform &platform) {
    return platform.*reveal(PlatformFactories{});
}

const std::map<std::string, std::string> &propertiesOf(const Context &context) {
    return context.*reveal(ContextProperties{});
}

void assignPlatform(ContextImpl &context, Platform &platform,
                    const std::map<std::string, std::string> &properties) {
    context.*reveal(ContextPlatform{}) = &platform;
    context.getOwner().*reveal(ContextProperties{}) = properties;
}

} // namespace clusterpair
