#include "DrudeKernels.h"
#include "PrivateMembers.h"

#include "openmm/DrudeKernels.h"
#include "openmm/KernelFactory.h"

#include <mutex>

using namespace OpenMM;

namespace clusterpair {
namespace {

// The platform still owns the stock factory, which makes DrudeSCFIntegrator's kernel too.
class DrudeFactory : public KernelFactory {
public:
    DrudeFactory(const KernelFactory &stock, Wrap &wrap) : stock(stock), wrap(wrap) {}

    KernelImpl *createKernelImpl(std::string name, const Platform &platform,
                                 ContextImpl &context) const override {
        return wrap(stock.createKernelImpl(name, platform, context), context);
    }

private:
    const KernelFactory &stock;
    Wrap &wrap;
};

void wrapFactory(Platform &platform, const std::string &name, Wrap &wrap) {
    const auto entry = factoriesOf(platform).find(name);
    if (entry != factoriesOf(platform).end() && dynamic_cast<DrudeFactory *>(entry->second) == nullptr)
        entry->second = new DrudeFactory(*entry->second, wrap);
}

} // namespace

void wrapDrudeFactory(Platform &platform) {
    static std::mutex lock;
    const std::lock_guard<std::mutex> guard(lock);
    wrapFactory(platform, CalcDrudeForceKernel::Name(), wrapDrudeForce);
    wrapFactory(platform, IntegrateDrudeLangevinStepKernel::Name(), wrapDrudeLangevin);
}

} // namespace clusterpair
