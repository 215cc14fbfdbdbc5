#include "CustomModel.h"

#include "Errors.h"

#include <algorithm>
#include <cstring>

using namespace OpenMM;

namespace clusterpair {
namespace {

std::vector<int> revisionsOf(const CustomNonbondedForce &force) {
    std::vector<int> revisions(force.getNumTabulatedFunctions());
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        revisions[i] = force.getTabulatedFunction(i).getUpdateCount();
    return revisions;
}

} // namespace

CustomModel::CustomModel(const CustomNonbondedForce &force, const std::vector<std::string> &derivativeNames)
    : energyText(force.getEnergyFunction()), exclusions(force.getNumExclusions()) {
    model.method = static_cast<cp_method>(force.getNonbondedMethod());
    model.cutoff = force.getCutoffDistance();
    model.use_switch = force.getUseSwitchingFunction();
    model.switch_distance = force.getSwitchingDistance();
    model.long_range_correction = force.getUseLongRangeCorrection();
    model.particle_count = force.getNumParticles();

    for (int i = 0; i < force.getNumPerParticleParameters(); i++)
        parameterNames.push_back(force.getPerParticleParameterName(i));
    for (int i = 0; i < force.getNumGlobalParameters(); i++) {
        globalNames.push_back(force.getGlobalParameterName(i));
        globalDefaults.push_back(force.getGlobalParameterDefaultValue(i));
    }
    for (int i = 0; i < force.getNumComputedValues(); i++)
        force.getComputedValueParameters(i, computedNames.emplace_back(), computedTexts.emplace_back());
    for (int i = 0; i < force.getNumEnergyParameterDerivatives(); i++) {
        derivedNames.push_back(force.getEnergyParameterDerivativeName(i));
        derivatives.push_back({0, lastIndexOf(derivativeNames, derivedNames.back())});
    }
    readFunctions(force);

    parameters = readParticles(force, 0, model.particle_count);
    for (int i = 0; i < force.getNumExclusions(); i++)
        force.getExclusionParticles(i, exclusions[i][0], exclusions[i][1]);
    for (int i = 0; i < force.getNumInteractionGroups(); i++) {
        std::set<int> first, second;
        force.getInteractionGroupParameters(i, first, second);
        sets.push_back({std::vector(first.begin(), first.end()), std::vector(second.begin(), second.end())});
    }
    callEngine(cp_custom_model_check, &view());
    dropUnused(force, 0, parameters);
}

const cp_custom_model &CustomModel::view() const {
    const auto count = [](const auto &items) { return static_cast<int>(items.size()); };
    groups.resize(sets.size());
    for (size_t i = 0; i < sets.size(); i++)
        groups[i] = {count(sets[i][0]), count(sets[i][1]), sets[i][0].data(), sets[i][1].data()};
    model.expression = expression.view();
    model.derivative_count = count(derivatives);
    model.derivatives = derivatives.data();
    model.parameter_count = count(parameterNames);
    model.parameters = parameters.data();
    model.global_count = count(globalDefaults);
    model.global_defaults = globalDefaults.data();
    model.exclusion_count = count(exclusions);
    model.exclusions = reinterpret_cast<const int (*)[2]>(exclusions.data());
    model.group_count = count(groups);
    model.groups = groups.data();
    return model;
}

void CustomModel::checkCounts(const CustomNonbondedForce &force) const {
    if (force.getNumParticles() != model.particle_count)
        throw OpenMMException("updateParametersInContext: The number of particles has changed");
    if (static_cast<size_t>(force.getNumTabulatedFunctions()) != functionRevisions.size())
        throw OpenMMException("updateParametersInContext: The number of tabulated functions has changed");
}

bool CustomModel::hasFunctionsOf(const CustomNonbondedForce &force) const {
    return revisionsOf(force) == functionRevisions;
}

int CustomModel::findParticleVariable(const std::string &name, cp_operation particle) {
    if (const int parameter = lastIndexOf(parameterNames, name); parameter >= 0)
        return expression.leaf(particle, parameter);
    if (const int global = lastIndexOf(globalNames, name); global >= 0)
        return expression.leaf(CP_OP_GLOBAL, global);
    throw OpenMMException("Unknown variable in expression: " + name);
}

int CustomModel::findPairVariable(const std::string &name) {
    if (name == "r")
        return expression.leaf(CP_OP_DISTANCE, 1);
    const std::string stem = name.substr(0, name.size() - 1);
    if ((name.back() == '1' || name.back() == '2') && lastIndexOf(parameterNames, stem) >= 0)
        return findParticleVariable(stem, name.back() == '1' ? CP_OP_FIRST : CP_OP_SECOND);
    if (const auto computed = computedNodes.find(name); computed != computedNodes.end())
        return computed->second;
    if (const int global = lastIndexOf(globalNames, name); global >= 0)
        return expression.leaf(CP_OP_GLOBAL, global);
    throw OpenMMException("Unknown variable in expression: " + name);
}

void CustomModel::readFunctions(const CustomNonbondedForce &force) {
    expression = Expression();
    functionRevisions = revisionsOf(force);
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        expression.addFunction(force.getTabulatedFunctionName(i), force.getTabulatedFunction(i));
    for (size_t i = 0; i < computedNames.size(); i++) {
        const Lepton::ParsedExpression value = expression.parse(computedTexts[i]);
        for (const cp_operation particle : {CP_OP_FIRST, CP_OP_SECOND})
            computedNodes[computedNames[i] + (particle == CP_OP_FIRST ? "1" : "2")] = expression.translate(
                value, [&](const std::string &name) { return findParticleVariable(name, particle); });
    }
    const Expression::Variables variables = [&](const std::string &name) { return findPairVariable(name); };
    model.energy = expression.translate(expression.parse(energyText), variables);
    for (size_t i = 0; i < derivatives.size(); i++)
        derivatives[i].variable = variables(derivedNames[i]);
}

std::vector<double> CustomModel::readParticles(const CustomNonbondedForce &force, int first, int end) const {
    std::vector<double> all, values;
    for (int atom = first; atom < end; atom++) {
        force.getParticleParameters(atom, values);
        if (values.size() != parameterNames.size())
            fail("particle ", atom, " of '", force.getName(), "' has ", values.size(), " parameters, not ",
                 parameterNames.size());
        all.insert(all.end(), values.begin(), values.end());
    }
    return all;
}

void CustomModel::dropUnused(const CustomNonbondedForce &force, int first,
                             std::vector<double> &values) const {
    if (values.empty())
        return;
    const int each = static_cast<int>(parameterNames.size());
    long long needed = -1;
    callEngine(cp_custom_drop_unused, &view(), first, static_cast<int>(values.size() / each), values.data(),
               &needed);
    if (needed >= 0)
        fail("the parameter '", parameterNames[needed % each], "' of particle ", first + needed / each,
             " of '", force.getName(), "' is NaN");
}

void CustomModel::setParameters(int place, const double *values) {
    std::copy_n(values, parameterNames.size(), parameters.data() + place * parameterNames.size());
}

bool CustomModel::hasParameters(int place, const double *values) const {
    // By their bits, so that a NaN equals itself.
    return parameterNames.empty() ||
           std::memcmp(values, parametersAt(place), parameterNames.size() * sizeof *values) == 0;
}

} // namespace clusterpair
