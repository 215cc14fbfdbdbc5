// The one table of ClusterPairForce's options. Setters, checks, XML, usesExtensions(), the engine's model and
// the C and Python accessors all follow from it. docs/internals/extending.md says how to add one.
#ifndef CLUSTERPAIR_OPTIONS_H
#define CLUSTERPAIR_OPTIONS_H

#include "ClusterPairForce.h"
#include "Errors.h"

#include <array>
#include <cmath>

struct OpenMM::ClusterPairForce::Access {
    using Options = ClusterPairForce::Options;
    using TypePair = ClusterPairForce::TypePair;
    static constexpr Options ClusterPairForce::*options = &ClusterPairForce::options;
};

// clang-format off
// Each entry has the option's name, its member of Options, its setter's argument, its member of cp_model, its
// XML attribute, the first format version with that attribute, its help, and the values that it takes.
#define CLUSTERPAIR_OPTIONS(X) \
    X(CutoffElectrostatics, cutoffElectrostatics, form, cutoff_electrostatics, "cutoffElectrostatics", 1, \
      "Coulomb's form under the two cutoff methods.", \
      choices(CHOICE(ReactionField, CP_REACTION_FIELD), CHOICE(PlainCutoff, CP_PLAIN_CUTOFF))) \
    X(ExclusionsUseReactionField, exclusionsUseReactionField, use, exclusions_use_reaction_field, \
      "exclusionsUseReactionField", 1, \
      "Whether excluded pairs and each particle itself get reaction-field terms, as in GROMACS.", Flag{}) \
    X(EwaldEvaluation, ewaldEvaluation, evaluation, ewald_evaluation, "ewaldEvaluation", 1, \
      "How the direct-space Ewald force is computed.", \
      choices(CHOICE(Analytical, CP_EWALD_ANALYTICAL), CHOICE(Tabulated, CP_EWALD_TABULATED))) \
    X(CoulombModifier, coulombModifier, modifier, coulomb_modifier, "coulombModifier", 1, \
      "What happens to Coulomb's potential at the cutoff.", \
      choices(CHOICE(DefaultModifier, CP_MODIFIER_DEFAULT), CHOICE(NoModifier, CP_MODIFIER_NONE), \
              CHOICE(PotentialShift, CP_POTENTIAL_SHIFT))) \
    X(CombinationRule, combinationRule, rule, combination_rule, "combinationRule", 1, \
      "Where a pair's Lennard-Jones parameters come from.", \
      choices(CHOICE(LorentzBerthelot, CP_LORENTZ_BERTHELOT), CHOICE(Geometric, CP_GEOMETRIC), \
              CHOICE(TypeTable, CP_TYPE_TABLE))) \
    X(LJModifier, ljModifier, modifier, lj_modifier, "ljModifier", 1, \
      "What happens to Lennard-Jones at its cutoff. The switches start at the switching distance.", \
      choices(CHOICE(DefaultModifier, CP_MODIFIER_DEFAULT), CHOICE(NoModifier, CP_MODIFIER_NONE), \
              CHOICE(PotentialShift, CP_POTENTIAL_SHIFT), CHOICE(PotentialSwitch, CP_POTENTIAL_SWITCH), \
              CHOICE(ForceSwitch, CP_FORCE_SWITCH), CHOICE(CharmmForceSwitch, CP_CHARMM_FORCE_SWITCH))) \
    X(LJCutoffDistance, ljCutoff, distance, lj_cutoff, "ljCutoff", 1, \
      "The Lennard-Jones cutoff: at most the cutoff distance, or 0 for the same.", \
      Distance{"the Lennard-Jones cutoff"}) \
    X(LJPMEGridRule, gridRule, rule, grid_rule, "ljpmeGridRule", 1, \
      "The combination rule of the LJPME mesh.", \
      choices(CHOICE(GeometricGrid, CP_GRID_GEOMETRIC), CHOICE(LorentzBerthelotGrid, CP_GRID_LORENTZ_BERTHELOT)))
// clang-format on

