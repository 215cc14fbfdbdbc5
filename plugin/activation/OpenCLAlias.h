// The platform of a Context that a stand-in has handed to OpenCL. It is OpenCL in all but that it also
// answers to the stand-in's property names, which the program expects of it. OpenMM does not list it.
#ifndef CLUSTERPAIR_OPENCLALIAS_H
#define CLUSTERPAIR_OPENCLALIAS_H

#include "Vendors.h"

#include "openmm/Platform.h"

#include <string>
#include <vector>

namespace clusterpair {

class StandIn;

class OpenCLAlias : public OpenMM::Platform {
public:
    OpenCLAlias(OpenMM::Platform &openCL, const StandIn &standIn);

    // Makes this the Context's platform for good. The properties must name an OpenCL driver.
    void adopt(OpenMM::ContextImpl &context, const Properties &properties);

    const std::string &getName() const override { return openCL.getName(); }
    double getSpeed() const override { return openCL.getSpeed(); }
    bool supportsDoublePrecision() const override { return openCL.supportsDoublePrecision(); }
    std::vector<Properties> getDevices(const Properties &filters) const override {
        return openCL.getDevices(filters);
    }
    const std::string &getPropertyValue(const OpenMM::Context &context,
                                        const std::string &property) const override;
    void setPropertyValue(OpenMM::Context &, const std::string &, const std::string &) const override {}

    void contextCreated(OpenMM::ContextImpl &context, const Properties &properties) const override;
    void linkedContextCreated(OpenMM::ContextImpl &context, OpenMM::ContextImpl &outer) const override {
        openCL.linkedContextCreated(context, outer);
    }
    void contextDestroyed(OpenMM::ContextImpl &context) const override { openCL.contextDestroyed(context); }

private:
    OpenMM::Platform &openCL;
    const StandIn &standIn;
    Properties initialDefaults;
};

} // namespace clusterpair

#endif
