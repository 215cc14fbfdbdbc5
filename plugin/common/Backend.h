// The part of the plugin that needs OpenCL is a library of its own, opened on first use. Without it a machine
// that has no OpenCL can still build, save and run a System on other platforms.
#ifndef CLUSTERPAIR_BACKEND_H
#define CLUSTERPAIR_BACKEND_H

#include "Replicas.h"

#include "clusterpair/queries.h"

#include "openmm/KernelImpl.h"
#include "openmm/internal/ContextImpl.h"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clusterpair {

// What evaluates a force or an integrator. With neither, the report is on a Context as a whole.
struct KernelReport {
    const OpenMM::ContextImpl *context = nullptr; // may be one that CustomCVForce or ATMForce made
    const OpenMM::Force *force = nullptr;
    const OpenMM::Integrator *integrator = nullptr;
    bool onEngine = false;
    std::string reason;                // may be empty
    const cp_model *model = nullptr;   // of a NonbondedForce on the engine
    std::vector<cp_description> parts; // of a pair force on the engine, one for each device
};

// One of OpenCL's platforms. Its place among them is its OpenCLPlatformIndex.
struct Driver {
    std::string vendor;
    size_t gpuCount;
    bool hasDiscreteGpu, hasCpu;
};

class Backend {
public:
    virtual ~Backend() = default;

    virtual void registerWith(OpenMM::Platform &platform) const = 0;
    // Takes ownership of a kernel from OpenMM's OpenCL factory, and returns the one to use. Most come back as
    // they are.
    virtual OpenMM::KernelImpl *wrapKernel(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context) const = 0;

    virtual std::vector<Driver> listDrivers() const = 0;
    // Whether a Context of the OpenCL platform is at this address, which it does not touch.
    virtual bool isAlive(const OpenMM::Context *context) const = 0;

    // The rest take only Contexts of the OpenCL platform.
    virtual bool runsOnEngine(OpenMM::ContextImpl &context, const OpenMM::Force &force) const = 0;
    virtual bool minimizesOnEngine(OpenMM::ContextImpl &context) const = 0;
    // The sum of the energy terms and the virial of forces that run on the engine.
    virtual cp_result evaluateDetails(OpenMM::ContextImpl &context,
                                      const std::vector<const OpenMM::Force *> &forces) const = 0;
    // The next two take such forces too. This fills energies[term][first][second].
    virtual void evaluateGroups(OpenMM::ContextImpl &context,
                                const std::vector<const OpenMM::Force *> &forces, cp_group_list first,
                                cp_group_list second, bool reciprocal, double *energies) const = 0;
    // In kJ/mol/nm^3. Throws if the System's other forces would make it wrong.
    virtual std::array<OpenMM::Vec3, 3> evaluatePressure(OpenMM::ContextImpl &context,
                                                         const std::vector<const OpenMM::Force *> &forces,
                                                         bool aboutCentersOfMass) const = 0;
    // The energy in each state, or nothing if OpenMM must evaluate them.
    virtual std::optional<std::vector<double>> evaluateStates(OpenMM::ContextImpl &context,
                                                              const States &states, int groups) const = 0;
    virtual std::vector<KernelReport> report(OpenMM::ContextImpl &context) const = 0;
    // Also works while the Context is being created.
    virtual std::string propertyOf(OpenMM::ContextImpl &context, const std::string &name) const = 0;
    virtual const char *stageName(cp_stage stage) const = 0;

    // In a user's words; or "". The next two take only Contexts that can have replicas.
    virtual std::string whyNoReplica(OpenMM::ContextImpl &context, bool stepping) const = 0;
    // Whether their steps would share launches.
    virtual bool areAlike(OpenMM::ContextImpl &first, OpenMM::ContextImpl &second) const = 0;
    virtual std::unique_ptr<Replicas> createReplicas(OpenMM::ContextImpl &like, int count) const = 0;
};

inline bool isOpenCL(const OpenMM::Platform &platform) {
    return platform.getName() == "OpenCL";
}

// The reasons why a whole Context is OpenMM's.
inline std::string whyNotOn(const OpenMM::Platform &platform) {
    return "the engine needs the OpenCL platform, and this Context uses " + platform.getName();
}
constexpr const char *engineIsNotUsed =
    "this Context does not use the engine; call clusterpair.enable() before creating it";

// Throws if the library cannot be opened.
const Backend &backend();

} // namespace clusterpair

// The library's only export.
extern "C" __attribute__((visibility("default"))) const clusterpair::Backend *clusterpair_backend();

#endif
