/* An expression of globals alone, evaluated on the CPU just as it is written. */
#ifndef CLUSTERPAIR_FORMULA_LITERAL_H
#define CLUSTERPAIR_FORMULA_LITERAL_H

#include "formula/operations.h"

/* Returns the last node's value. The expression has been checked, and `values` has room for each node. */
double cp_evaluate_literally(const cp_expression *expression, const double *globals, double *values);

#endif
