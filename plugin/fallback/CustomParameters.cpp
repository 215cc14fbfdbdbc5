#include "CustomParameters.h"

#include "Errors.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

using std::string;

namespace clusterpair {
namespace {

bool isIdentifier(const string &name) {
    const auto allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    return !name.empty() && (name[0] < '0' || name[0] > '9') &&
           std::all_of(name.begin(), name.end(), allowed);
}

} // namespace

cp_particle effectiveParticle(const cp_model &model, int index) {
    cp_particle particle = model.particles[index];
    if (model.combination_rule != CP_TYPE_TABLE)
        return particle;
    const cp_type_pair &own = model.type_pairs[static_cast<size_t>(particle.type) * (model.type_count + 1)];
    const bool hasWell = own.c12 > 0 && own.c6 > 0;
    particle.sigma = hasWell ? std::pow(own.c12 / own.c6, 1.0 / 6) : 1;
    const bool onMesh = hasWell || model.grid_rule == CP_GRID_GEOMETRIC;
    particle.epsilon = onMesh ? std::max(own.c6, 0.0) / (4 * std::pow(particle.sigma, 6)) : 0;
    return particle;
}

bool hasLennardJonesOffsets(const cp_model &model) {
    return std::any_of(model.particle_offsets, model.particle_offsets + model.particle_offset_count,
                       [](const cp_offset &offset) { return offset.sigma != 0 || offset.epsilon != 0; });
}

CustomParameters &CustomParameters::addCharge() {
    add("charge", &cp_particle::charge, &cp_offset::charge);
    return *this;
}

CustomParameters &CustomParameters::addSigmaAndEpsilon() {
    add("sigma", &cp_particle::sigma, &cp_offset::sigma);
    add("epsilon", &cp_particle::epsilon, &cp_offset::epsilon);
    return *this;
}

CustomParameters &CustomParameters::addType() {
    Column &column = columns.emplace_back(Column{"type", {}});
    for (int i = 0; i < model.particle_count; i++)
        column.values.push_back(model.particles[i].type);
    return *this;
}

void CustomParameters::add(const string &name, double cp_particle::*base, double cp_offset::*scale) {
    std::map<string, std::vector<double>> scales;
    for (int i = 0; i < model.particle_offset_count; i++) {
        const cp_offset &offset = model.particle_offsets[i];
        if (offset.*scale == 0)
            continue;
        const string &global = model.getGlobalNames()[offset.global];
        globals[global] = model.global_defaults[offset.global];
        scales.try_emplace(global, model.particle_count).first->second[offset.target] += offset.*scale;
    }

    Column &column = columns.emplace_back(Column{scales.empty() ? name : name + "Base", {}});
    for (int i = 0; i < model.particle_count; i++)
        column.values.push_back(effectiveParticle(model, i).*base);
    if (scales.empty())
        return;
    Sum &sum = sums.emplace_back(Sum{name, {}});
    for (auto &[global, values] : scales) {
        columns.push_back({name + std::to_string(columns.size()) + "Scale", std::move(values)});
        sum.columnOfGlobal[global] = columns.back().name;
    }
}

void CustomParameters::checkGlobalNames(std::initializer_list<const char *> suffixes) const {
    std::set<string> taken = {"r", "x", "y", "z"};
    for (const string &name : names(suffixes))
        taken.insert(name);
    for (const char *suffix : suffixes)
        for (const Sum &sum : sums)
            taken.insert(sum.parameter + suffix);
    for (const auto &[name, defaultValue] : globals)
        if (!isIdentifier(name) || taken.count(name) != 0)
            fail("OpenMM's custom forces cannot use a global parameter named '", name, "'. Rename it");
}

string CustomParameters::definitions(std::initializer_list<const char *> suffixes) const {
    checkGlobalNames(suffixes);
    std::ostringstream text;
    for (const char *suffix : suffixes)
        for (const Sum &sum : sums) {
            // Offsets can leave epsilon a rounding below zero, where it has no square root.
            const bool clamped = sum.parameter == "epsilon";
            text << "; " << sum.parameter << suffix << (clamped ? "=max(0, " : "=") << sum.parameter << "Base"
                 << suffix;
            for (const auto &[global, column] : sum.columnOfGlobal)
                text << "+" << global << "*" << column << suffix;
            text << (clamped ? ")" : "");
        }
    return text.str();
}

std::vector<string> CustomParameters::names(std::initializer_list<const char *> suffixes) const {
    std::vector<string> result;
    for (const char *suffix : suffixes)
        for (const Column &column : columns)
            result.push_back(column.name + suffix);
    return result;
}

std::vector<double> CustomParameters::values(std::initializer_list<int> particles) const {
    std::vector<double> result;
    for (int particle : particles)
        for (const Column &column : columns)
            result.push_back(column.values[particle]);
    return result;
}

} // namespace clusterpair
