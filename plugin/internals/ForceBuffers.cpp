#include "ForceBuffers.h"

#include "Reveal.h"

#include <set>

using namespace OpenMM;

namespace clusterpair {

struct ClearedBuffers {};
auto reveal(ClearedBuffers);
template struct Reveal<ClearedBuffers, &OpenCLContext::autoclearBuffers>;

struct ClearedWords {};
auto reveal(ClearedWords);
template struct Reveal<ClearedWords, &OpenCLContext::autoclearBufferSizes>;

std::vector<cp_cleared> otherClearedBuffers(OpenCLContext &device) {
    const std::set<cl_mem> usual = {device.getLongForceBuffer().getDeviceBuffer()(),
                                    device.getForceBuffers().getDeviceBuffer()(),
                                    device.getEnergyBuffer().getDeviceBuffer()()};
    const std::vector<cl::Memory *> &all = device.*reveal(ClearedBuffers{});
    std::vector<cp_cleared> others;
    for (size_t i = 0; i < all.size(); i++) {
        cl_mem memory = (*all[i])();
        if (usual.count(memory) == 0)
            others.push_back({memory, (device.*reveal(ClearedWords{}))[i]});
    }
    return others;
}

} // namespace clusterpair
