// OpenMM's platforms for one vendor's cards, and how their properties read in OpenCL.
#ifndef CLUSTERPAIR_VENDORS_H
#define CLUSTERPAIR_VENDORS_H

#include <array>
#include <map>
#include <optional>
#include <string>

namespace clusterpair {

using Properties = std::map<std::string, std::string>;

// OpenCL's DeviceIndex for some cards, or else why it has none.
struct Cards {
    std::string indices, problem;
};

struct Vendor {
    const char *platform;       // OpenMM's name
    const char *propertyPrefix; // of the properties' older names
    const char *driver;         // how OpenCL's vendor string starts
    // From the platform's DeviceIndex to that of the driver, which has this many GPUs.
    Cards (*findCards)(const std::string &requested, size_t gpuCount);
};

const std::array<Vendor, 2> &vendors();

// The OpenCLPlatformIndex of the vendor's GPUs.
std::optional<int> findDriver(const Vendor &vendor);
// That of a vendor's, if no other driver has more than an integrated GPU.
std::optional<int> findUnrivalledDriver();

// For the DeviceIndex among these properties. Without the vendor's driver it stays as it is.
Cards findCards(const Vendor &vendor, const Properties &requested);

// OpenCL's properties for the same cards and precision. Without the vendor's driver, they name the best
// other. Throws if the driver lacks the cards.
Properties translate(const Vendor &vendor, const Properties &requested);

} // namespace clusterpair

#endif
