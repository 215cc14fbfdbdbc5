// OpenMM offers no way from a Context, a force or an integrator to its kernel, so the plugin's kernels list
// themselves here.
#ifndef CLUSTERPAIR_DIRECTORY_H
#define CLUSTERPAIR_DIRECTORY_H

#include "openmm/Force.h"
#include "openmm/Integrator.h"
#include "openmm/KernelImpl.h"
#include "openmm/internal/ContextImpl.h"

#include <string>
#include <vector>

namespace clusterpair {

// A kernel is in the directory for as long as its Listing lives. Keep one in a std::optional member, and
// emplace it at the end of initialize(). describe() shows `onEngine` and `reason`, which may change later.
class Listing {
public:
    Listing(OpenMM::KernelImpl &kernel, const OpenMM::ContextImpl &context, const OpenMM::Force &force,
            bool onEngine, std::string reason);
    Listing(OpenMM::KernelImpl &kernel, const OpenMM::ContextImpl &context,
            const OpenMM::Integrator &integrator, bool onEngine, std::string reason);
    // The Context itself, where `onEngine` is usesEngine().
    Listing(OpenMM::KernelImpl &kernel, const OpenMM::ContextImpl &context, bool onEngine,
            std::string reason);
    Listing(const Listing &) = delete;
    Listing &operator=(const Listing &) = delete;
    ~Listing();

    // Those of an OpenCL Context and of all that CustomCVForce and ATMForce nest in it, oldest first. For a
    // nested Context, the same as for the outermost.
    static std::vector<const Listing *> findAll(const OpenMM::ContextImpl &context);
    // Whether an OpenCL Context is at this address.
    static bool exists(const OpenMM::Context *context);

    bool isOfContext() const { return force == nullptr && integrator == nullptr; }

    OpenMM::KernelImpl &kernel;
    const OpenMM::ContextImpl &context;
    const OpenMM::Force *const force;           // or null
    const OpenMM::Integrator *const integrator; // or null
    bool onEngine;
    std::string reason;

private:
    Listing(OpenMM::KernelImpl &kernel, const OpenMM::ContextImpl &context, const OpenMM::Force *force,
            const OpenMM::Integrator *integrator, bool onEngine, std::string reason);

    const void *const family;
    const OpenMM::Context *const owner;
};

} // namespace clusterpair

#endif
