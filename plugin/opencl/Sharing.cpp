#include "Sharing.h"

#include "Activation.h"
#include "HostBuffers.h"
#include "SharedContext.h"
#include "Variables.h"
#include "VirtualTable.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <typeinfo>

using namespace OpenMM;

namespace clusterpair {
namespace {

using Properties = std::map<std::string, std::string>;

// What OpenMM has made of a request.
struct Shared {
    cl::Context context;
    cl::Device device;
    Properties values;
    int threadCount;
};

// A Context deletes its listeners when it ends.
class Share : public ComputeContext::ReorderListener {
public:
    explicit Share(std::shared_ptr<const Shared> shared) : shared(std::move(shared)) {}
    void execute() override {}

private:
    const std::shared_ptr<const Shared> shared;
};

struct Registry {
    std::mutex lock;
    std::map<Properties, std::weak_ptr<const Shared>> byRequest;
};

Registry &registry() {
    static auto *const instance = new Registry; // never destroyed, since a Context may be a global too
    return *instance;
}

bool willUseEngine(const System &system) {
    try {
        return hasClusterPairForce(system) || !whyRequested().empty();
    } catch (const OpenMMException &) {
        return false; // The kernels report a bad variable. From here, OpenMM would try another platform.
    }
}

// All that OpenMM's choices depend on. The child of a fork cannot use its parent's cl_context.
Properties requestOf(const Platform &platform, const Properties &properties) {
    Properties request = {{"threads", readVariable("OPENMM_CPU_THREADS")},
                          {"process", std::to_string(getpid())}};
    for (const char *name :
         {"OpenCLPlatformIndex", "DeviceIndex", "Precision", "UseCpuPme", "DisablePmeStream"}) {
        const auto given = properties.find(name);
        request[name] = given != properties.end() ? given->second : platform.getPropertyDefaultValue(name);
    }
    return request;
}

// OpenMM starts a thread for each core in every Context. The nth gets an nth of those.
bool join(ContextImpl &context, const std::shared_ptr<const Shared> &shared) {
    const int threadCount = std::max(1, shared->threadCount / static_cast<int>(shared.use_count()));
    try {
        createOnQueue(context, cl::CommandQueue(shared->context, shared->device), shared->values,
                      threadCount);
    } catch (const std::exception &) {
        return false; // A fault may have spoiled the cl_context. Any other error comes again without it.
    }
    firstDeviceOf(context).addReorderListener(new Share(shared));
    return true;
}

std::shared_ptr<const Shared> offer(ContextImpl &context) {
    const OpenCLPlatform::PlatformData &data = openCLDataOf(context);
    if (data.contexts.size() > 1)
        return nullptr;
    OpenCLContext &device = firstDeviceOf(context);
    auto shared = std::make_shared<const Shared>(
        Shared{device.getContext(), device.getDevice(), data.propertyValues, data.threads.getNumThreads()});
    device.addReorderListener(new Share(shared));
    return shared;
}

void contextCreated(const OpenCLPlatform *platform, ContextImpl &context, const Properties &properties) {
    if (!willUseEngine(context.getSystem()))
        return platform->OpenCLPlatform::contextCreated(context, properties);
    std::unique_lock<std::mutex> guard(registry().lock);
    std::weak_ptr<const Shared> &entry = registry().byRequest[requestOf(*platform, properties)];
    if (const std::shared_ptr<const Shared> shared = entry.lock()) {
        guard.unlock();
        if (join(context, shared))
            return;
        guard.lock();
    }
    // Under the lock, so that threads which start together do not each make their own.
    platform->OpenCLPlatform::contextCreated(context, properties);
    entry = offer(context);
}

} // namespace

void shareDriverContexts(Platform &platform) {
    if (typeid(platform) == typeid(OpenCLPlatform))
        replaceVirtual(&platform, placeInTable(&Platform::contextCreated),
                       reinterpret_cast<void *>(contextCreated));
}

} // namespace clusterpair
