// The part of the plugin that needs OpenCL is a library of its own, opened on first use. Without it a machine
// that has no OpenCL can still build, save and run a System on other platforms.
#ifndef CLUSTERPAIR_BACKEND_H
#define CLUSTERPAIR_BACKEND_H

#include "clusterpair/engine.h"

#include "openmm/KernelImpl.h"
#include "openmm/internal/ContextImpl.h"

#include <vector>

namespace clusterpair {

// What evaluates one NonbondedForce on the OpenCL platform.
struct KernelReport {
    const OpenMM::Force *force;
    bool isNested;                     // in a Context that CustomCVForce or ATMForce made
    const cp_model *model;             // null if OpenMM's kernel runs
    std::vector<cp_description> parts; // one for each device
};

class Backend {
public:
    virtual ~Backend() = default;

    virtual void registerWith(OpenMM::Platform &platform) const = 0;
    // Takes ownership of a kernel from OpenMM's OpenCL factory, and returns the one to use. Most come back as
    // they are. `onFirstEvaluation` may be null.
    virtual OpenMM::KernelImpl *wrapKernel(OpenMM::KernelImpl *stock, OpenMM::ContextImpl &context,
                                           void (*onFirstEvaluation)()) const = 0;

    // The rest take only Contexts of the OpenCL platform.
    virtual bool runsOnEngine(OpenMM::ContextImpl &context, const OpenMM::Force &force) const = 0;
    // The energy terms and the virial of a force that runs on the engine.
    virtual cp_result evaluateDetails(OpenMM::ContextImpl &context, const OpenMM::Force &force) const = 0;
    virtual std::vector<KernelReport> report(OpenMM::ContextImpl &context) const = 0;
    virtual const char *stageName(cp_stage stage) const = 0;
};

inline bool isOpenCL(const OpenMM::Platform &platform) {
    return platform.getName() == "OpenCL";
}

// Throws if the library cannot be opened.
const Backend &backend();

} // namespace clusterpair

// The library's only export.
extern "C" __attribute__((visibility("default"))) const clusterpair::Backend *clusterpair_backend();

#endif
