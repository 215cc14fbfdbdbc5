#include "ForceBuffers.h"

#include "Reveal.h"

#include <set>
#include <string>

using namespace OpenMM;

namespace clusterpair {

struct ClearedBuffers {};
auto reveal(ClearedBuffers);
template struct Reveal<ClearedBuffers, &OpenCLContext::autoclearBuffers>;

struct ClearedWords {};
auto reveal(ClearedWords);
template struct Reveal<ClearedWords, &OpenCLContext::autoclearBufferSizes>;

namespace {

// A subclass may take the address of a protected member.
struct Members : IntegrationUtilities {
    static constexpr ComputeKernel IntegrationUtilities::*copyOfSiteForces = &Members::vsiteSaveForcesKernel;
};

class IdleKernel : public ComputeKernelImpl {
    void execute(int, int) override {}
    std::string getName() const override { return "idle"; }
    int getMaxBlockSize() const override { return 1; }
    void addArrayArg(ArrayInterface &) override {}
    void addPrimitiveArg(const void *, int) override {}
    void addEmptyArg() override {}
    void setArrayArg(int, ArrayInterface &) override {}
    void setPrimitiveArg(int, const void *, int) override {}
};

} // namespace

void dropCopyOfSiteForces(OpenCLContext &device) {
    device.getIntegrationUtilities().*Members::copyOfSiteForces = std::make_shared<IdleKernel>();
}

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
