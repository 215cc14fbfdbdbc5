// The one reader of OpenMM's bonded classes. What it gives holds on to the force.
#ifndef CLUSTERPAIR_TERMS_H
#define CLUSTERPAIR_TERMS_H

#include "TermFormula.h"

#include "openmm/CustomCVForce.h"

#include <optional>

namespace clusterpair {

struct Terms {
    cp_bonded_kind kind;
    const char *noun; // for several, in OpenMM's messages
    int count, pointCount, parameterCount;
    // The parameters come in the engine's order. A CustomCentroidBondForce's points are its groups.
    std::function<void(int index, std::vector<int> &points, std::vector<double> &parameters)> read;
    std::function<FormulaText()> readFormula = nullptr; // for CP_FORMULA_TERMS
    bool holdsFloats = true; // OpenMM's kernels have the parameters so in every precision
};

// Nothing for any other class.
std::optional<Terms> termsOf(const OpenMM::Force &force);
// Its expression as one term, whose coordinates are the variables.
Terms functionOf(const OpenMM::CustomCVForce &force);

} // namespace clusterpair

#endif
