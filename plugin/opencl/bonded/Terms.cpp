#include "Terms.h"

#include "lepton/Parser.h"
#include "openmm/CMAPTorsionForce.h"
#include "openmm/CustomAngleForce.h"
#include "openmm/CustomBondForce.h"
#include "openmm/CustomExternalForce.h"
#include "openmm/CustomTorsionForce.h"
#include "openmm/HarmonicAngleForce.h"
#include "openmm/HarmonicBondForce.h"
#include "openmm/PeriodicTorsionForce.h"
#include "openmm/RBTorsionForce.h"
#include "openmm/internal/CustomCentroidBondForceImpl.h"
#include "openmm/internal/CustomCompoundBondForceImpl.h"

#include <functional>

using namespace OpenMM;

namespace clusterpair {
namespace {

using Points = std::vector<int>;
using Values = std::vector<double>;

// `read` finds both vectors at their sizes.
template <class Read>
Terms makeTerms(cp_bonded_kind kind, const char *noun, int count, int pointCount, int parameterCount,
                Read read) {
    return {
        kind, noun, count, pointCount, parameterCount, [=](int index, Points &points, Values &parameters) {
            points.resize(pointCount);
            parameters.resize(parameterCount);
            read(index, points, parameters);
        }};
}

Terms describe(const HarmonicBondForce &f) {
    return makeTerms(CP_HARMONIC_BONDS, "bonds", f.getNumBonds(), 2, 2,
                     [&f](int i, Points &p, Values &v) { f.getBondParameters(i, p[0], p[1], v[0], v[1]); });
}

Terms describe(const HarmonicAngleForce &f) {
    return makeTerms(CP_HARMONIC_ANGLES, "angles", f.getNumAngles(), 3, 2, [&f](int i, Points &p, Values &v) {
        f.getAngleParameters(i, p[0], p[1], p[2], v[0], v[1]);
    });
}

Terms describe(const PeriodicTorsionForce &f) {
    return makeTerms(CP_PERIODIC_TORSIONS, "torsions", f.getNumTorsions(), 4, 3,
                     [&f](int i, Points &p, Values &v) {
                         int periodicity = 0;
                         f.getTorsionParameters(i, p[0], p[1], p[2], p[3], periodicity, v[1], v[2]);
                         v[0] = periodicity;
                     });
}

Terms describe(const RBTorsionForce &f) {
    return makeTerms(CP_RB_TORSIONS, "torsions", f.getNumTorsions(), 4, 6, [&f](int i, Points &p, Values &v) {
        f.getTorsionParameters(i, p[0], p[1], p[2], p[3], v[0], v[1], v[2], v[3], v[4], v[5]);
    });
}

Terms describe(const CMAPTorsionForce &f) {
    return makeTerms(CP_MAPPED_TORSIONS, "CMAP torsions", f.getNumTorsions(), 8, 1,
                     [&f](int i, Points &p, Values &v) {
                         int map = 0;
                         f.getTorsionParameters(i, map, p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]);
                         v[0] = map;
                     });
}

template <class Class> using NameOf = const std::string &(Class::*)(int) const;

template <class Class> std::vector<std::string> namesOf(const Class &force, int count, NameOf<Class> name) {
    std::vector<std::string> names(count);
    for (int i = 0; i < count; i++)
        names[i] = std::invoke(name, force, i);
    return names;
}

// What all the custom classes have.
template <class Class>
FormulaText textOf(const Class &force, const Terms &terms, NameOf<Class> parameterName) {
    FormulaText text;
    text.parse = [&force](const Expression::Functions &functions) {
        return Lepton::Parser::parse(force.getEnergyFunction(), functions).optimize();
    };
    text.pointCount = terms.pointCount;
    text.isPeriodic = force.usesPeriodicBoundaryConditions();
    text.parameters = namesOf(force, terms.parameterCount, parameterName);
    text.globals = namesOf(force, force.getNumGlobalParameters(), &Class::getGlobalParameterName);
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        text.globalDefaults.push_back(force.getGlobalParameterDefaultValue(i));
    if constexpr (!std::is_same_v<Class, CustomExternalForce>)
        text.derivatives = namesOf(force, force.getNumEnergyParameterDerivatives(),
                                   &Class::getEnergyParameterDerivativeName);
    return text;
}

template <class Class>
Terms withMeasure(const Class &force, const char *measure, NameOf<Class> parameterName, Terms terms) {
    terms.readFormula = [=, &force] {
        FormulaText text = textOf(force, terms, parameterName);
        text.measure = measure;
        return text;
    };
    return terms;
}

Terms describe(const CustomBondForce &f) {
    return withMeasure(
        f, "r", &CustomBondForce::getPerBondParameterName,
        makeTerms(CP_FORMULA_TERMS, "bonds", f.getNumBonds(), 2, f.getNumPerBondParameters(),
                  [&f](int i, Points &p, Values &v) { f.getBondParameters(i, p[0], p[1], v); }));
}

Terms describe(const CustomAngleForce &f) {
    return withMeasure(
        f, "theta", &CustomAngleForce::getPerAngleParameterName,
        makeTerms(CP_FORMULA_TERMS, "angles", f.getNumAngles(), 3, f.getNumPerAngleParameters(),
                  [&f](int i, Points &p, Values &v) { f.getAngleParameters(i, p[0], p[1], p[2], v); }));
}

Terms describe(const CustomTorsionForce &f) {
    return withMeasure(f, "theta", &CustomTorsionForce::getPerTorsionParameterName,
                       makeTerms(CP_FORMULA_TERMS, "torsions", f.getNumTorsions(), 4,
                                 f.getNumPerTorsionParameters(), [&f](int i, Points &p, Values &v) {
                                     f.getTorsionParameters(i, p[0], p[1], p[2], p[3], v);
                                 }));
}

Terms describe(const CustomExternalForce &f) {
    Terms terms =
        makeTerms(CP_FORMULA_TERMS, "particles", f.getNumParticles(), 1, f.getNumPerParticleParameters(),
                  [&f](int i, Points &p, Values &v) { f.getParticleParameters(i, p[0], v); });
    terms.readFormula = [terms, &f] {
        FormulaText text = textOf(f, terms, &CustomExternalForce::getPerParticleParameterName);
        text.coordinates = {"x", "y", "z"};
        text.parse = [parse = text.parse](const Expression::Functions &) {
            Lepton::PlaceholderFunction distance(6);
            return parse({{"periodicdistance", &distance}});
        };
        return text;
    };
    return terms;
}

template <class Class> NamedTables tablesOf(const Class &force) {
    NamedTables tables;
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        tables.emplace_back(force.getTabulatedFunctionName(i), &force.getTabulatedFunction(i));
    return tables;
}

// OpenMM checks the names of these two classes, and turns distance(p1, p2) into pointdistance(x1, y1, ...).
template <class Impl, class Class> Terms describeCompound(const Class &f, int pointCount) {
    Terms terms =
        makeTerms(CP_FORMULA_TERMS, "bonds", f.getNumBonds(), pointCount, f.getNumPerBondParameters(),
                  [&f](int i, Points &p, Values &v) { f.getBondParameters(i, p, v); });
    terms.holdsFloats = false;
    terms.readFormula = [terms, &f] {
        FormulaText text = textOf(f, terms, &Class::getPerBondParameterName);
        text.parse = [&f](const Expression::Functions &functions) {
            return Impl::prepareExpression(f, functions);
        };
        for (int k = 0; k < 3 * terms.pointCount; k++)
            text.coordinates.push_back("xyz"[k % 3] + std::to_string(k / 3 + 1));
        text.tables = tablesOf(f);
        return text;
    };
    return terms;
}

Terms describe(const CustomCompoundBondForce &f) {
    return describeCompound<CustomCompoundBondForceImpl>(f, f.getNumParticlesPerBond());
}

Terms describe(const CustomCentroidBondForce &f) {
    return describeCompound<CustomCentroidBondForceImpl>(f, f.getNumGroupsPerBond());
}

template <class Class, class... Others> std::optional<Terms> describeAsOneOf(const Force &force) {
    if (const auto *own = dynamic_cast<const Class *>(&force))
        return describe(*own);
    if constexpr (sizeof...(Others) > 0)
        return describeAsOneOf<Others...>(force);
    return std::nullopt;
}

} // namespace

std::optional<Terms> termsOf(const Force &force) {
    return describeAsOneOf<HarmonicBondForce, HarmonicAngleForce, PeriodicTorsionForce, RBTorsionForce,
                           CMAPTorsionForce, CustomBondForce, CustomAngleForce, CustomTorsionForce,
                           CustomExternalForce, CustomCompoundBondForce, CustomCentroidBondForce>(force);
}

Terms functionOf(const CustomCVForce &force) {
    const int count = force.getNumCollectiveVariables();
    Terms terms = makeTerms(CP_FORMULA_TERMS, "functions", 1, std::max((count + 2) / 3, 1), 0,
                            [](int, Points &, Values &) {});
    terms.readFormula = [terms, count, &force] {
        FormulaText text = textOf<CustomCVForce>(force, terms, nullptr);
        text.coordinates = namesOf(force, count, &CustomCVForce::getCollectiveVariableName);
        text.tables = tablesOf(force);
        for (const std::string &name : text.coordinates)
            if (lastIndexOf(text.globals, name) >= 0)
                throw OpenMMException("A variable and a global parameter are both called " + name);
        return text;
    };
    return terms;
}

} // namespace clusterpair
