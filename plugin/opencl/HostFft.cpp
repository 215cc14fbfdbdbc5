#include "HostFft.h"

#include "openmm/opencl/OpenCLQueue.h"

#include <cstdio>
#include <map>
#include <memory>

using namespace OpenMM;

namespace clusterpair {
namespace {

// OpenMM's transform takes its own kinds of array and queue. The plan wraps each handle once and retains it,
// so that a cached handle cannot come to mean another object.
class Plan {
public:
    Plan(OpenCLContext &device, const int size[3])
        : device(device), fft(device.createFFT(size[0], size[1], size[2], true)) {}

    void run(cl_command_queue queue, cl_mem input, cl_mem output, bool forward) {
        const QueueSelection selection(device, wrap(queue));
        fft->execFFT(wrap(input), wrap(output), forward);
    }

private:
    struct WrappedBuffer {
        WrappedBuffer(OpenCLContext &device, cl_mem handle)
            : buffer(handle, true),
              array(device, &buffer, buffer.getInfo<CL_MEM_SIZE>(), 1, "clusterPairGrid") {}
        cl::Buffer buffer;
        OpenCLArray array;
    };

    class QueueSelection {
    public:
        QueueSelection(OpenCLContext &device, const ComputeQueue &queue)
            : device(device), previous(device.getCurrentQueue()) {
            device.setCurrentQueue(queue);
        }
        ~QueueSelection() { device.setCurrentQueue(previous); }

    private:
        OpenCLContext &device;
        ComputeQueue previous;
    };

    OpenCLArray &wrap(cl_mem handle) {
        return buffers.try_emplace(handle, device, handle).first->second.array;
    }

    const ComputeQueue &wrap(cl_command_queue handle) {
        ComputeQueue &queue = queues[handle];
        if (!queue)
            queue = std::make_shared<OpenCLQueue>(cl::CommandQueue(handle, true));
        return queue;
    }

    OpenCLContext &device;
    FFT3D fft;
    std::map<cl_mem, WrappedBuffer> buffers;
    std::map<cl_command_queue, ComputeQueue> queues;
};

// No exception may pass through the engine's C frames.
template <class Action> cp_status guarded(cp_error *error, Action action) noexcept {
    const auto report = [&](cp_status status, const char *cause) {
        std::snprintf(error->message, sizeof error->message, "OpenMM's FFT failed: %s", cause);
        return status;
    };
    try {
        action();
        return CP_OK;
    } catch (const std::bad_alloc &) {
        return report(CP_OUT_OF_MEMORY, "out of host memory");
    } catch (const std::exception &failure) {
        return report(CP_OPENCL_FAILED, failure.what());
    }
}

cp_status createPlan(void *device, const int size[3], void **plan, cp_error *error) {
    return guarded(error, [&] { *plan = new Plan(*static_cast<OpenCLContext *>(device), size); });
}

cp_status runPlan(void *, void *plan, cl_command_queue queue, cl_mem real, cl_mem spectrum, bool forward,
                  cp_error *error) {
    return guarded(error, [&] {
        static_cast<Plan *>(plan)->run(queue, forward ? real : spectrum, forward ? spectrum : real, forward);
    });
}

void destroyPlan(void *, void *plan) {
    delete static_cast<Plan *>(plan);
}

} // namespace

cp_fft hostFft(OpenCLContext &device) {
    return {&device, createPlan, runPlan, destroyPlan};
}

} // namespace clusterpair
