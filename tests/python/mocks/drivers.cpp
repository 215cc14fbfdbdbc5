// Preloaded, it makes PoCL's devices pass for GPUs of MOCK_VENDOR. With MOCK_INTEL, the first of them moves
// to a driver of Intel's, which comes first, and has the faster clock. That variable says whether it is
// "integrated" or "discrete". The library also plays AMD's HSA runtime, and counts launches, contexts
// and builds. hold_build() makes one of them last until a child process has ended.
// Devices claim MOCK_MAX_BUFFER as their largest buffer, and limit_buffers() makes memory run out.
#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#define FORWARD(function, ...)                                                                               \
    reinterpret_cast<decltype(&function)>(dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), #function))(__VA_ARGS__)

namespace {

const char *const vendor = std::getenv("MOCK_VENDOR"), *const intelsKind = std::getenv("MOCK_INTEL");
int intelsTag;
const auto intel = reinterpret_cast<cl_platform_id>(&intelsTag);
std::atomic<int> launches, contexts, builds, slowBuild;
std::atomic<size_t> bufferLimit = SIZE_MAX;

cl_platform_id pocl() {
    cl_platform_id platform = nullptr;
    FORWARD(clGetPlatformIDs, 1, &platform, nullptr);
    return platform;
}

std::vector<cl_device_id> devicesOf(cl_platform_id platform) {
    std::vector<cl_device_id> devices(8);
    cl_uint count = 0;
    FORWARD(clGetDeviceIDs, pocl(), CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), &count);
    devices.resize(platform == intel ? 1 : count);
    devices.erase(devices.begin(), devices.begin() + (intelsKind != nullptr && platform != intel));
    return devices;
}

template <class Item> cl_int list(const std::vector<Item> &items, size_t room, Item *out, cl_uint *count) {
    if (count != nullptr)
        *count = items.size();
    std::copy_n(items.begin(), out == nullptr ? 0 : std::min(room, items.size()), out);
    return CL_SUCCESS;
}

cl_int reply(const void *answer, size_t bytes, size_t room, void *value, size_t *size) {
    if (size != nullptr)
        *size = bytes;
    if (value != nullptr)
        std::memcpy(value, answer, std::min(room, bytes));
    return CL_SUCCESS;
}

// Gives up after a minute. The child's own parent may be the first to see its end.
void awaitChild() {
    siginfo_t ending;
    for (int tries = 0; tries < 60000 && waitid(P_ALL, 0, &ending, WEXITED | WNOWAIT | WNOHANG) != 0; tries++)
        usleep(1000);
    waitid(P_ALL, 0, &ending, WEXITED | WNOWAIT);
}

} // namespace

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    if (intelsKind == nullptr)
        return FORWARD(clGetPlatformIDs, room, platforms, count);
    return list({intel, pocl()}, room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void *value,
                         size_t *size) {
    const char *name = platform == intel ? "Intel(R) Corporation" : vendor;
    if (what == CL_PLATFORM_VENDOR && name != nullptr)
        return reply(name, std::strlen(name) + 1, room, value, size);
    return FORWARD(clGetPlatformInfo, platform == intel ? pocl() : platform, what, room, value, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                      cl_uint *count) {
    if (vendor == nullptr)
        return FORWARD(clGetDeviceIDs, platform, type, room, devices, count);
    return list(devicesOf(platform), room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value, size_t *size) {
    if (const char *text = std::getenv("MOCK_MAX_BUFFER"); text && what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) {
        const cl_ulong bytes = std::stoull(text);
        return reply(&bytes, sizeof bytes, room, value, size);
    }
    if (intelsKind == nullptr ||
        (what != CL_DEVICE_MAX_CLOCK_FREQUENCY && what != CL_DEVICE_HOST_UNIFIED_MEMORY))
        return FORWARD(clGetDeviceInfo, device, what, room, value, size);
    const bool isIntels = device == devicesOf(intel)[0];
    const cl_uint answer = what == CL_DEVICE_MAX_CLOCK_FREQUENCY
                               ? 1000 + 1000 * isIntels
                               : isIntels && std::string(intelsKind) == "integrated";
    return reply(&answer, sizeof answer, room, value, size);
}

// The properties could name the driver that does not exist.
cl_context clCreateContext(const cl_context_properties *, cl_uint count, const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *status) {
    contexts++;
    return FORWARD(clCreateContext, nullptr, count, devices, notify, data, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *data, cl_int *status) {
    if (bytes > bufferLimit) {
        *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return nullptr;
    }
    return FORWARD(clCreateBuffer, context, flags, bytes, data, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
    builds++;
    if (--slowBuild == 0)
        awaitChild();
    return FORWARD(clBuildProgram, program, count, devices, options, notify, data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint waits,
                              const cl_event *events, cl_event *event) {
    launches++;
    return FORWARD(clEnqueueNDRangeKernel, queue, kernel, rank, offset, global, local, waits, events, event);
}

extern "C" {

int take_launch_count() {
    return launches.exchange(0);
}

int take_build_count() {
    return builds.exchange(0);
}

void hold_build(int number) {
    slowBuild = number;
}

int take_context_count() {
    return contexts.exchange(0);
}

void limit_buffers(size_t bytes) {
    bufferLimit = bytes;
}

// A CPU, and then four cards, from GPU-a0a0a0a0a0a0a0a0 to GPU-a3a3a3a3a3a3a3a3.
int hsa_iterate_agents(int (*visit)(uint64_t agent, void *data), void *data) {
    int status = std::getenv("MOCK_HSA_FAILS") != nullptr;
    for (uint64_t agent = 0; agent < 5 && status == 0; agent++)
        status = visit(agent, data);
    return status;
}

int hsa_agent_get_info(uint64_t agent, int attribute, void *value) {
    if (attribute == 17)
        *static_cast<int *>(value) = agent > 0;
    else if (attribute == 0xA011)
        std::snprintf(static_cast<char *>(value), 21, "GPU-%016llx", (0x9f + agent) * 0x0101010101010101ULL);
    else
        return 1;
    return 0;
}
}
