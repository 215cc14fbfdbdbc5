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

struct Json;
using Array = std::vector<Json>;
using Object = std::vector<std::pair<const char *, Json>>;

// The text of one value.
struct Json {
    Json() = default;
    Json(const char *string) : Json(std::string(string)) {}
    Json(const std::string &string) : text("\"") {
        for (const unsigned char next : string) {
            char code[8];
            std::snprintf(code, sizeof code, next == '"' || next == '\\' || next < ' ' ? "\\u%04x" : "%c",
                          next);
            text += code;
        }
        text += '"';
    }
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>> Json(Number number) {
        char digits[32];
        text.assign(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
    }
    Json(const Array &items) : text("[") {
        for (const Json &item : items)
            text += (text.size() > 1 ? ", " : "") + item.text;
        text += ']';
    }
    Json(const Object &members) : text("{") {
        for (const auto &[key, value] : members)
            text += (text.size() > 1 ? ", " : "") + Json(key).text + ": " + value.text;
        text += '}';
    }

    std::string text = "null";
};

Object describeMesh(const cp_mesh &mesh) {
    return {{"alpha", mesh.alpha},
            {"size", Array(mesh.size, mesh.size + 3)},
            {"curvature", static_cast<double>(mesh.curvature)}};
}

void describeEngine(const cp_model *model, const std::vector<cp_description> &parts, Object &entry) {
    const cp_description &first = parts[0];
    cp_description total{};
    Array entriesByDevice;
    for (const cp_description &part : parts) {
        entriesByDevice.emplace_back(part.list_entries);
        total.list_entries += part.list_entries;
        total.list_capacity += part.list_capacity;
        total.list_growths += part.list_growths;
        total.device_bytes += part.device_bytes;
        for (int stage = 0; stage < CP_STAGE_COUNT; stage++)
            total.stage_seconds[stage] += part.stage_seconds[stage];
    }
    entry.insert(entry.end(), {{"device", first.device},
                               {"device_count", parts.size()},
                               {"flavour", first.flavour},
                               {"lanes", first.lanes},
                               {"lane_count", first.lane_count},
                               {"queues", first.queues},
                               {"traversal", first.traversal < 0 ? Json() : first.traversal},
                               {"clusters", first.clusters},
                               {"list_radius", first.list_radius},
                               {"list_entries", total.list_entries},
                               {"list_entries_by_device", entriesByDevice},
                               {"list_capacity", total.list_capacity},
                               {"list_growths", total.list_growths},
                               {"evaluations", first.evaluations},
                               {"searches", first.searches},
                               {"unwaited_evaluations", first.unwaited_evaluations},
                               {"joint_evaluations", first.joint_evaluations},
                               {"halts", first.halts},
                               {"device_bytes", total.device_bytes}});
    if (model != nullptr && model->method >= CP_EWALD)
        entry.emplace_back("coulomb_mesh", describeMesh(model->coulomb_mesh));
    if (model != nullptr && model->method == CP_LJPME)
        entry.emplace_back("dispersion_mesh", describeMesh(model->dispersion_mesh));
    Object stages;
    for (int stage = 0; stage < CP_STAGE_COUNT; stage++)
        stages.emplace_back(backend().stageName(static_cast<cp_stage>(stage)), total.stage_seconds[stage]);
    if (first.timers)
        entry.emplace_back("stage_seconds", stages);
}

Object describeKernel(const KernelReport &report, ContextImpl &context, bool withKind) {
    Json index; // null for an integrator, and for a nested force
    for (size_t i = 0; i < context.getForceImpls().size(); i++)
        if (&context.getForceImpls()[i]->getOwner() == report.force)
            index = i;
    Object entry = {{"index", index},
                    {"name", report.force == nullptr ? kindOf(report) : report.force->getName()},
                    {"platform", context.getPlatform().getName()},
                    {"engine", report.onEngine ? "clusterpair" : "openmm"},
                    {"reason", report.reason}};
    if (withKind)
        entry.emplace(entry.begin() + 2, "kind", kindOf(report));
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
    Array entries, bonded;
    for (const KernelReport &report : survey(context)) {
        if (!everything && dynamic_cast<const NonbondedForce *>(report.force) == nullptr)
            continue;
        Object entry = describeKernel(report, context, everything);
        if (report.integrator != nullptr)
            entry.emplace_back("bonded_forces", bonded);
        (isBonded(report) ? bonded : entries).emplace_back(entry);
    }
    return Json(entries).text;
}

std::string describeAsJson(const std::vector<ClusterPair::Ensemble::Place> &places) {
    Array entries;
    for (const auto &[batch, reason] : places)
        entries.emplace_back(Object{{"batch", batch < 0 ? Json() : batch}, {"reason", reason}});
    return Json(entries).text;
}

} // namespace clusterpair
