#include "Description.h"

#include "Backend.h"
#include "ClusterPairForce.h"

#include "openmm/internal/ForceImpl.h"

#include <charconv>
#include <cstdio>

using namespace OpenMM;

namespace clusterpair {
namespace {

using Items = std::vector<std::string>;

std::string text(const std::string &value) {
    std::string json = "\"";
    for (const char character : value) {
        char escape[8];
        std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(character));
        if (character == '"' || character == '\\' || static_cast<unsigned char>(character) < ' ')
            json += escape;
        else
            json += character;
    }
    return json + '"';
}

template <class Number> std::string number(Number value) {
    char digits[32];
    return {digits, std::to_chars(digits, digits + sizeof digits, value).ptr};
}

std::string join(char open, const Items &items, char close) {
    std::string json(1, open);
    for (size_t i = 0; i < items.size(); i++)
        json += (i == 0 ? "" : ", ") + items[i];
    return json + close;
}

std::string array(const Items &items) {
    return join('[', items, ']');
}

class Object {
public:
    Object &add(const std::string &key, const std::string &json) {
        members.push_back(text(key) + ": " + json);
        return *this;
    }
    std::string json() const { return join('{', members, '}'); }

private:
    Items members;
};

std::string describeMesh(const cp_mesh &mesh) {
    return Object()
        .add("alpha", number(mesh.alpha))
        .add("size", array({number(mesh.size[0]), number(mesh.size[1]), number(mesh.size[2])}))
        .json();
}

std::string describeStages(const std::vector<cp_description> &parts) {
    Object stages;
    for (int stage = 0; stage < CP_STAGE_COUNT; stage++) {
        double seconds = 0;
        for (const cp_description &part : parts)
            seconds += part.stage_seconds[stage];
        stages.add(backend().stageName(static_cast<cp_stage>(stage)), number(seconds));
    }
    return stages.json();
}

void describeEngine(const cp_model &model, const std::vector<cp_description> &parts, Object &entry) {
    const auto total = [&](auto cp_description::*field) {
        long long sum = 0;
        for (const cp_description &part : parts)
            sum += static_cast<long long>(part.*field);
        return number(sum);
    };
    Items entriesByDevice;
    for (const cp_description &part : parts)
        entriesByDevice.push_back(number(part.list_entries));
    const cp_description &first = parts[0];
    entry.add("device", text(first.device))
        .add("device_count", number(parts.size()))
        .add("flavour", text(first.flavour))
        .add("lanes", text(first.lanes))
        .add("lane_count", number(first.lane_count))
        .add("clusters", number(first.clusters))
        .add("list_radius", number(first.list_radius))
        .add("list_entries", total(&cp_description::list_entries))
        .add("list_entries_by_device", array(entriesByDevice))
        .add("list_capacity", total(&cp_description::list_capacity))
        .add("list_growths", total(&cp_description::list_growths))
        .add("evaluations", number(first.evaluations))
        .add("searches", number(first.searches))
        .add("device_bytes", total(&cp_description::device_bytes));
    if (model.method >= CP_EWALD)
        entry.add("coulomb_mesh", describeMesh(model.coulomb_mesh));
    if (model.method == CP_LJPME)
        entry.add("dispersion_mesh", describeMesh(model.dispersion_mesh));
    if (first.timers)
        entry.add("stage_seconds", describeStages(parts));
}

std::string reasonFor(const Force &force, const Platform &platform, bool onEngine) {
    const bool isClusterPair = dynamic_cast<const ClusterPairForce *>(&force) != nullptr;
    if (onEngine)
        return isClusterPair ? "it is a ClusterPairForce on the OpenCL platform"
                             : "OPENMM_CLUSTERPAIR=1 is set";
    if (!isOpenCL(platform))
        return "the engine needs the OpenCL platform, and this Context uses " + platform.getName();
    return "it is a plain NonbondedForce; call clusterpair.accelerate(system) before creating the Context";
}

std::string describeForce(const std::string &index, const KernelReport &report, const Platform &platform) {
    const bool onEngine = report.model != nullptr;
    Object entry;
    entry.add("index", index)
        .add("name", text(report.force->getName()))
        .add("platform", text(platform.getName()))
        .add("engine", text(onEngine ? "clusterpair" : "openmm"))
        .add("reason", text(reasonFor(*report.force, platform, onEngine)));
    if (onEngine)
        describeEngine(*report.model, report.parts, entry);
    return entry.json();
}

KernelReport reportOn(const Force &force, const std::vector<KernelReport> &reports) {
    for (const KernelReport &report : reports)
        if (report.force == &force && !report.isNested)
            return report;
    return {&force, false, nullptr, {}};
}

} // namespace

std::string describeAsJson(ContextImpl &context) {
    const Platform &platform = context.getPlatform();
    const auto reports = isOpenCL(platform) ? backend().report(context) : std::vector<KernelReport>();
    Items entries;
    for (size_t i = 0; i < context.getForceImpls().size(); i++) {
        const Force &force = context.getForceImpls()[i]->getOwner();
        if (dynamic_cast<const NonbondedForce *>(&force) != nullptr)
            entries.push_back(describeForce(number(i), reportOn(force, reports), platform));
    }
    for (const KernelReport &report : reports)
        if (report.isNested)
            entries.push_back(describeForce("null", report, platform));
    return array(entries);
}

} // namespace clusterpair
