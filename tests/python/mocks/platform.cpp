// Loaded as a plugin, it adds a platform that is called CUDA, or MOCK_PLATFORM, and is as fast as that one,
// but is Reference inside. MOCK_CARD may be "missing" or "busy".
#include "openmm/OpenMMException.h"
#include "openmm/reference/ReferencePlatform.h"

#include <cstdlib>

using namespace OpenMM;
using Properties = std::map<std::string, std::string>;

namespace {

std::string variable(const char *name, const char *otherwise) {
    const char *value = std::getenv(name);
    return value == nullptr ? otherwise : value;
}

class MockPlatform : public ReferencePlatform {
public:
    MockPlatform() {
        platformProperties = {"DeviceIndex", "Precision", "DeterministicForces"};
        setPropertyDefaultValue("DeviceIndex", "");
        setPropertyDefaultValue("Precision", "single");
        setPropertyDefaultValue("DeterministicForces", "false");
    }
    const std::string &getName() const override { return name; }
    double getSpeed() const override { return 100; }

    std::vector<Properties> getDevices(const Properties &) const override {
        if (variable("MOCK_CARD", "") == "missing")
            return {};
        return {Properties{{"DeviceIndex", "0"}, {"DeviceName", "mock"}}};
    }

    void contextCreated(ContextImpl &context, const Properties &properties) const override {
        if (const std::string state = variable("MOCK_CARD", ""); !state.empty())
            throw OpenMMException("the card is " + state);
        ReferencePlatform::contextCreated(context, properties);
        latest = properties;
    }

    const std::string &getPropertyValue(const Context &, const std::string &property) const override {
        return latest.count(property) > 0 ? latest.at(property) : getPropertyDefaultValue(property);
    }

private:
    std::string name = variable("MOCK_PLATFORM", "CUDA");
    mutable Properties latest;
};

} // namespace

extern "C" void registerPlatforms() {
    Platform::registerPlatform(new MockPlatform);
}