namespace clusterpair {

using Options = OpenMM::ClusterPairForce::Access::Options;
using TypePair = OpenMM::ClusterPairForce::Access::TypePair;

// Null unless the force is a ClusterPairForce. A cast cannot tell, since accelerate converts forces in place.
__attribute__((visibility("default"))) const Options *optionsOf(const OpenMM::Force &force);

inline Options *optionsOf(OpenMM::Force &force) {
    return const_cast<Options *>(optionsOf(static_cast<const OpenMM::Force &>(force)));
}

inline bool isClusterPairForce(const OpenMM::Force &force) {
    return optionsOf(force) != nullptr;
}

// Each kind of values has the Number that stands for one, its check, and what the engine gets for it.
struct Choice {
    const char *name;
    int value, engineValue;
};

template <size_t count> struct Choices {
    using Number = int;
    void check(const char *option, int value) const {
        if (value < 0 || value >= int{count})
            fail("illegal value ", value, " for ", option, ", which takes 0 to ", count - 1);
    }
    int forEngine(int value) const { return list.at(value).engineValue; }

    std::array<Choice, count> list;
};

struct Flag {
    using Number = int;
    void check(const char *, int) const {}
    bool forEngine(bool value) const { return value; }
};

struct Distance {
    using Number = double;
    void check(const char *, double value) const {
        if (!std::isfinite(value) || value < 0)
            fail(what, " must be finite and not negative, but it is ", value);
    }
    double forEngine(double value) const { return value; }

    const char *what;
};

// A choice that is left out or out of order makes the table fail to compile.
template <class... Each> constexpr Choices<sizeof...(Each)> choices(Each... each) {
    int next = 0;
    if (((each.value != next++) || ...))
        throw std::logic_error("an option's choices must count from 0");
    return {{each...}};
}

template <class Value, class EngineValue, class Values> struct Option {
    using Number = typename Values::Number;

    Number get(const Options &options) const { return options.*member; }
    void set(Options &options, Number value) const {
        values.check(name, value);
        options.*member = static_cast<Value>(value);
    }
    void translate(const Options &options, cp_model &model) const {
        model.*engineMember = static_cast<EngineValue>(values.forEngine(options.*member));
    }

    const char *name;
    Value Options::*member;
    const char *argument;
    EngineValue cp_model::*engineMember;
    const char *attribute;
    int firstVersion;
    const char *help;
    Values values;
};

namespace option {
#define CHOICE(name, engineValue) (Choice{#name, OpenMM::ClusterPairForce::name, engineValue})
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define DEFINE_OPTION(Name, member, argument, field, attribute, version, help, values)                       \
    inline constexpr Option<decltype(Options::member), decltype(cp_model::field), decltype(values)> Name{    \
        #Name, &Options::member, #argument, &cp_model::field, attribute, version, help, values};
// NOLINTEND(bugprone-macro-parentheses)
CLUSTERPAIR_OPTIONS(DEFINE_OPTION)
#undef DEFINE_OPTION
#undef CHOICE
} // namespace option

template <class Visitor> constexpr void forEachOption(Visitor visit) {
#define VISIT_OPTION(Name, ...) visit(option::Name);
    CLUSTERPAIR_OPTIONS(VISIT_OPTION)
#undef VISIT_OPTION
}

constexpr int countOptions() {
    int count = 0;
    forEachOption([&](const auto &) { count++; });
    return count;
}

inline bool usesExtensions(const Options &options) {
    // This binding fails to compile if Options has a member that the table lacks.
#define NAME_MEMBER(Name, member, ...) member,
    [[maybe_unused]] const auto &[CLUSTERPAIR_OPTIONS(NAME_MEMBER) numTypes, typePairs, types, derivatives] =
        options;
#undef NAME_MEMBER
    bool differs = false;
    forEachOption([&](const auto &option) { differs |= option.get(options) != option.get(Options()); });
    return differs;
}

inline int typeOf(const Options &options, int particle) {
    return static_cast<size_t>(particle) < options.particleTypes.size() ? options.particleTypes[particle] : 0;
}

} // namespace clusterpair

#endif
