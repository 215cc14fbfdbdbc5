#include "Compiling.h"

#include "Errors.h"
#include "Variables.h"

#include <dlfcn.h>

#include <filesystem>
#include <map>
#include <mutex>

namespace clusterpair {
namespace {

struct Registry {
    std::mutex lock;
    std::map<cl_context, std::weak_ptr<cp_shelf>> shelves;
};

// It is installed beside this library.
std::string findHelper() {
    Dl_info library;
    if (dladdr(reinterpret_cast<void *>(findHelper), &library) == 0)
        fail("the plugin cannot find its own folder");
    return std::filesystem::path(library.dli_fname).replace_filename("clusterpair-helper");
}

} // namespace

std::shared_ptr<cp_shelf> shelfFor(OpenMM::OpenCLContext &device) {
    static auto *const registry = new Registry; // never destroyed, since a Context may be a global too
    const std::scoped_lock hold(registry->lock);
    std::weak_ptr<cp_shelf> &entry = registry->shelves[device.getContext()()];
    std::shared_ptr<cp_shelf> shelf = entry.lock();
    if (!shelf) {
        cp_shelf *created = nullptr;
        callEngine(cp_shelf_create, &created);
        shelf.reset(created, cp_shelf_destroy);
        entry = shelf;
    }
    return shelf;
}

cp_helpers helpersFromEnvironment() {
    static const auto *const path = new std::string(findHelper());
    const std::string count = readVariable("CLUSTERPAIR_HELPERS");
    if (count.empty())
        return {path->c_str(), CP_USUAL_HELPERS};
    if (count.size() > 1 || count[0] < '0' || count[0] > '0' + CP_MAX_HELPERS)
        fail("CLUSTERPAIR_HELPERS must be from 0 to ", CP_MAX_HELPERS, ", but it is '", count, "'");
    return {path->c_str(), count[0] - '0'};
}

} // namespace clusterpair
