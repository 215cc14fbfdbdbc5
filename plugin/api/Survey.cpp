#include "Survey.h"

#include "OpenMMClasses.h"
#include "Options.h"
#include "Suitability.h"
#include "Variables.h"

#include "openmm/internal/ForceImpl.h"

#include <algorithm>
#include <utility>

using namespace OpenMM;

namespace clusterpair {
namespace {

bool isOfContext(const KernelReport &report) {
    return report.force == nullptr && report.integrator == nullptr;
}

// A System deletes the force that it removes, though its Contexts go on computing it.
bool isInSystem(const Force &force, const System &system) {
    for (int i = 0; i < system.getNumForces(); i++)
        if (&system.getForce(i) == &force)
            return true;
    return false;
}

bool hasLostForces(const ContextImpl &context) {
    const std::vector<ForceImpl *> &impls = context.getForceImpls();
    return std::any_of(impls.begin(), impls.end(), [&](const ForceImpl *impl) {
        return !isInSystem(impl->getOwner(), context.getSystem());
    });
}

std::string deriveReason(const KernelReport &report, const KernelReport &whole, const Platform &platform) {
    if (!isOpenCL(platform)) {
        const std::string loss = hasLostForces(*whole.context) ? "" : whyEngineWouldLose(*whole.context);
        return "the engine needs the OpenCL platform, and this Context uses " + platform.getName() +
               (loss.empty() ? "" : "; " + loss);
    }
    if (report.onEngine && report.force != nullptr && isClusterPairForce(*report.force))
        return "it is a ClusterPairForce on the OpenCL platform";
    if (report.onEngine)
        return whole.reason.empty() ? "the System has a ClusterPairForce" : whole.reason;
    if (dynamic_cast<const NonbondedForce *>(report.force) != nullptr)
        return "it is a plain NonbondedForce; call clusterpair.enable() or clusterpair.accelerate(system) "
               "before creating the Context";
    if (!whole.onEngine)
        return "this Context does not use the engine; call clusterpair.enable() before creating it";
    return "the engine has no kernel for " + kindOf(report);
}

class Surveyor {
public:
    explicit Surveyor(ContextImpl &context) : platform(context.getPlatform()) {
        if (isOpenCL(platform))
            listed = backend().report(context);
        if (listed.empty())
            listed.emplace_back().context = &context;
    }

    std::vector<KernelReport> survey(ContextImpl &context) {
        for (const KernelReport &whole : listed)
            if (isOfContext(whole))
                addForces(whole);
        addMinimizer(context);
        for (const Integrator *member : membersOf(context.getIntegrator()))
            add(listed.front(), nullptr, member);
        return std::move(reports);
    }

private:
    void addForces(const KernelReport &whole) {
        for (ForceImpl *impl : whole.context->getForceImpls()) {
            const Force &force = impl->getOwner();
            if (!isInSystem(force, whole.context->getSystem()))
                continue;
            const ClassFacts facts = factsOf(*impl);
            if (facts.kind == ClassFacts::Pairs || facts.runner == ClassFacts::Cpu ||
                facts.runner == ClassFacts::Plugin || find(whole, &force, nullptr) != nullptr)
                add(whole, &force, nullptr);
            if (facts.runner == ClassFacts::Cpu)
                reports.back().reason = "it is computed on the CPU";
        }
    }

    void addMinimizer(ContextImpl &context) {
        const KernelReport &whole = listed.front();
        KernelReport &report = reports.emplace_back();
        report.context = whole.context;
        report.onEngine = whole.onEngine && backend().minimizesOnEngine(context);
        report.reason =
            whole.onEngine && !report.onEngine ? stepIsSwitchedOff : deriveReason(report, whole, platform);
    }

    const KernelReport *find(const KernelReport &whole, const Force *force,
                             const Integrator *integrator) const {
        const auto found = std::find_if(listed.begin(), listed.end(), [&](const KernelReport &each) {
            return each.context == whole.context && each.force == force && each.integrator == integrator;
        });
        return found == listed.end() ? nullptr : &*found;
    }

    void add(const KernelReport &whole, const Force *force, const Integrator *integrator) {
        const KernelReport *own = find(whole, force, integrator);
        KernelReport &report = reports.emplace_back(own == nullptr ? KernelReport{} : *own);
        report.context = whole.context;
        report.force = force;
        report.integrator = integrator;
        if (report.reason.empty())
            report.reason = deriveReason(report, whole, platform);
    }

    const Platform &platform;
    std::vector<KernelReport> listed; // the outermost Context comes first
    std::vector<KernelReport> reports;
};

} // namespace

std::vector<KernelReport> survey(ContextImpl &context) {
    return Surveyor(context).survey(context);
}

std::string kindOf(const KernelReport &report) {
    if (report.force != nullptr)
        return className(*report.force);
    return report.integrator != nullptr ? className(typeid(*report.integrator)) : "LocalEnergyMinimizer";
}

} // namespace clusterpair
