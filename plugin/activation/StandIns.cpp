#include "StandIns.h"

#include "Backend.h"
#include "Errors.h"
#include "LostSpeed.h"
#include "PrivateMembers.h"
#include "Suitability.h"

#include <algorithm>
#include <utility>

using namespace OpenMM;

namespace clusterpair {

bool hasProperty(const Platform &platform, const std::string &property) {
    const std::vector<std::string> &names = platform.getPropertyNames();
    return std::find(names.begin(), names.end(), property) != names.end();
}

Properties defaultsOf(const Platform &platform) {
    Properties defaults;
    for (const std::string &property : platform.getPropertyNames())
        defaults[property] = platform.getPropertyDefaultValue(property);
    return defaults;
}

Properties withChangedDefaults(const Platform &platform, const Properties &initialDefaults,
                               Properties properties) {
    for (const auto &[property, initial] : initialDefaults)
        if (const std::string &value = platform.getPropertyDefaultValue(property); value != initial)
            properties.emplace(property, value);
    return properties;
}

// A platform that does not list its devices gives one without properties.
bool hasCard(const Platform &platform) {
    const std::vector<Properties> devices = platform.getDevices();
    return !devices.empty() && !devices.front().empty();
}

void StandIn::connect(Platform &target, Platform *replaced) {
    openCL = &target;
    stock = replaced;
    for (Platform *platform : {openCL, stock})
        if (platform != nullptr)
            for (const auto &kernel : factoriesOf(*platform))
                factoriesOf(*this).emplace(kernel.first, nullptr); // only their names are read
    if (alias == nullptr) {
        declareProperties();
        alias = std::make_unique<OpenCLAlias>(target, *this);
    }
}

void StandIn::declareProperties() {
    if (stock != nullptr)
        declare(vendor.propertyPrefix, defaultsOf(*stock));
    declare(vendor.propertyPrefix, {{"DeviceIndex", ""},
                                    {"DeviceName", ""},
                                    {"Precision", "single"},
                                    {"UseBlockingSync", "false"},
                                    {"UseCpuPme", "false"},
                                    {"TempDirectory", ""},
                                    {"DisablePmeStream", "false"},
                                    {"DeterministicForces", "false"},
                                    {"CudaCompiler", ""},
                                    {"CudaHostCompiler", ""}});
}

// A property keeps the default that it was first declared with.
void StandIn::declare(const std::string &olderPrefix, const Properties &defaults) {
    for (const auto &[property, value] : defaults) {
        deprecatedPropertyReplacements[olderPrefix + property] = property;
        if (hasProperty(*this, property))
            continue;
        platformProperties.push_back(property);
        setPropertyDefaultValue(property, value);
    }
}

const std::string &StandIn::currentName(const std::string &property) const {
    const auto newer = deprecatedPropertyReplacements.find(property);
    return newer == deprecatedPropertyReplacements.end() ? property : newer->second;
}

const std::string &StandIn::getPropertyValue(const Context &context, const std::string &property) const {
    const Platform &actual = context.getPlatform();
    const std::string &current = currentName(property);
    if (&actual == alias.get() || hasProperty(actual, current))
        return actual.getPropertyValue(context, current);
    return getPropertyDefaultValue(current);
}

std::vector<Properties> StandIn::getDevices(const Properties &filters) const {
    if (stock != nullptr && (findDriver(vendor) || hasCard(*stock)))
        return stock->getDevices(filters);
    Properties translated = translate(vendor, filters);
    if (translated["DeviceIndex"].empty())
        translated.erase("DeviceIndex");
    std::vector<Properties> devices;
    for (Properties &device : openCL->getDevices(translated))
        devices.push_back({{"DeviceIndex", device["DeviceIndex"]}, {"DeviceName", device["DeviceName"]}});
    return devices;
}

bool StandIn::placeOnStock(ContextImpl &context, const Properties &properties) const {
    const bool seesCard = findDriver(vendor) && findCards(vendor, properties).problem.empty();
    if (seesCard && whyVendorIsBetter(*stock, *openCL, context).empty())
        return false;
    Properties own;
    for (const auto &property : properties)
        if (hasProperty(*stock, property.first) && !property.second.empty())
            own.insert(property);
    try {
        stock->contextCreated(context, own);
    } catch (const OpenMMException &) {
        if (!seesCard && hasCard(*stock)) // OpenCL would give some other device in its place
            throw;
        return false;
    }
    assignPlatform(context, *stock, own);
    return true;
}

bool StandIn::place(ContextImpl &context, const Properties &properties) const {
    if (stock != nullptr && placeOnStock(context, properties))
        return false;
    if (const std::string lack = whyCannotRun(*openCL, context); !lack.empty())
        fail(vendor.platform, " could not take the Context, and ", lack);
    Properties all = translate(vendor, properties);
    all.insert(properties.begin(), properties.end());
    alias->adopt(context, all);
    return true;
}

void PreferredOpenCL::declareProperties() {
    declare("OpenCL", defaultsOf(*openCL));
    StandIn::declareProperties();
    initialDefaults = defaultsOf(*this);
}

// A default may have been set here, on OpenCL, or on the vendor's platform, which would have had the Context.
void PreferredOpenCL::contextCreated(ContextImpl &context, const Properties &requested) const {
    Properties properties = withChangedDefaults(*this, initialDefaults, requested);
    std::string &driver = properties["OpenCLPlatformIndex"];
    const std::string &usual = openCL->getPropertyDefaultValue("OpenCLPlatformIndex");
    if (driver.empty() && usual != std::to_string(findDriver(vendor).value_or(-1)))
        driver = usual;

    const Properties untouched = {
        {"DeviceIndex", ""}, {"Precision", "single"}, {"UseCpuPme", "false"}, {"DisablePmeStream", "false"}};
    Properties vendors = defaultsOf(Platform::getPlatformByName(vendor.platform));
    if (!driver.empty()) // the program has chosen among OpenCL's own devices
        vendors.erase("DeviceIndex");
    Properties all = withChangedDefaults(*openCL, untouched, properties);
    all.merge(vendors);
    if (driver.empty())
        place(context, all);
    else
        alias->adopt(context, all);
}

void Redirection::passOnKernels() const {
    for (auto &[kernel, factory] : factoriesOf(const_cast<Redirection &>(*this)))
        if (factory != nullptr && stock != nullptr)
            stock->registerKernelFactory(kernel, std::exchange(factory, nullptr));
}

void Redirection::contextCreated(ContextImpl &context, const Properties &requested) const {
    passOnKernels();
    Properties properties = requested;
    properties.merge(defaultsOf(*this));
    // Tools try out the platforms with an empty System.
    if (place(context, properties) && context.getSystem().getNumForces() > 0)
        announce("the request for " + name + " runs through OpenCL, on " +
                 backend().propertyOf(context, "DeviceName") + " in " +
                 backend().propertyOf(context, "Precision") + " precision");
}

} // namespace clusterpair
