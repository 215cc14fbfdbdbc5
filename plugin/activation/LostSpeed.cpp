#include "LostSpeed.h"

#include "Activation.h"
#include "Minimizing.h"
#include "OpenMMClasses.h"
#include "PlatformChoice.h"
#include "PrivateMembers.h"
#include "Suitability.h"
#include "Survey.h"
#include "Warnings.h"

#include "openmm/KernelFactory.h"
#include "openmm/OpenMMException.h"
#include "openmm/kernels.h"

#include <iostream>
#include <mutex>
#include <set>

using namespace OpenMM;

namespace clusterpair {
namespace {

bool isNews(const std::string &message) {
    static std::mutex lock;
    static auto *const told =
        new std::set<std::string>; // never destroyed, since a Context may be a global too
    const std::lock_guard<std::mutex> guard(lock);
    return told->insert(message).second;
}

void print(const std::string &message) {
    std::cerr << "ClusterPair: " + message + ".\n";
}

// The results are right, so a program that treats warnings as errors still gets its Context.
void warnOnce(const std::string &message) {
    if (isNews(message))
        warnWithoutFailing(message + ".");
}

// OpenMM does not mark a nested Context, but it creates them all right after the outermost.
bool isNested(const System &system) {
    thread_local int expected = 0;
    if (expected > 0) {
        expected--;
        return true;
    }
    for (int i = 0; i < system.getNumForces(); i++)
        expected += countContextsInside(system.getForce(i));
    return false;
}

void tellOfPlatform(ContextImpl &context) {
    const System &system = context.getSystem();
    const std::string &platform = context.getPlatform().getName();
    if (isNested(system) || isMinimizing())
        return;
    // A ClusterPairForce on Reference is there to be compared with.
    if (whyRequested().empty() && !(hasClusterPairForce(system) && platform != "Reference"))
        return;
    if (const std::string reason = whyItStays(context); !reason.empty())
        announce("a Context stays on " + platform + ", because " + reason);
    else if (hasPairForce(context))
        warnOnce("a Context runs on OpenMM's kernels, because it uses the " + platform +
                 " platform and the engine needs OpenCL. " + howToReachOpenCL(context));
}

class WatchingFactory : public KernelFactory {
public:
    explicit WatchingFactory(const KernelFactory &stock) : stock(stock) {}

    KernelImpl *createKernelImpl(std::string name, const Platform &platform,
                                 ContextImpl &context) const override {
        if (name == MinimizeKernel::Name())
            return wrapMinimizer(stock.createKernelImpl(name, platform, context), context);
        tellOfPlatform(context);
        return stock.createKernelImpl(name, platform, context);
    }

private:
    const KernelFactory &stock; // the platform keeps it for its other kernels
};

} // namespace

void announce(const std::string &message) {
    if (isNews(message))
        print(message);
}

void warnOfLostSpeed(ContextImpl &context) {
    const std::vector<KernelReport> kernels = backend().report(context);
    if (!kernels.front().onEngine || kernels.front().context != &context) // the outermost speaks for all
        return;
    for (const KernelReport &report : survey(context))
        if (!report.onEngine && report.force != nullptr && isPairForce(*report.force))
            warnOnce("the " + kindOf(report) + " of a Context stays on OpenMM's kernels: " + report.reason);
}

// Every Context asks for the first of these kernels, and does so once.
void watchForLostSpeed(Platform &platform) {
    for (auto &[name, factory] : factoriesOf(platform))
        if ((name == UpdateStateDataKernel::Name() || name == MinimizeKernel::Name()) &&
            dynamic_cast<WatchingFactory *>(factory) == nullptr)
            factory = new WatchingFactory(*factory);
}

} // namespace clusterpair
