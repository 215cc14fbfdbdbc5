#include "SharedContext.h"

#include "Reveal.h"

#include "openmm/opencl/OpenCLQueue.h"

#include <memory>
#include <new>
#include <vector>

using namespace OpenMM;

namespace clusterpair {

struct DriversContext {};
auto reveal(DriversContext);
template struct Reveal<DriversContext, &OpenCLContext::context>;

struct DefaultQueue {};
auto reveal(DefaultQueue);
template struct Reveal<DefaultQueue, &ComputeContext::defaultQueue>;

namespace {

using PlatformData = OpenCLPlatform::PlatformData;

// The memory of an Object, of which only some members are ever constructed.
template <class Object> struct Shell {
    Object *get() { return reinterpret_cast<Object *>(memory); }
    alignas(Object) unsigned char memory[sizeof(Object)] = {};
};

template <class Member> auto construct(Member &place, Member value) {
    return std::unique_ptr<Member, void (*)(Member *)>(::new (&place) Member(std::move(value)),
                                                       std::destroy_at<Member>);
}

} // namespace

// OpenMM reads just three members of the outer Context's data, and keeps no pointer to them. A real outer
// Context would have to outlive the call, and would lend its own queue.
void createOnQueue(ContextImpl &context, const cl::CommandQueue &queue,
                   const std::map<std::string, std::string> &values, int threadCount) {
    Shell<OpenCLContext> device;
    Shell<PlatformData> outer;
    const auto first = construct(device.get()->*reveal(DriversContext{}), queue.getInfo<CL_QUEUE_CONTEXT>());
    const auto second =
        construct<ComputeQueue>(device.get()->*reveal(DefaultQueue{}), std::make_shared<OpenCLQueue>(queue));
    const auto third = construct(outer.get()->contexts, {device.get()});
    context.setPlatformData(outer.get());
    try {
        context.setPlatformData(new PlatformData(context.getSystem(), &context,
                                                 values.at("OpenCLPlatformIndex"), values.at("DeviceIndex"),
                                                 values.at("Precision"), values.at("UseCpuPme"),
                                                 values.at("DisablePmeStream"), threadCount, &context));
    } catch (...) {
        context.setPlatformData(nullptr);
        throw;
    }
}

const ComputeQueueImpl *defaultQueueOf(const ComputeContext &device) {
    return (device.*reveal(DefaultQueue{})).get();
}

} // namespace clusterpair
