// Translates a CustomNonbondedForce or a CustomGBForce into the engine's plain data.
#ifndef CLUSTERPAIR_CUSTOMMODEL_H
#define CLUSTERPAIR_CUSTOMMODEL_H

#include "CustomTexts.h"

#include <array>

namespace clusterpair {

// A checked snapshot: the force may change or go away. A copy is a model of its own.
template <class Kind> class CustomModel {
public:
    // `derivativeNames` are those of the whole Context, in the order of its buffer.
    CustomModel(const Kind &force, const std::vector<std::string> &derivativeNames);

    // Valid until the model changes or moves.
    const cp_custom_model &view() const;
    const std::vector<std::string> &getGlobalNames() const { return names.globals; }

    // Throws unless the force has the model's counts of particles and functions.
    void checkCounts(const Kind &force) const;
    bool hasFunctionsOf(const Kind &force) const;
    // Translates the model's own expressions again, with the force's tabulated functions.
    void readFunctions(const Kind &force);

    std::vector<double> readParticles(const Kind &force, int first, int end) const;
    // Takes what readParticles() gave. Replaces each NaN that no pair reads, and throws for one that is
    // needed.
    void dropUnused(const Kind &force, int first, std::vector<double> &values) const;
    const double *parametersAt(int place) const {
        return parameters.data() + place * names.parameters.size();
    }
    void setParameters(int place, const double *values);
    bool hasParameters(int place, const double *values) const;

private:
    Translation translation;
    VariableNames names;
    std::vector<std::string> derivedNames;
    std::vector<int> functionRevisions;
    Expression expression;

    std::vector<double> parameters, globalDefaults;
    std::vector<cp_derivative> derivatives;
    std::vector<std::array<int, 2>> exclusions;
    std::vector<std::array<std::vector<int>, 2>> sets;
    mutable std::vector<cp_group> groups;
    mutable cp_custom_model model{};
};

} // namespace clusterpair

#endif
