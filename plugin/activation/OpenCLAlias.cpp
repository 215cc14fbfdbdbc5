#include "OpenCLAlias.h"

#include "PrivateMembers.h"
#include "StandIns.h"

#include <mutex>

using namespace OpenMM;

namespace clusterpair {

// It lists only OpenCL's names, so a program may pass them all to the platform that it looks up by this one's
// name. OpenMM must still accept the rest, and so takes them for DeviceName, which it ignores.
OpenCLAlias::OpenCLAlias(Platform &openCL, const StandIn &standIn)
    : openCL(openCL), standIn(standIn), initialDefaults(defaultsOf(openCL)) {
    platformProperties = openCL.getPropertyNames();
    for (const auto &[property, value] : initialDefaults) {
        setPropertyDefaultValue(property, value);
        deprecatedPropertyReplacements["OpenCL" + property] = property;
    }
    for (const auto &[older, property] : standIn.getOlderNames()) {
        const bool isShared = initialDefaults.count(property) > 0;
        deprecatedPropertyReplacements[older] = isShared ? property : "DeviceName";
        if (!isShared)
            deprecatedPropertyReplacements[property] = "DeviceName";
    }
}

void OpenCLAlias::adopt(ContextImpl &context, const Properties &properties) {
    {
        static std::mutex lock;
        const std::lock_guard<std::mutex> guard(lock);
        if (factoriesOf(*this) != factoriesOf(openCL)) // other threads may be reading them
            factoriesOf(*this) = factoriesOf(openCL);
    }
    openCL.contextCreated(context, properties);
    assignPlatform(context, *this, properties);
}

const std::string &OpenCLAlias::getPropertyValue(const Context &context, const std::string &property) const {
    const std::string &current = standIn.currentName(property);
    if (hasProperty(openCL, current) || !hasProperty(standIn, current))
        return openCL.getPropertyValue(context, current);
    for (const auto &[given, value] : propertiesOf(context))
        if (standIn.currentName(given) == current)
            return value;
    return standIn.getPropertyDefaultValue(current);
}

// A reinitialized Context names its driver. A new one that names none is placed as the first was.
void OpenCLAlias::contextCreated(ContextImpl &context, const Properties &properties) const {
    Properties all = withChangedDefaults(*this, initialDefaults, properties);
    if (!all["OpenCLPlatformIndex"].empty())
        return openCL.contextCreated(context, all);
    for (const auto &[given, value] : propertiesOf(context.getOwner()))
        all[standIn.currentName(given)] = value;
    standIn.contextCreated(context, all);
}

} // namespace clusterpair
