/* What a cutoff and a switch take from one pair's potential: the integral of that times r^2. */
#ifndef CLUSTERPAIR_TERMS_INTEGRAL_H
#define CLUSTERPAIR_TERMS_INTEGRAL_H

#include "clusterpair/custom.h"
#include "device/pool.h"
#include "formula/formula.h"

enum { RULE_POINTS = 8, MAX_POINTS = 2 * RULE_POINTS }; /* both halves of an interval at once */

typedef struct {
    const Formula *formula;
    const cp_custom_model *model;
    int root;
    int *steps, step_count;       /* the nodes that the root needs, in order */
    double (*values)[MAX_POINTS]; /* of each node */
    double places[RULE_POINTS], weights[RULE_POINTS];
} Integrand;

/* The formula and the model must outlive it. */
cp_status cp_integrand_create(Pool *pool, const Formula *formula, const cp_custom_model *model, int root,
                              Integrand *f, cp_error *error);

/* `global_values` is what cp_formula_evaluate_globals() gives. Refuses an integral that does not converge. */
cp_status cp_integrate(Integrand *integrand, const double *global_values, const double *first,
                       const double *second, double *integral, cp_error *error);

#endif
