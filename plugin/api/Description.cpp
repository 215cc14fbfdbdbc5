#include "Description.h"

#include "OpenMMClasses.h"
#include "Survey.h"

#include "openmm/NonbondedForce.h"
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

void describeEngine(const cp_model *model, const std::vector<cp_description> &parts, Object &entry) {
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
        .add("queues", number(first.queues))
        .add("traversal", first.traversal < 0 ? "null" : number(first.traversal))
        .add("clusters", number(first.clusters))
        .add("list_radius", number(first.list_radius))
        .add("list_entries", total(&cp_description::list_entries))
        .add("list_entries_by_device", array(entriesByDevice))
        .add("list_capacity", total(&cp_description::list_capacity))
        .add("list_growths", total(&cp_description::list_growths))
        .add("evaluations", number(first.evaluations))
        .add("searches", number(first.searches))
        .add("device_bytes", total(&cp_description::device_bytes));
    if (model != nullptr && model->method >= CP_EWALD)
        entry.add("coulomb_mesh", describeMesh(model->coulomb_mesh));
    if (model != nullptr && model->method == CP_LJPME)
        entry.add("dispersion_mesh", describeMesh(model->dispersion_mesh));
    if (first.timers)
        entry.add("stage_seconds", describeStages(parts));
}

// The index is null for an integrator, and for a nested force.
std::string indexOf(const KernelReport &report, ContextImpl &context) {
    for (size_t i = 0; i < context.getForceImpls().size(); i++)
        if (&context.getForceImpls()[i]->getOwner() == report.force)
            return number(i);
    return "null";
}

Object describeKernel(const KernelReport &report, ContextImpl &context, bool withKind) {
    Object entry;
    entry.add("index", indexOf(report, context))
        .add("name", text(report.force == nullptr ? kindOf(report) : report.force->getName()));
    if (withKind)
        entry.add("kind", text(kindOf(report)));
    entry.add("platform", text(context.getPlatform().getName()))
        .add("engine", text(report.onEngine ? "clusterpair" : "openmm"))
        .add("reason", text(report.reason));
    if (!report.parts.empty())
        describeEngine(report.model, report.parts, entry);
    return entry;
}

// These are a part of the step, so they stand in the integrator's entry.
bool isBonded(const KernelReport &report) {
    return report.force != nullptr && factsOf(*report.force).kind == ClassFacts::Bonded &&
           factsOf(*report.force).runner == ClassFacts::Engine;
}

} // namespace

std::string describeAsJson(ContextImpl &context, bool everything) {
    Items entries, bonded;
    for (const KernelReport &report : survey(context)) {
        if (!everything && dynamic_cast<const NonbondedForce *>(report.force) == nullptr)
            continue;
        Object entry = describeKernel(report, context, everything);
        if (report.integrator != nullptr)
            entry.add("bonded_forces", array(bonded));
        (isBonded(report) ? bonded : entries).push_back(entry.json());
    }
    return array(entries);
}

} // namespace clusterpair
