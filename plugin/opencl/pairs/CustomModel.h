// Translates a CustomNonbondedForce into the engine's plain data.
#ifndef CLUSTERPAIR_CUSTOMMODEL_H
#define CLUSTERPAIR_CUSTOMMODEL_H

#include "Expression.h"
#include "clusterpair/custom.h"

#include "openmm/CustomNonbondedForce.h"

#include <array>

namespace clusterpair {

// A checked snapshot: the force may change or go away. A copy is a model of its own.
class CustomModel {
public:
    // `derivativeNames` are those of the whole Context, in the order of its buffer.
    CustomModel(const OpenMM::CustomNonbondedForce &force, const std::vector<std::string> &derivativeNames);

    // Valid until the model changes or moves.
    const cp_custom_model &view() const;
    const std::vector<std::string> &getGlobalNames() const { return globalNames; }

    // Throws unless the force has the model's counts of particles and functions.
    void checkCounts(const OpenMM::CustomNonbondedForce &force) const;
    bool hasFunctionsOf(const OpenMM::CustomNonbondedForce &force) const;
    // Translates the model's own expressions again, with the force's tabulated functions.
    void readFunctions(const OpenMM::CustomNonbondedForce &force);

    std::vector<double> readParticles(const OpenMM::CustomNonbondedForce &force, int first, int end) const;
    // Takes what readParticles() gave. Replaces each NaN that no pair reads, and throws for one that is
    // needed.
    void dropUnused(const OpenMM::CustomNonbondedForce &force, int first, std::vector<double> &values) const;
    const double *parametersAt(int place) const { return parameters.data() + place * parameterNames.size(); }
    void setParameters(int place, const double *values);
    bool hasParameters(int place, const double *values) const;

private:
    int findParticleVariable(const std::string &name, cp_operation particle);
    int findPairVariable(const std::string &name);

    std::string energyText;
    std::vector<std::string> parameterNames, globalNames, derivedNames, computedNames, computedTexts;
    std::vector<int> functionRevisions;
    Expression expression;
    std::map<std::string, int> computedNodes;

    std::vector<double> parameters, globalDefaults;
    std::vector<cp_derivative> derivatives;
    std::vector<std::array<int, 2>> exclusions;
    std::vector<std::array<std::vector<int>, 2>> sets;
    mutable std::vector<cp_group> groups;
    mutable cp_custom_model model{};
};

} // namespace clusterpair

#endif
