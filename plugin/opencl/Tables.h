// Hands OpenMM's tabulated functions to the engine. A continuous one gets OpenMM's own fit.
#ifndef CLUSTERPAIR_TABLES_H
#define CLUSTERPAIR_TABLES_H

#include "clusterpair/expression.h"

#include "openmm/TabulatedFunction.h"

namespace clusterpair {

cp_table addTable(cp_builder *builder, const OpenMM::TabulatedFunction &function);

} // namespace clusterpair

#endif
