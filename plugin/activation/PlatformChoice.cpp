#include "PlatformChoice.h"

#include "PrivateMembers.h"
#include "StandIns.h"
#include "Suitability.h"

#include <algorithm>
#include <map>

using namespace OpenMM;

namespace clusterpair {
namespace {

Platform *findStock(const std::string &name) {
    for (Platform *platform : registeredPlatforms())
        if (platform->getName() == name && dynamic_cast<StandIn *>(platform) == nullptr)
            return platform;
    return nullptr;
}

// Never destroyed, since the program may hold on to a platform, and it may have set defaults on it.
template <class Kind> Kind &standInFor(const Vendor &vendor) {
    static auto *const made = new std::map<const Vendor *, Kind>;
    return made->try_emplace(&vendor, vendor).first->second;
}

const Vendor *vendorOf(const Platform &platform) {
    for (const Vendor &vendor : vendors())
        if (platform.getName() == vendor.platform)
            return &vendor;
    return nullptr;
}

// Another vendor's GPU, such as an integrated one, is no match for a card that OpenCL does not see.
const Vendor *findPreferredVendor() {
    const Platform *unseen = nullptr;
    for (const Vendor &vendor : vendors()) {
        const Platform *stock = findStock(vendor.platform);
        if (stock != nullptr && findDriver(vendor))
            return unseen != nullptr && hasCard(*unseen) ? nullptr : &vendor;
        unseen = stock;
    }
    return nullptr;
}

constexpr const char *driverProperty = "OpenCLPlatformIndex";
std::optional<int> defaultDriver; // if the plugin has set it

// OpenMM's guess of a device's speed puts some integrated GPUs above the card beside them.
void setDefaultDriver(Platform &openCL) {
    if (openCL.getPropertyDefaultValue(driverProperty).empty())
        defaultDriver = findUnrivalledDriver();
    if (defaultDriver)
        openCL.setPropertyDefaultValue(driverProperty, std::to_string(*defaultDriver));
}

void clearDefaultDriver() {
    Platform *openCL = findStock("OpenCL");
    if (defaultDriver && openCL->getPropertyDefaultValue(driverProperty) == std::to_string(*defaultDriver))
        openCL->setPropertyDefaultValue(driverProperty, "");
    defaultDriver.reset();
}

} // namespace

// A search by name takes the first match, and the default is the fastest. So a redirection takes the place of
// the stock platform, which moves to the end, and the preferred OpenCL comes after the stock one.
void addStandIns(bool redirect) {
    Platform *openCL = findStock("OpenCL");
    if (openCL == nullptr)
        return;
    std::vector<Platform *> &platforms = registeredPlatforms();
    setDefaultDriver(*openCL);
    const Vendor *preferredVendor = findPreferredVendor();
    for (const Vendor &vendor : vendors()) {
        Platform *stock = findStock(vendor.platform);
        if (redirect) {
            auto &redirection = standInFor<Redirection>(vendor);
            redirection.connect(*openCL, stock);
            platforms.push_back(&redirection);
            if (stock != nullptr)
                std::swap(*std::find(platforms.begin(), platforms.end(), stock), platforms.back());
        }
        if (&vendor == preferredVendor) {
            auto &preferred = standInFor<PreferredOpenCL>(vendor);
            preferred.connect(*openCL, stock);
            platforms.push_back(&preferred);
        }
    }
}

void removeStandIns() {
    clearDefaultDriver();
    std::vector<Platform *> &platforms = registeredPlatforms();
    for (auto entry = platforms.begin(); entry != platforms.end(); ++entry) {
        const auto *redirection = dynamic_cast<Redirection *>(*entry);
        if (redirection == nullptr)
            continue;
        redirection->passOnKernels();
        if (const auto stock = std::find(entry, platforms.end(), redirection->getStock());
            stock != platforms.end())
            std::iter_swap(entry, stock);
    }
    const auto isStandIn = [](Platform *platform) { return dynamic_cast<StandIn *>(platform) != nullptr; };
    platforms.erase(std::remove_if(platforms.begin(), platforms.end(), isStandIn), platforms.end());
}

std::string whyItStays(ContextImpl &context) {
    const Platform *openCL = findStock("OpenCL");
    if (openCL == nullptr || vendorOf(context.getPlatform()) == nullptr)
        return "";
    return whyVendorIsBetter(context.getPlatform(), *openCL, context);
}

std::string howToReachOpenCL(ContextImpl &context) {
    if (findStock("OpenCL") == nullptr)
        return "OpenMM has no OpenCL platform; `python -m clusterpair check` says why";
    const Vendor *vendor = vendorOf(context.getPlatform());
    if (vendor == nullptr)
        return "Name OpenCL, or name no platform";
    if (!findDriver(*vendor))
        return "OpenCL has no driver for this card; `python -m clusterpair check` lists its devices";
    const Cards cards = findCards(*vendor, propertiesOf(context.getOwner()));
    if (!cards.problem.empty())
        return cards.problem;
    return "Name no platform, or call clusterpair.enable(redirect=True) before the platform is looked up";
}

} // namespace clusterpair
