#include "terms/far_fit.h"

#include "device/hash.h"
#include "device/shared.h"
#include "model/custom.h"

#include <string.h>

/* Relative. At the shortest start, rounding costs the formula itself several times as much. */
#define TOLERANCE 0x1p-20
/* Absolute, for a summand that is all but zero. The sums have a step of 2^-32. */
#define NEGLIGIBLE 0x1p-40
/* Starts are tried in nm from the first to the last. */
#define FIRST_START 0.4
#define START_RATIO 1.125
enum { START_COUNT = 14, CHECKS = 24 };

/* The summand times r^4, where (start / r)^2 is `share`. */
static double series_at(const FarFit *fit, int side, const double *parameters, double share) {
    const double r = fit->start / sqrt(share);
    double *values = fit->values;
    for (const int *k = fit->nodes; k < fit->nodes + fit->node_count; k++) {
        const cp_node *node = &fit->formula->nodes[*k];
        const int *a = node->arguments;
        values[*k] = node->operation == CP_OP_CONSTANT   ? node->value
                     : node->operation == CP_OP_DISTANCE ? pow(r, node->index)
                     : cp_operation_of(node->operation).arity == 0
                         ? parameters[node->index]
                         : cp_operate(node, values[a[0]], values[a[1]], values[a[2]], NULL);
    }
    return values[fit->summands[side]] * square(r * r);
}

static double chebyshev_point(int k, int count) {
    return (1 - cos(PI * (k + 0.5) / count)) / 2;
}

/* Interpolates by Newton's differences, and then checks both summands. */
static bool make_fit(const FarFit *fit, const double *parameters, double *c) {
    double points[FAR_FIT_TERMS];
    for (int k = 0; k < FAR_FIT_TERMS; k++) {
        c[k] = series_at(fit, 0, parameters, chebyshev_point(k, FAR_FIT_TERMS));
        points[k] = chebyshev_point(k, FAR_FIT_TERMS) / square(fit->start);
    }
    for (int order = 1; order < FAR_FIT_TERMS; order++)
        for (int k = FAR_FIT_TERMS - 1; k >= order; k--)
            c[k] = (c[k] - c[k - 1]) / (points[k] - points[k - order]);
    for (int order = FAR_FIT_TERMS - 2; order >= 0; order--)
        for (int k = order; k < FAR_FIT_TERMS - 1; k++)
            c[k] -= points[order] * c[k + 1];
    bool is_good = true;
    for (int check = 0; is_good && check < 2 * CHECKS; check++) {
        const double share = chebyshev_point(check / 2, CHECKS), x = share / square(fit->start);
        const double exact = series_at(fit, check % 2, parameters, share);
        is_good = fabs(c[0] + x * (c[1] + x * (c[2] + x * c[3])) - exact) <=
                      TOLERANCE * fabs(exact) + NEGLIGIBLE / (x * x) &&
                  fabs(exact) < sqrt(NO_FAR_FIT);
    }
    return is_good;
}

bool cp_far_fit_coefficients(FarFit *fit, const double *parameters, double coefficients[FAR_FIT_TERMS]) {
    uint64_t key = hash_reals(1, &fit->start, 1);
    for (const int *k = fit->nodes; k < fit->nodes + fit->node_count; k++) {
        const cp_node *node = &fit->formula->nodes[*k];
        if (node->operation == CP_OP_FIRST || node->operation == CP_OP_SECOND)
            key = hash_reals(key, &parameters[node->index], 1);
    }
    __typeof__(*fit->known) *known = &fit->known[key % KNOWN_FITS];
    if (known->key != key && !make_fit(fit, parameters, known->coefficients))
        known->coefficients[0] = NO_FAR_FIT;
    known->key = key;
    memcpy(coefficients, known->coefficients, sizeof known->coefficients);
    return coefficients[0] != NO_FAR_FIT;
}

/* Other functions of r might hide a bump between the checks. */
static bool is_plain(const Formula *f, int number) {
    const cp_operation operation = f->nodes[number].operation;
    return is_of_one_particle(f, number) || operation == CP_OP_DISTANCE || operation == CP_OP_ADD ||
           operation == CP_OP_MULTIPLY || operation == CP_OP_RECIPROCAL || operation == CP_OP_LOG;
}

static bool suits_all(FarFit *fit, const cp_custom_model *model) {
    bool suits = true;
    for (int i = 0; suits && i < model->particle_count; i++)
        suits = cp_far_fit_coefficients(fit, parameters_of(model, i), (double[FAR_FIT_TERMS]){0});
    return suits;
}

cp_status cp_far_fit_create(Pool *pool, Formula *f, const int summands[2], const cp_custom_model *model,
                            FarFit *fit, cp_error *error) {
    if (f->inputs[summands[0]] != (ON_SECOND | ON_DISTANCE) ||
        f->inputs[summands[1]] != (ON_FIRST | ON_DISTANCE))
        return CP_OK;
    *fit = (FarFit){.formula = f, .summands = {summands[0], summands[1]}};
    TRY(ALLOCATE_IN(pool, error, fit->nodes, f->count));
    TRY(ALLOCATE_IN(pool, error, fit->values, f->count));
    bool *is_needed = cp_formula_find_needed(f, summands, 2);
    bool may_suit = is_needed != NULL;
    for (int k = 0; may_suit && k < f->count; k++) {
        if (is_needed[k]) {
            fit->nodes[fit->node_count++] = k;
            may_suit = is_plain(f, k);
        }
    }
    free(is_needed);
    for (int k = 0; may_suit && k < START_COUNT; k++) {
        fit->start = FIRST_START * pow(START_RATIO, k);
        if (suits_all(fit, model))
            return CP_OK;
    }
    fit->start = 0;
    return CP_OK;
}
