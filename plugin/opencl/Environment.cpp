#include "Environment.h"

#include "ClusterPairForce.h"
#include "Errors.h"

#include <cstdlib>
#include <map>
#include <string>

namespace clusterpair {
namespace {

std::string readVariable(const char *name) {
    const char *value = std::getenv(name);
    return value == nullptr ? "" : value;
}

bool readSwitch(const char *name) {
    const std::string value = readVariable(name);
    if (!value.empty() && value != "0" && value != "1")
        fail(name, " must be 0 or 1, but it is '", value, "'");
    return value == "1";
}

cp_lanes readLanes() {
    const std::map<std::string, cp_lanes> choices = {
        {"", CP_LANES_BEST},          {"barrier", CP_LANES_BARRIER}, {"16", CP_LANES_SUBGROUP_16},
        {"32", CP_LANES_SUBGROUP_32}, {"64", CP_LANES_SUBGROUP_64},  {"ptx", CP_LANES_PTX}};
    const std::string value = readVariable("CLUSTERPAIR_LANES");
    const auto choice = choices.find(value);
    if (choice == choices.end())
        fail("CLUSTERPAIR_LANES must be barrier, 16, 32, 64 or ptx, but it is '", value, "'");
    return choice->second;
}

} // namespace

bool belongsOnEngine(const OpenMM::Force &force) {
    if (dynamic_cast<const OpenMM::NonbondedForce *>(&force) == nullptr)
        return false;
    return readSwitch("OPENMM_CLUSTERPAIR") ||
           dynamic_cast<const OpenMM::ClusterPairForce *>(&force) != nullptr;
}

cp_options optionsFromEnvironment() {
    cp_options options{};
    options.lanes = readLanes();
    options.timers = readSwitch("CLUSTERPAIR_TIMERS");
    return options;
}

void checkDriverSettings(const std::string &platformName, const std::string &version) {
    if (platformName != "Portable Computing Language")
        return;
    if (std::strtol(version.c_str(), nullptr, 10) < 7)
        fail("PoCL ", version,
             " can abort the process on the engine's kernels. Install PoCL 7 or later: "
             "conda install -c conda-forge \"pocl-cpu>=7.1\"");
    if (readVariable("POCL_WORK_GROUP_METHOD") != "cbs")
        fail("PoCL computes wrong forces with its other work-group methods. Before the program starts: "
             "export POCL_WORK_GROUP_METHOD=cbs");
}

} // namespace clusterpair
