#include "CustomModel.h"

#include "Errors.h"

#include <algorithm>
#include <cstring>

using namespace OpenMM;

namespace clusterpair {
namespace {

template <class Kind> std::vector<int> revisionsOf(const Kind &force) {
    std::vector<int> revisions(force.getNumTabulatedFunctions());
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        revisions[i] = force.getTabulatedFunction(i).getUpdateCount();
    return revisions;
}

} // namespace

template <class Kind>
CustomModel<Kind>::CustomModel(const Kind &force, const std::vector<std::string> &derivativeNames)
    : translation(translationOf(force)), exclusions(force.getNumExclusions()) {
    model.method = static_cast<cp_method>(force.getNonbondedMethod());
    model.cutoff = force.getCutoffDistance();
    model.particle_count = force.getNumParticles();

    for (int i = 0; i < force.getNumPerParticleParameters(); i++)
        names.parameters.push_back(force.getPerParticleParameterName(i));
    for (int i = 0; i < force.getNumGlobalParameters(); i++) {
        names.globals.push_back(force.getGlobalParameterName(i));
        globalDefaults.push_back(force.getGlobalParameterDefaultValue(i));
    }
    for (int i = 0; i < force.getNumEnergyParameterDerivatives(); i++) {
        derivedNames.push_back(force.getEnergyParameterDerivativeName(i));
        derivatives.push_back({0, lastIndexOf(derivativeNames, derivedNames.back())});
    }
    readFunctions(force);

    parameters = readParticles(force, 0, model.particle_count);
    for (int i = 0; i < force.getNumExclusions(); i++)
        force.getExclusionParticles(i, exclusions[i][0], exclusions[i][1]);
    if constexpr (std::is_same_v<Kind, CustomNonbondedForce>) {
        model.use_switch = force.getUseSwitchingFunction();
        model.switch_distance = force.getSwitchingDistance();
        model.long_range_correction = force.getUseLongRangeCorrection();
        for (int i = 0; i < force.getNumInteractionGroups(); i++) {
            std::set<int> first, second;
            force.getInteractionGroupParameters(i, first, second);
            sets.push_back(
                {std::vector(first.begin(), first.end()), std::vector(second.begin(), second.end())});
        }
    }
    callEngine(cp_custom_model_check, &view());
    dropUnused(force, 0, parameters);
}

template <class Kind> const cp_custom_model &CustomModel<Kind>::view() const {
    const auto count = [](const auto &items) { return static_cast<int>(items.size()); };
    groups.resize(sets.size());
    for (size_t i = 0; i < sets.size(); i++)
        groups[i] = {count(sets[i][0]), count(sets[i][1]), sets[i][0].data(), sets[i][1].data()};
    model.expression = expression.view();
    model.derivative_count = count(derivatives);
    model.derivatives = derivatives.data();
    model.parameter_count = count(names.parameters);
    model.parameters = parameters.data();
    model.global_count = count(globalDefaults);
    model.global_defaults = globalDefaults.data();
    model.exclusion_count = count(exclusions);
    model.exclusions = reinterpret_cast<const int (*)[2]>(exclusions.data());
    model.group_count = count(groups);
    model.groups = groups.data();
    return model;
}

template <class Kind> void CustomModel<Kind>::checkCounts(const Kind &force) const {
    if (force.getNumParticles() != model.particle_count)
        throw OpenMMException("updateParametersInContext: The number of particles has changed");
    if (static_cast<size_t>(force.getNumTabulatedFunctions()) != functionRevisions.size())
        throw OpenMMException("updateParametersInContext: The number of tabulated functions has changed");
}

template <class Kind> bool CustomModel<Kind>::hasFunctionsOf(const Kind &force) const {
    return revisionsOf(force) == functionRevisions;
}

template <class Kind> void CustomModel<Kind>::readFunctions(const Kind &force) {
    expression = Expression();
    functionRevisions = revisionsOf(force);
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        expression.addFunction(force.getTabulatedFunctionName(i), force.getTabulatedFunction(i));
    translation(names, expression, model);
    for (size_t i = 0; i < derivatives.size(); i++)
        derivatives[i].variable = expression.leaf(CP_OP_GLOBAL, lastIndexOf(names.globals, derivedNames[i]));
}

template <class Kind>
std::vector<double> CustomModel<Kind>::readParticles(const Kind &force, int first, int end) const {
    std::vector<double> all, values;
    for (int atom = first; atom < end; atom++) {
        force.getParticleParameters(atom, values);
        if (values.size() != names.parameters.size())
            fail("particle ", atom, " of '", force.getName(), "' has ", values.size(), " parameters, not ",
                 names.parameters.size());
        all.insert(all.end(), values.begin(), values.end());
    }
    return all;
}

template <class Kind>
void CustomModel<Kind>::dropUnused(const Kind &force, int first, std::vector<double> &values) const {
    if (values.empty())
        return;
    const int each = static_cast<int>(names.parameters.size());
    long long needed = -1;
    callEngine(cp_custom_drop_unused, &view(), first, static_cast<int>(values.size() / each), values.data(),
               &needed);
    if (needed >= 0)
        fail("the parameter '", names.parameters[needed % each], "' of particle ", first + needed / each,
             " of '", force.getName(), "' is NaN");
}

template <class Kind> void CustomModel<Kind>::setParameters(int place, const double *values) {
    std::copy_n(values, names.parameters.size(), parameters.data() + place * names.parameters.size());
}

template <class Kind> bool CustomModel<Kind>::hasParameters(int place, const double *values) const {
    // By their bits, so that a NaN equals itself.
    return names.parameters.empty() ||
           std::memcmp(values, parametersAt(place), names.parameters.size() * sizeof *values) == 0;
}

template class CustomModel<CustomNonbondedForce>;
template class CustomModel<CustomGBForce>;

} // namespace clusterpair
