#include "Drivers.h"

#include "openmm/opencl/OpenCLContext.h"

#include <algorithm>

namespace clusterpair {
namespace {

// OpenCL reports an empty list as an error.
std::vector<cl_device_id> listDevices(const cl::Platform &platform, cl_device_type type) {
    cl_uint count = 0;
    if (clGetDeviceIDs(platform(), type, 0, nullptr, &count) != CL_SUCCESS)
        return {};
    std::vector<cl_device_id> devices(count);
    if (clGetDeviceIDs(platform(), type, count, devices.data(), nullptr) != CL_SUCCESS)
        return {};
    return devices;
}

bool isDiscrete(cl_device_id device) {
    cl_bool sharesMemory = CL_FALSE;
    const cl_int status =
        clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof sharesMemory, &sharesMemory, nullptr);
    return status != CL_SUCCESS || sharesMemory == CL_FALSE;
}

} // namespace

std::vector<Driver> listDrivers() {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<Driver> drivers;
    drivers.reserve(platforms.size());
    for (const cl::Platform &platform : platforms) {
        const std::vector<cl_device_id> gpus = listDevices(platform, CL_DEVICE_TYPE_GPU);
        drivers.push_back({platform.getInfo<CL_PLATFORM_VENDOR>(), gpus.size(),
                           std::any_of(gpus.begin(), gpus.end(), isDiscrete),
                           !listDevices(platform, CL_DEVICE_TYPE_CPU).empty()});
    }
    return drivers;
}

} // namespace clusterpair
