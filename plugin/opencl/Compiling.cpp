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
    std::map<std::pair<cl_context, std::string>, std::weak_ptr<cp_shelf>> shelves;
};

// It is installed beside this library.
std::string findHelper() {
    Dl_info library;
    if (dladdr(reinterpret_cast<void *>(findHelper), &library) == 0)
        fail("the plugin cannot find its own folder");
    return std::filesystem::path(library.dli_fname).replace_filename("clusterpair-helper");
}

// NVIDIA's own cache takes eight times as long as a binary to give a program. No other driver has been timed.
std::string programFolder(OpenMM::OpenCLContext &device) {
    constexpr cl_uint nvidia = 0x10de;
    const char *name = "CLUSTERPAIR_PROGRAM_CACHE";
    const bool isWanted = readVariable(name).empty()
                              ? device.getDevice().getInfo<CL_DEVICE_VENDOR_ID>() == nvidia
                              : readSwitch(name);
    const std::string cache = cacheFolder();
    return isWanted && !cache.empty() ? cache + "/programs" : "";
}

} // namespace

std::string cacheFolder() {
    const std::string cache = readVariable("XDG_CACHE_HOME"), home = readVariable("HOME");
    if (!cache.empty())
        return cache + "/clusterpair";
    return home.empty() ? "" : home + "/.cache/clusterpair";
}

std::shared_ptr<cp_shelf> shelfFor(OpenMM::OpenCLContext &device) {
    static auto *const registry = new Registry; // never destroyed, since a Context may be a global too
    const std::string folder = programFolder(device);
    const std::scoped_lock hold(registry->lock);
    std::weak_ptr<cp_shelf> &entry = registry->shelves[{device.getContext()(), folder}];
    std::shared_ptr<cp_shelf> shelf = entry.lock();
    if (!shelf) {
        cp_shelf *created = nullptr;
        callEngine(cp_shelf_create, folder.c_str(), &created);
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
