#include "CustomTexts.h"

#include "Errors.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

// A later name hides an earlier one.
using Scope = std::map<std::string, int>;

int translateIn(const Scope &scope, Expression &expression, const std::string &text) {
    return expression.translate(expression.parse(text), [&](const std::string &name) {
        const auto found = scope.find(name);
        if (found == scope.end())
            throw OpenMMException("Unknown variable in expression: " + name);
        return found->second;
    });
}

void addLeaves(Scope &scope, Expression &expression, cp_operation kind, const std::vector<std::string> &names,
               const char *suffix = "", int first = 0) {
    for (const std::string &name : names)
        scope[name + suffix] = expression.leaf(kind, first++);
}

// The variables of each of a pair's two particles, and of the pair.
struct Scopes {
    Scopes(const VariableNames &names, Expression &expression) {
        addLeaves(pair, expression, CP_OP_GLOBAL, names.globals);
        particles[0] = particles[1] = pair;
    }

    void addParameters(const VariableNames &names, Expression &expression) {
        for (int side = 0; side < 2; side++) {
            addLeaves(particles[side], expression, kinds[side], names.parameters);
            addLeaves(pair, expression, kinds[side], names.parameters, suffixes[side]);
        }
        pair["r"] = expression.leaf(CP_OP_DISTANCE, 1);
    }

    static constexpr cp_operation kinds[] = {CP_OP_FIRST, CP_OP_SECOND};
    static constexpr const char *suffixes[] = {"1", "2"};
    Scope particles[2], pair;
};

struct Text {
    std::string name, text;
    CustomGBForce::ComputationType type = CustomGBForce::SingleParticle;
};

int translatePair(const Scope &scope, Expression &expression, const Text &own, bool hasExclusions) {
    const int value = translateIn(scope, expression, own.text);
    if (own.type != CustomGBForce::ParticlePair || !hasExclusions)
        return value;
    const int zero = expression.add({CP_OP_CONSTANT, {}, 0, 0});
    return expression.add({CP_OP_SELECT, {expression.leaf(CP_OP_EXCLUDED, 0), zero, value}, 0, 0});
}

// The first value is each particle's sum, and the others are written out wherever they are used.
void translateManyBody(const std::vector<Text> &values, const std::vector<Text> &terms, bool hasExclusions,
                       const VariableNames &names, Expression &expression, cp_custom_model &model) {
    const int zero = expression.add({CP_OP_CONSTANT, {}, 0, 0});
    const int inputs = static_cast<int>(names.parameters.size());
    model.energy = zero;
    model.many_body = {true, {zero, zero}, zero};
    Scopes scopes(names, expression);
    for (int side = 0; side < 2; side++)
        addLeaves(scopes.particles[side], expression, Scopes::kinds[side], {"x", "y", "z"}, "",
                  inputs + CP_INPUT_X);
    scopes.addParameters(names, expression);
    Scope mirrored = scopes.pair;
    for (int side = 0; side < 2; side++)
        addLeaves(mirrored, expression, Scopes::kinds[1 - side], names.parameters, Scopes::suffixes[side]);

    for (const Text &value : values) {
        int nodes[2];
        for (int side = 0; side < 2; side++) {
            if (value.type == CustomGBForce::SingleParticle) {
                nodes[side] = translateIn(scopes.particles[side], expression, value.text);
                continue;
            }
            model.many_body.summands[side] =
                translatePair(side == 0 ? scopes.pair : mirrored, expression, value, hasExclusions);
            nodes[side] = expression.leaf(Scopes::kinds[side], inputs + CP_INPUT_SUM);
        }
        for (int side = 0; side < 2; side++)
            scopes.pair[value.name + Scopes::suffixes[side]] = scopes.particles[side][value.name] =
                nodes[side];
    }
    for (const Text &term : terms) {
        const bool isOwn = term.type == CustomGBForce::SingleParticle;
        int &sum = isOwn ? model.many_body.own_energy : model.energy;
        const int node = isOwn ? translateIn(scopes.particles[0], expression, term.text)
                               : translatePair(scopes.pair, expression, term, hasExclusions);
        sum = expression.add({CP_OP_ADD, {sum, node}, 0, 0});
    }
}

} // namespace

Translation translationOf(const CustomNonbondedForce &force) {
    std::vector<Text> values(force.getNumComputedValues());
    for (int i = 0; i < force.getNumComputedValues(); i++)
        force.getComputedValueParameters(i, values[i].name, values[i].text);
    return [values, energy = force.getEnergyFunction()](const VariableNames &names, Expression &expression,
                                                        cp_custom_model &model) {
        Scopes scopes(names, expression);
        scopes.addParameters(names, expression);
        for (const Text &value : values)
            for (int side = 0; side < 2; side++)
                if (const int node = translateIn(scopes.particles[side], expression, value.text);
                    lastIndexOf(names.parameters, value.name) < 0)
                    scopes.pair[value.name + Scopes::suffixes[side]] = node;
        model.energy = translateIn(scopes.pair, expression, energy);
    };
}

Translation translationOf(const CustomGBForce &force) {
    std::vector<Text> values(force.getNumComputedValues()), terms(force.getNumEnergyTerms());
    for (int i = 0; i < force.getNumComputedValues(); i++) {
        force.getComputedValueParameters(i, values[i].name, values[i].text, values[i].type);
        if ((values[i].type == CustomGBForce::SingleParticle) == (i == 0))
            fail("the computed value '", values[i].name, "' of '", force.getName(),
                 "' has the wrong type: as on all of OpenMM's platforms, the first must be of type "
                 "ParticlePair or ParticlePairNoExclusions, and the others of type SingleParticle");
    }
    for (int i = 0; i < force.getNumEnergyTerms(); i++)
        force.getEnergyTermParameters(i, terms[i].text, terms[i].type);
    return [values, terms, hasExclusions = force.getNumExclusions() > 0](
               const VariableNames &names, Expression &expression, cp_custom_model &model) {
        translateManyBody(values, terms, hasExclusions, names, expression, model);
    };
}

} // namespace clusterpair
