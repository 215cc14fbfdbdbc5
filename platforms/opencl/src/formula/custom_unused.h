/* Where a NaN among a custom force's inputs ends up. */
#ifndef CLUSTERPAIR_FORMULA_CUSTOM_UNUSED_H
#define CLUSTERPAIR_FORMULA_CUSTOM_UNUSED_H

#include "formula/formula.h"

/* Refuses a NaN among the globals that could give a finite energy, as in step(r - g). */
cp_status cp_check_hidden_globals(const Formula *formula, int energy, const double *globals, int count,
                                  cp_error *error);

#endif
