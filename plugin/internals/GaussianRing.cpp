#include "GaussianRing.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

struct Members : IntegrationUtilities {
    using IntegrationUtilities::randomPos;
};

} // namespace

bool GaussianRing::hasRoomFor(int count) const {
    return static_cast<size_t>(count) <= device.getIntegrationUtilities().getRandom().getSize();
}

int GaussianRing::reserve(int count, int kept) {
    OpenCLIntegrationUtilities &integration = device.getIntegrationUtilities();
    if (kept > 0 && hasRoomFor(count) && !hasRoomFor(integration.*&Members::randomPos + count)) {
        cl::Buffer &present = integration.getRandom().getDeviceBuffer();
        const size_t bytes = integration.getRandom().getSize() * sizeof(mm_float4);
        cl::Buffer next;
        while (next() == nullptr && !spent.empty() && spent.front().lastCall <= calls - kept) {
            if (spent.front().buffer.getInfo<CL_MEM_SIZE>() == bytes)
                next = spent.front().buffer;
            spent.pop_front();
        }
        if (next() == nullptr)
            next = cl::Buffer(device.getContext(), CL_MEM_READ_WRITE, bytes);
        spent.push_back({present, calls});
        present = next;
    }
    calls++;
    return integration.prepareRandomNumbers(count);
}

} // namespace clusterpair
