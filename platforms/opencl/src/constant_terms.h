/* The energies that do not depend on the positions, which the host adds. */
#ifndef CLUSTERPAIR_CONSTANT_TERMS_H
#define CLUSTERPAIR_CONSTANT_TERMS_H

#include "flavour.h"
#include "parameters.h"

/* Adds to the result's terms and virial, and returns the sum of what it added to the terms. */
double cp_add_constant_terms(const Parameters *parameters, const Flavour *flavour, const cp_request *request,
                             const Box *box, cp_result *result);

#endif
