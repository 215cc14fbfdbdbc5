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
        return whyNotOn(platform) + (loss.empty() ? "" : "; " + loss);
    }
    if (report.onEngine && report.force != nullptr && isClusterPairForce(*report.force))
        return "it is a ClusterPairForce on the OpenCL platform";
    if (report.onEngine)
        return whole.reason.empty() ? "the System has a ClusterPairForce" : whole.reason;
    if (dynamic_cast<const NonbondedForce *>(report.force) != nullptr)
        return "it is a plain NonbondedForce; call clusterpair.enable() or clusterpair.accelerate(system) "
               "before creating the Context";
    if (!whole.onEngine)
        return engineIsNotUsed;
    return "the engine has no kernel for " + kindOf(report);
}

// The kernel's own report, or else one that says only whose it is.
KernelReport findReport(const std::vector<KernelReport> &listed, const ContextImpl *context,
                        const Force *force, const Integrator *integrator) {
    for (const KernelReport &each : listed)
        if (each.context == context && each.force == force && each.integrator == integrator)
            return each;
    return {context, force, integrator, false, "", nullptr, {}};
}

} // namespace

std::vector<KernelReport> survey(ContextImpl &context) {
    const Platform &platform = context.getPlatform();
    std::vector<KernelReport> listed, reports; // the outermost Context is listed first
    if (isOpenCL(platform))
        listed = backend().report(context);
    if (listed.empty())
        listed.emplace_back().context = &context;
    const auto add = [&](KernelReport report, const KernelReport &whole) {
        if (report.reason.empty())
            report.reason = deriveReason(report, whole, platform);
        reports.push_back(std::move(report));
    };
    for (const KernelReport &whole : listed) {
        if (whole.force != nullptr || whole.integrator != nullptr)
            continue;
        for (ForceImpl *impl : whole.context->getForceImpls()) {
            if (!isInSystem(impl->getOwner(), whole.context->getSystem()))
                continue;
            const ClassFacts facts = factsOf(*impl);
            KernelReport report = findReport(listed, whole.context, &impl->getOwner(), nullptr);
            if (facts.runner == ClassFacts::Cpu)
                report.reason = "it is computed on the CPU";
            if (report.onEngine || !report.reason.empty() || facts.kind == ClassFacts::Pairs ||
                facts.runner == ClassFacts::Plugin)
                add(report, whole);
        }
    }
    const KernelReport &whole = listed.front();
    KernelReport minimizer;
    minimizer.context = whole.context;
    minimizer.onEngine = whole.onEngine && backend().minimizesOnEngine(context);
    minimizer.reason = whole.onEngine && !minimizer.onEngine ? stepIsSwitchedOff : "";
    add(minimizer, whole);
    for (const Integrator *member : membersOf(context.getIntegrator()))
        add(findReport(listed, whole.context, nullptr, member), whole);
    return reports;
}

std::string kindOf(const KernelReport &report) {
    if (report.force != nullptr)
        return className(*report.force);
    return report.integrator != nullptr ? className(typeid(*report.integrator)) : "LocalEnergyMinimizer";
}

} // namespace clusterpair
