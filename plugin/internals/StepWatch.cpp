#include "StepWatch.h"

#include "VirtualTable.h"

#include <map>
#include <mutex>

using namespace OpenMM;

namespace clusterpair {
namespace {

using Step = void(Integrator *, int);

struct Registry {
    std::mutex lock;
    std::map<const Integrator *, const StepWatch *> watches;
};

Registry &registry() {
    static auto *const instance = new Registry; // never destroyed, since an integrator may be a global too
    return *instance;
}

} // namespace

StepWatch::StepWatch(Integrator &integrator, Around around)
    : integrator(&integrator), around(std::move(around)) {
    replaceVirtual(&integrator, placeInTable(&Integrator::step), reinterpret_cast<void *>(step));
    const std::lock_guard<std::mutex> guard(registry().lock);
    registry().watches[&integrator] = this;
}

StepWatch::~StepWatch() {
    const std::lock_guard<std::mutex> guard(registry().lock);
    // A newer integrator may have the address of one that is gone.
    if (const auto own = registry().watches.find(integrator);
        own != registry().watches.end() && own->second == this)
        registry().watches.erase(own);
}

void StepWatch::step(Integrator *integrator, int count) {
    auto *const own = reinterpret_cast<Step *>(replacedVirtual(integrator));
    std::unique_lock<std::mutex> guard(registry().lock);
    const auto found = registry().watches.find(integrator);
    const StepWatch *watch = found != registry().watches.end() ? found->second : nullptr;
    guard.unlock();
    if (watch == nullptr)
        return own(integrator, count);
    watch->around(count, [&] { own(integrator, count); });
}

} // namespace clusterpair
