#include "Directory.h"

#include "SharedContext.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

using namespace OpenMM;

namespace clusterpair {
namespace {

struct Directory {
    std::mutex lock;
    std::multimap<const void *, const Listing *> listings; // by family, oldest first
    std::map<const Context *, const Listing *> owners;
};

Directory &directory() {
    static auto *const instance = new Directory; // never destroyed, since a Context may be a global too
    return *instance;
}

const void *familyOf(const ContextImpl &context) {
    const auto *data = static_cast<const OpenCLPlatform::PlatformData *>(context.getPlatformData());
    return defaultQueueOf(*data->contexts[0]);
}

} // namespace

Listing::Listing(KernelImpl &kernel, const ContextImpl &context, const Force &force, bool onEngine,
                 std::string reason)
    : Listing(kernel, context, &force, nullptr, onEngine, std::move(reason)) {}

Listing::Listing(KernelImpl &kernel, const ContextImpl &context, const Integrator &integrator, bool onEngine,
                 std::string reason)
    : Listing(kernel, context, nullptr, &integrator, onEngine, std::move(reason)) {}

Listing::Listing(KernelImpl &kernel, const ContextImpl &context, bool onEngine, std::string reason)
    : Listing(kernel, context, nullptr, nullptr, onEngine, std::move(reason)) {}

Listing::Listing(KernelImpl &kernel, const ContextImpl &context, const Force *force,
                 const Integrator *integrator, bool onEngine, std::string reason)
    : kernel(kernel), context(context), force(force), integrator(integrator), onEngine(onEngine),
      reason(std::move(reason)), family(familyOf(context)),
      owner(&const_cast<ContextImpl &>(context).getOwner()) {
    const std::lock_guard<std::mutex> guard(directory().lock);
    directory().listings.emplace(family, this);
    if (isOfContext())
        directory().owners[owner] = this;
}

Listing::~Listing() {
    const std::lock_guard<std::mutex> guard(directory().lock);
    const auto [first, end] = directory().listings.equal_range(family);
    directory().listings.erase(
        std::find_if(first, end, [&](const auto &each) { return each.second == this; }));
    if (const auto own = directory().owners.find(owner);
        own != directory().owners.end() && own->second == this)
        directory().owners.erase(own);
}

std::vector<const Listing *> Listing::findAll(const ContextImpl &context) {
    std::vector<const Listing *> found;
    const std::lock_guard<std::mutex> guard(directory().lock);
    for (auto [each, end] = directory().listings.equal_range(familyOf(context)); each != end; ++each)
        found.push_back(each->second);
    return found;
}

bool Listing::exists(const Context *context) {
    const std::lock_guard<std::mutex> guard(directory().lock);
    return directory().owners.count(context) > 0;
}

} // namespace clusterpair
