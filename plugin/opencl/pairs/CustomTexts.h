// The expressions of a custom pair force, and what their variables stand for.
#ifndef CLUSTERPAIR_CUSTOMTEXTS_H
#define CLUSTERPAIR_CUSTOMTEXTS_H

#include "Expression.h"
#include "clusterpair/custom.h"

#include "openmm/CustomGBForce.h"
#include "openmm/CustomNonbondedForce.h"

namespace clusterpair {

struct VariableNames {
    std::vector<std::string> parameters, globals;
};

// Adds a snapshot of the force's texts to an expression that has its tables, and sets the model's nodes.
using Translation = std::function<void(const VariableNames &, Expression &, cp_custom_model &)>;

Translation translationOf(const OpenMM::CustomNonbondedForce &force);
Translation translationOf(const OpenMM::CustomGBForce &force);

} // namespace clusterpair

#endif
