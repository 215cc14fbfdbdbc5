// Platforms that own no Context. Each hands the ones created on it, for good, to OpenCL or to the vendor's
// own platform, whichever is better for it.
#ifndef CLUSTERPAIR_STANDINS_H
#define CLUSTERPAIR_STANDINS_H

#include "OpenCLAlias.h"
#include "Vendors.h"

#include "openmm/Platform.h"

#include <memory>
#include <string>
#include <vector>

namespace clusterpair {

bool hasProperty(const OpenMM::Platform &platform, const std::string &property);
Properties defaultsOf(const OpenMM::Platform &platform);
// Adds the defaults that the program has set, where the properties lack them.
Properties withChangedDefaults(const OpenMM::Platform &platform, const Properties &initialDefaults,
                               Properties properties);
// For CUDA and HIP, which load without one.
bool hasCard(const OpenMM::Platform &platform);

class StandIn : public OpenMM::Platform {
public:
    // Offers the kernels that either platform has by now. `replaced` is the vendor's own platform, or null.
    void connect(OpenMM::Platform &target, OpenMM::Platform *replaced);
    OpenMM::Platform *getStock() const { return stock; }

    const Properties &getOlderNames() const { return deprecatedPropertyReplacements; }
    const std::string &currentName(const std::string &property) const;

    const std::string &getName() const override { return name; }
    bool supportsDoublePrecision() const override { return true; }
    const std::string &getPropertyValue(const OpenMM::Context &context,
                                        const std::string &property) const override;
    void setPropertyValue(OpenMM::Context &, const std::string &, const std::string &) const override {}
    std::vector<Properties> getDevices(const Properties &filters) const override;

protected:
    StandIn(std::string name, const Vendor &vendor) : name(std::move(name)), vendor(vendor) {}

    // It runs at the first connect().
    virtual void declareProperties();
    void declare(const std::string &olderPrefix, const Properties &defaults);

    // Hands over a Context whose properties are the vendor's. Returns whether it went to OpenCL.
    bool place(OpenMM::ContextImpl &context, const Properties &properties) const;

    const std::string name;
    const Vendor &vendor;
    OpenMM::Platform *openCL = nullptr, *stock = nullptr;
    std::unique_ptr<OpenCLAlias> alias;

private:
    bool placeOnStock(OpenMM::ContextImpl &context, const Properties &properties) const;
};

// OpenCL, but faster than the vendor's platform, whose properties it takes too.
class PreferredOpenCL : public StandIn {
public:
    explicit PreferredOpenCL(const Vendor &vendor) : StandIn("OpenCL", vendor) {}

    double getSpeed() const override { return 2 * stock->getSpeed(); }
    void contextCreated(OpenMM::ContextImpl &context, const Properties &requested) const override;

private:
    void declareProperties() override;

    Properties initialDefaults;
};

// Answers to the name of the vendor's platform.
class Redirection : public StandIn {
public:
    explicit Redirection(const Vendor &vendor) : StandIn(vendor.platform, vendor) {}

    // A plugin that is loaded late registers its kernels here, and means the vendor's platform.
    void passOnKernels() const;

    double getSpeed() const override { return 0; } // only for programs that name it
    void contextCreated(OpenMM::ContextImpl &context, const Properties &requested) const override;
};

} // namespace clusterpair

#endif
