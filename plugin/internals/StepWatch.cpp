// This follows the Itanium C++ ABI, as all compilers for Linux do.
#include "StepWatch.h"

#include "Errors.h"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

using namespace OpenMM;

namespace clusterpair {
namespace {

using Step = void(Integrator *, int);
using Entry = void *;

struct Registry {
    std::mutex lock;
    std::map<const Integrator *, const StepWatch *> watches;
    std::map<const Entry *, std::vector<Entry>> copies; // by the place in the original to which objects point
    std::map<const Entry *, Step *> ownSteps;           // by the same place in the copy
};

Registry &registry() {
    static auto *const instance = new Registry; // never destroyed, since an integrator may be a global too
    return *instance;
}

const Entry *&tableOf(Integrator &integrator) {
    return *reinterpret_cast<const Entry **>(&integrator);
}

// A pointer to a virtual member holds its offset in the table, on most processors plus one.
size_t placeOfStep() {
    const auto member = &Integrator::step;
    size_t offset = 0;
    std::memcpy(&offset, &member, sizeof offset);
    return offset / sizeof(Entry);
}

const Entry *copyWith(Step *step, const Entry *table) {
    Dl_info place;
    ElfW(Sym) *symbol = nullptr;
    if (dladdr1(static_cast<const void *>(table), &place, reinterpret_cast<void **>(&symbol),
                RTLD_DL_SYMENT) == 0 ||
        symbol == nullptr)
        fail("this OpenMM does not export the virtual functions of its integrators");
    const auto *start = static_cast<const Entry *>(place.dli_saddr);
    std::vector<Entry> &copy =
        registry().copies.try_emplace(table, start, start + symbol->st_size / sizeof(Entry)).first->second;
    Entry *functions = copy.data() + (table - start);
    if (registry().ownSteps.emplace(functions, reinterpret_cast<Step *>(table[placeOfStep()])).second)
        functions[placeOfStep()] = reinterpret_cast<Entry>(step);
    return functions;
}

} // namespace

StepWatch::StepWatch(Integrator &integrator, Around around)
    : integrator(&integrator), around(std::move(around)) {
    const std::lock_guard<std::mutex> guard(registry().lock);
    if (registry().ownSteps.count(tableOf(integrator)) == 0)
        tableOf(integrator) = copyWith(step, tableOf(integrator));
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
    std::unique_lock<std::mutex> guard(registry().lock);
    Step *const own = registry().ownSteps.at(tableOf(*integrator));
    const auto found = registry().watches.find(integrator);
    const StepWatch *watch = found != registry().watches.end() ? found->second : nullptr;
    guard.unlock();
    if (watch == nullptr)
        return own(integrator, count);
    watch->around(count, [&] { own(integrator, count); });
}

} // namespace clusterpair
