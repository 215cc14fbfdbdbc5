/* The constants of a model's Lennard-Jones modifier, for the power r^-p. */
#ifndef CLUSTERPAIR_MODIFIER_H
#define CLUSTERPAIR_MODIFIER_H

#include "clusterpair/model.h"
#include "shared.h"

PowerModifier cp_power_modifier(const cp_model *model, int p);

/* The integral of (r^-p - its modified form) r^2 over all r. */
double cp_power_deficit(const cp_model *model, int p);

#endif
