/* Gauss-Legendre quadrature, which halves an interval until that no longer changes it. In x = cutoff / r the
 * tail of Lennard-Jones is a polynomial, and that of a soft core close to one, so most pairs take 24 points.
 */
#include "terms/integral.h"

#include "device/shared.h"
#include "model/custom.h"

#include <stdlib.h>

/* For each interval, as a share of the whole integral of the magnitude. */
#define TOLERANCE 1e-8
/* Enough for a tail as slow as r^-3.3, and for one that oscillates. */
enum { MAX_DEPTH = 100, MAX_INTERVALS = 1 << 16 };

/* The roots of Legendre's polynomial by Newton's method, mapped to [0, 1]. */
static void find_rule(Integrand *f) {
    for (int k = 0; k < RULE_POINTS; k++) {
        double x = cos(PI * (k + 0.75) / (RULE_POINTS + 0.5)), slope = 1;
        for (int round = 0; round < 6; round++) {
            double value = x, previous = 1;
            for (int n = 2; n <= RULE_POINTS; n++) {
                const double next = ((2 * n - 1) * x * value - (n - 1) * previous) / n;
                previous = value;
                value = next;
            }
            slope = RULE_POINTS * (x * value - previous) / (square(x) - 1);
            x -= value / slope;
        }
        f->places[k] = (1 + x) / 2;
        f->weights[k] = 1 / ((1 - square(x)) * square(slope));
    }
}

cp_status cp_integrand_create(Pool *pool, const Formula *formula, const cp_custom_model *model, int root,
                              Integrand *f, cp_error *error) {
    *f = (Integrand){.formula = formula, .model = model, .root = root};
    find_rule(f);
    TRY(ALLOCATE_IN(pool, error, f->steps, formula->count));
    TRY(ALLOCATE_IN(pool, error, f->values, formula->count));
    bool *is_needed = NULL;
    TRY(ALLOCATE(error, is_needed, formula->count));
    is_needed[root] = true;
    cp_formula_mark(formula, is_needed, NULL);
    for (int k = 0; k < formula->count; k++) {
        if (is_needed[k])
            f->steps[f->step_count++] = k;
    }
    free(is_needed);
    return CP_OK;
}

static void set_pair(Integrand *f, const double *global_values, const double *first, const double *second) {
    for (int step = 0; step < f->step_count; step++) {
        const int k = f->steps[step];
        const cp_node *node = &f->formula->nodes[k];
        const int *a = node->arguments;
        if (f->formula->inputs[k] & ON_DISTANCE)
            continue;
        const double value = f->formula->inputs[k] <= ON_GLOBALS ? global_values[k]
                             : node->operation == CP_OP_FIRST    ? first[node->index]
                             : node->operation == CP_OP_SECOND
                                 ? second[node->index]
                                 : cp_operate(node, *f->values[a[0]], *f->values[a[1]], *f->values[a[2]],
                                              f->model->expression.table);
        for (int point = 0; point < MAX_POINTS; point++)
            f->values[k][point] = value;
    }
}

static void evaluate(Integrand *f, const double *r, int count) {
    double (*const power)(double, double) = cp_operation_of(CP_OP_POWER).of_two;
    for (int step = 0; step < f->step_count; step++) {
        const int k = f->steps[step];
        if (!(f->formula->inputs[k] & ON_DISTANCE))
            continue;
        const cp_node *node = &f->formula->nodes[k];
        const Operation operation = cp_operation_of(node->operation);
        const double *a = f->values[node->arguments[0]], *b = f->values[node->arguments[1]],
                     *c = f->values[node->arguments[2]];
        for (int p = 0; p < count; p++)
            f->values[k][p] = operation.of_two != NULL   ? operation.of_two(a[p], b[p])
                              : operation.of_one != NULL ? operation.of_one(a[p])
                              : node->operation == CP_OP_DISTANCE
                                  ? power(node->index < 0 ? 1 / r[p] : r[p], abs(node->index))
                                  : cp_operate(node, a[p], b[p], c[p], f->model->expression.table);
    }
}

/* An integral over x from 0 to 1, of the tail or of what the switch removes. */
typedef struct {
    Integrand *f;
    bool is_tail;
    double magnitude;
    int intervals;
} Quadrature;

/* The rule on `count` equal parts of an interval, which starts at `start`. Returns the magnitude's integral.
 */
static double apply_rule(const Quadrature *q, double start, double part_width, int count, double *sums) {
    const cp_custom_model *model = q->f->model;
    const double width = model->cutoff - model->switch_distance;
    double r[MAX_POINTS], weights[MAX_POINTS], magnitude = 0;
    for (int p = 0; p < count * RULE_POINTS; p++) {
        const int part = p / RULE_POINTS;
        const double x = start + (part + q->f->places[p % RULE_POINTS]) * part_width;
        r[p] = q->is_tail ? model->cutoff / x : model->switch_distance + x * width;
        weights[p] = part_width * q->f->weights[p % RULE_POINTS] * square(r[p]) *
                     (q->is_tail ? r[p] / x : width * cube(x) * (10 - x * (15 - 6 * x)));
    }
    evaluate(q->f, r, count * RULE_POINTS);
    for (int p = 0; p < count * RULE_POINTS; p++) {
        const double term = weights[p] * q->f->values[q->f->root][p];
        sums[p / RULE_POINTS] += term;
        magnitude += fabs(term);
    }
    return magnitude;
}

/* NaN if it does not converge. */
static double refine(Quadrature *q, double start, double width, double estimate, int depth) {
    double halves[2] = {0, 0};
    const double magnitude = apply_rule(q, start, width / 2, 2, halves), sum = halves[0] + halves[1];
    q->magnitude = fmax(q->magnitude, magnitude);
    if (!isfinite(sum) || depth == MAX_DEPTH || ++q->intervals > MAX_INTERVALS)
        return NAN;
    if (fabs(sum - estimate) <= TOLERANCE * q->magnitude)
        return sum;
    const double lower = refine(q, start, width / 2, halves[0], depth + 1);
    return isnan(lower) ? NAN : lower + refine(q, start + width / 2, width / 2, halves[1], depth + 1);
}

static double integrate(Integrand *f, bool is_tail) {
    Quadrature q = {.f = f, .is_tail = is_tail};
    double estimate = 0;
    q.magnitude = apply_rule(&q, 0, 1, 1, &estimate);
    return refine(&q, 0, 1, estimate, 0);
}

cp_status cp_integrate(Integrand *integrand, const double *global_values, const double *first,
                       const double *second, double *integral, cp_error *error) {
    set_pair(integrand, global_values, first, second);
    *integral =
        integrate(integrand, true) + (is_switched(integrand->model) ? integrate(integrand, false) : 0);
    REQUIRE(isfinite(*integral),
            "the long range correction did not converge: the energy must be finite beyond the "
            "cutoff, and fall faster than 1/r^3");
    return CP_OK;
}
