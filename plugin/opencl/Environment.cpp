#include "Environment.h"

#include "Activation.h"
#include "Directory.h"
#include "Errors.h"
#include "OpenMMClasses.h"
#include "Options.h"
#include "Variables.h"

#include "openmm/CustomNonbondedForce.h"
#include "openmm/opencl/OpenCLPlatform.h"

#include <fstream>
#include <map>
#include <mutex>
#include <string>

namespace clusterpair {
namespace {

template <typename Choice>
Choice readChoice(const char *name, const std::map<std::string, Choice> &choices, const char *allowed) {
    const std::string value = readVariable(name);
    const auto choice = choices.find(value);
    if (choice == choices.end())
        fail(name, " must be ", allowed, ", but it is '", value, "'");
    return choice->second;
}

cp_lanes readLanes() {
    const std::map<std::string, cp_lanes> choices = {
        {"", CP_LANES_BEST},          {"barrier", CP_LANES_BARRIER}, {"16", CP_LANES_SUBGROUP_16},
        {"32", CP_LANES_SUBGROUP_32}, {"64", CP_LANES_SUBGROUP_64},  {"ptx", CP_LANES_PTX},
        {"8", CP_LANES_SUBGROUP_8},   {"wave", CP_LANES_WAVE}};
    return readChoice("CLUSTERPAIR_LANES", choices, "barrier, 8, 16, 32, 64, ptx or wave");
}

cp_launches readLaunches() {
    const std::map<std::string, cp_launches> choices = {
        {"", CP_LAUNCHES_BEST}, {"separate", CP_LAUNCHES_SEPARATE}, {"joint", CP_LAUNCHES_JOINT}};
    return readChoice("CLUSTERPAIR_LAUNCHES", choices, "joint or separate");
}

} // namespace

bool usesEngine(const OpenMM::ContextImpl &context) {
    bool isOuterOnEngine = false;
    for (const Listing *listing : Listing::findAll(context)) {
        if (listing->isOfContext() && &listing->context == &context)
            return listing->onEngine;
        isOuterOnEngine |= listing->isOfContext() && listing->onEngine;
    }
    return isOuterOnEngine || hasClusterPairForce(context.getSystem()) || !whyRequested().empty();
}

std::string whyStepIsOpenMMs(const OpenMM::ContextImpl &context) {
    if (!readVariable("CLUSTERPAIR_STEP").empty() && !readSwitch("CLUSTERPAIR_STEP"))
        return stepIsSwitchedOff;
    const auto *data = static_cast<const OpenMM::OpenCLPlatform::PlatformData *>(context.getPlatformData());
    return data->contexts.size() > 1 ? "the Context has several devices" : "";
}

void recordThatEngineRan() {
    static std::once_flag once;
    std::call_once(once, [] { std::ofstream(readVariable("CLUSTERPAIR_RUN_MARKER")).close(); });
}

bool belongsOnEngine(const OpenMM::ContextImpl &context, const OpenMM::Force &force) {
    if (dynamic_cast<const OpenMM::CustomNonbondedForce *>(&force) != nullptr || isImplicitSolvent(force))
        return usesEngine(context);
    if (dynamic_cast<const OpenMM::NonbondedForce *>(&force) == nullptr)
        return false;
    return !whyRequested().empty() || isClusterPairForce(force);
}

cp_options optionsFromEnvironment() {
    cp_options options{};
    options.lanes = readLanes();
    options.launches = readLaunches();
    options.timers = readSwitch("CLUSTERPAIR_TIMERS");
    return options;
}

} // namespace clusterpair
