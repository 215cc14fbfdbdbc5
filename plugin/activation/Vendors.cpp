#include "Vendors.h"

#include "AmdCards.h"
#include "Backend.h"
#include "Errors.h"

#include <algorithm>
#include <vector>

namespace clusterpair {
namespace {

template <class Test> std::optional<int> findDriverThat(Test test) {
    const std::vector<Driver> drivers = backend().listDrivers();
    const auto found = std::find_if(drivers.begin(), drivers.end(), test);
    return found == drivers.end() ? std::nullopt : std::optional(static_cast<int>(found - drivers.begin()));
}

bool serves(const Driver &driver, const Vendor &vendor) {
    return driver.gpuCount > 0 && driver.vendor.rfind(vendor.driver, 0) == 0;
}

std::optional<int> findBestDriver(const Vendor &vendor) {
    for (const std::optional<int> driver :
         {findDriver(vendor), findUnrivalledDriver(),
          findDriverThat([](const Driver &each) { return each.hasDiscreteGpu; }),
          findDriverThat([](const Driver &each) { return each.gpuCount > 0; })})
        if (driver)
            return driver;
    return findDriverThat([](const Driver &driver) { return driver.hasCpu; });
}

// NVIDIA's OpenCL sees and numbers the cards as CUDA does, also under CUDA_VISIBLE_DEVICES.
Cards findNvidiaCards(const std::string &requested, size_t) {
    return {requested, ""};
}

} // namespace

const std::array<Vendor, 2> &vendors() {
    static const std::array<Vendor, 2> table = {{
        {"CUDA", "Cuda", "NVIDIA", findNvidiaCards},
        {"HIP", "Hip", "Advanced Micro Devices", findAmdCards},
    }};
    return table;
}

std::optional<int> findDriver(const Vendor &vendor) {
    return findDriverThat([&](const Driver &driver) { return serves(driver, vendor); });
}

std::optional<int> findUnrivalledDriver() {
    for (const Vendor &vendor : vendors()) {
        const auto isRival = [&](const Driver &each) { return each.hasDiscreteGpu && !serves(each, vendor); };
        if (const auto driver = findDriver(vendor); driver && !findDriverThat(isRival))
            return driver;
    }
    return std::nullopt;
}

Cards findCards(const Vendor &vendor, const Properties &requested) {
    const auto found = requested.find("DeviceIndex");
    const std::string indices = found == requested.end() ? "" : found->second;
    const std::optional<int> driver = findDriver(vendor);
    return driver ? vendor.findCards(indices, backend().listDrivers()[*driver].gpuCount) : Cards{indices, ""};
}

// The others, such as DeterministicForces and UseBlockingSync, have no counterpart.
Properties translate(const Vendor &vendor, const Properties &requested) {
    const Cards cards = findCards(vendor, requested);
    if (!cards.problem.empty())
        fail(cards.problem);
    Properties translated = {{"DeviceIndex", cards.indices}};
    for (const char *name : {"Precision", "UseCpuPme", "DisablePmeStream"})
        if (const auto found = requested.find(name); found != requested.end())
            translated.insert(*found);
    if (const auto driver = findBestDriver(vendor))
        translated["OpenCLPlatformIndex"] = std::to_string(*driver);
    return translated;
}

} // namespace clusterpair
