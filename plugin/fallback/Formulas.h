// The extensions' formulas as OpenMM expressions. docs/theory.md derives them.
#ifndef CLUSTERPAIR_FORMULAS_H
#define CLUSTERPAIR_FORMULAS_H

#include "clusterpair/model.h"

#include <string>

namespace clusterpair::formulas {

// With every digit.
std::string number(double value);

// A definition is "; name=value", and serves whatever stands before it.
std::string define(const std::string &name, double value);

// A pair's energy inside the Lennard-Jones cutoff.
std::string lennardJones(cp_modifier modifier, double switchStart, bool withC4);
// They need sigma1, sigma2, epsilon1 and epsilon2, or type1, type2 and the tables.
std::string lennardJonesDefinitions(const cp_model &model, bool withC4);

// What cancels the LJPME mesh for one pair. If shifted, it is zero at the Lennard-Jones cutoff.
std::string meshCancellation(bool shifted);
// They need sigma1, sigma2, epsilon1 and epsilon2.
std::string meshDefinitions(const cp_model &model);

// Defines qq, the product of charge1 and charge2 in kJ nm/mol.
std::string chargeProductDefinition();

} // namespace clusterpair::formulas

#endif
