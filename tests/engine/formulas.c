/* Random expressions whose values reach both ends of single precision's range. Their simplified forms and
 * derivatives, computed as a kernel does, must be as accurate as the expression's own roundings allow. */
#include "check.h"
#include "random.h"

#include "formula/formula.h"

#include <float.h>
#include <stdlib.h>

enum { MAX_NODES = 64, MAX_INPUTS = MAX_NODES, EXPRESSIONS = 50000, STEPS = 7 };
enum { BY_DISTANCE, BY_GLOBAL, VARIABLES };

/* A slope may exceed its function many times over. */
#define LARGEST_WITH_SLOPE 1e35

/* Its range is wide enough for the textbook's rules. */
typedef long double exact;
_Static_assert(LDBL_MAX_EXP >= 1024, "the square of a float's square must be finite");

/* A slope is by the logarithm of its variable. An error is what roundings to floats may add up to. */
typedef struct {
    exact value, error, slope[VARIABLES], slope_error[VARIABLES];
    exact largest[VARIABLES]; /* value or term of a slope, here or in any argument */
} truth;

typedef struct {
    rng random;
    int count;
    cp_node nodes[MAX_NODES];
    truth truths[MAX_NODES];
    double inputs[MAX_INPUTS], r; /* by node, whether a global or a particle's parameter */
} trial;

enum { DISTANCE_NODE, GLOBAL_NODE };

typedef struct {
    exact value, by[3];
} tangent;

static tangent tangent_of(cp_operation operation, const exact x[3]) {
    const exact a = x[0], b = x[1], erf_slope = 2 / sqrtl(acosl(-1)) * expl(-a * a);
    switch (operation) {
        // clang-format off
    case CP_OP_ADD: return (tangent){a + b, {1, 1}};
    case CP_OP_SUBTRACT: return (tangent){a - b, {1, -1}};
    case CP_OP_MULTIPLY: return (tangent){a * b, {b, a}};
    case CP_OP_DIVIDE: return (tangent){a / b, {1 / b, -a / (b * b)}};
    case CP_OP_POWER: return (tangent){powl(a, b), {b * powl(a, b - 1), logl(a) * powl(a, b)}};
    case CP_OP_MIN: return (tangent){fminl(a, b), {a < b, a >= b}};
    case CP_OP_MAX: return (tangent){fmaxl(a, b), {a >= b, a < b}};
    case CP_OP_ATAN2: return (tangent){atan2l(a, b), {b / (a * a + b * b), -a / (a * a + b * b)}};
    case CP_OP_NEGATE: return (tangent){-a, {-1}};
    case CP_OP_RECIPROCAL: return (tangent){1 / a, {-1 / (a * a)}};
    case CP_OP_SQRT: return (tangent){sqrtl(a), {0.5 / sqrtl(a)}};
    case CP_OP_EXP: return (tangent){expl(a), {expl(a)}};
    case CP_OP_LOG: return (tangent){logl(a), {1 / a}};
    case CP_OP_SIN: return (tangent){sinl(a), {cosl(a)}};
    case CP_OP_COS: return (tangent){cosl(a), {-sinl(a)}};
    case CP_OP_TAN: return (tangent){tanl(a), {powl(cosl(a), -2)}};
    case CP_OP_ASIN: return (tangent){asinl(a), {1 / sqrtl(1 - a * a)}};
    case CP_OP_ACOS: return (tangent){acosl(a), {-1 / sqrtl(1 - a * a)}};
    case CP_OP_ATAN: return (tangent){atanl(a), {1 / (1 + a * a)}};
    case CP_OP_SINH: return (tangent){sinhl(a), {coshl(a)}};
    case CP_OP_COSH: return (tangent){coshl(a), {sinhl(a)}};
    case CP_OP_TANH: return (tangent){tanhl(a), {powl(coshl(a), -2)}};
    case CP_OP_ERF: return (tangent){erfl(a), {erf_slope}};
    case CP_OP_ERFC: return (tangent){erfcl(a), {-erf_slope}};
    case CP_OP_ABS: return (tangent){fabsl(a), {a < 0 ? -1 : 1}};
    case CP_OP_FLOOR: return (tangent){floorl(a), {0}};
    case CP_OP_CEIL: return (tangent){ceill(a), {0}};
    case CP_OP_STEP: return (tangent){a >= 0, {0}};
    case CP_OP_DELTA: return (tangent){a == 0, {0}};
    case CP_OP_SELECT: return (tangent){a != 0 ? b : x[2], {0, a != 0, a == 0}};
    default: test_fail(__FILE__, __LINE__, "operation %d has no tangent", (int)operation);
        // clang-format on
    }
}

static exact rounding_of(exact value) {
    return value == 0 ? 0 : FLT_EPSILON * fmaxl(fabsl(value), FLT_MIN);
}

/* Also adds the spread of the value and of the tangent over each argument's error. */
static truth truth_of(const trial *t, const cp_node *node) {
    const int arity = cp_operation_of(node->operation).arity;
    exact x[3] = {0};
    for (int k = 0; k < arity; k++)
        x[k] = t->truths[node->arguments[k]].value;
    const tangent at = tangent_of(node->operation, x);
    /* A slope that is a thousandth of the value's rounding is nothing. */
    const exact floor = rounding_of(at.value) / 1000 + 128 * rounding_of(FLT_MIN);
    truth own = {at.value, rounding_of(at.value), {0, 0}, {floor, floor}, {fabsl(at.value), fabsl(at.value)}};
    for (int k = 0; k < arity; k++) {
        const truth *argument = &t->truths[node->arguments[k]];
        for (int sign = -1; sign <= 1; sign += 2) {
            exact moved[3] = {x[0], x[1], x[2]};
            moved[k] += 4 * sign * argument->error;
            const tangent near = tangent_of(node->operation, moved);
            own.error += fabsl(near.value - at.value) / 8;
            for (int v = 0; v < VARIABLES; v++) {
                for (int other = 0; other < arity; other++) {
                    const exact slope = t->truths[node->arguments[other]].slope[v];
                    own.slope_error[v] += slope != 0 ? fabsl((near.by[other] - at.by[other]) * slope) / 8 : 0;
                }
            }
        }
        for (int v = 0; v < VARIABLES && argument->slope_error[v] != 0; v++) {
            own.slope[v] += at.by[k] * argument->slope[v];
            own.largest[v] =
                fmaxl(fmaxl(own.largest[v], argument->largest[v]), fabsl(at.by[k] * argument->slope[v]));
            own.slope_error[v] +=
                fabsl(at.by[k]) * argument->slope_error[v] + rounding_of(at.by[k] * argument->slope[v]);
        }
    }
    for (int v = 0; v < VARIABLES && own.value != 0; v++)
        own.slope_error[v] += 32 * FLT_TRUE_MIN * fabsl(own.slope[v] / own.value);
    return own;
}

static int add_leaf(trial *t, cp_operation kind, double value) {
    const int k = t->count++;
    t->inputs[k] = (float)value;
    t->nodes[k] = (cp_node){.operation = kind, .index = kind == CP_OP_CONSTANT ? 0 : k};
    t->nodes[k].value = kind == CP_OP_CONSTANT ? t->inputs[k] : 0;
    t->truths[k] = (truth){.value = t->inputs[k]};
    return k;
}

static int add_any_leaf(trial *t, exact value) {
    static const cp_operation KINDS[] = {CP_OP_CONSTANT, CP_OP_GLOBAL, CP_OP_FIRST, CP_OP_SECOND};
    const double size = (double)fminl(fmaxl(fabsl(value), 1e-42), 3e38);
    return add_leaf(t, KINDS[random_below(&t->random, COUNT_OF(KINDS))], value < 0 ? -size : size);
}

/* Returns `a` in place of a node that single precision cannot compute as it is written. */
static int add_operation(trial *t, cp_operation operation, int a, int b, int c) {
    const cp_node node = {.operation = operation, .arguments = {a, b, c}};
    const truth own = truth_of(t, &node);
    const bool is_periodic = operation >= CP_OP_SIN && operation <= CP_OP_TAN;
    if (!(fabsl(own.value) < 3e38 && own.error <= 1e-3 * fabsl(own.value)) ||
        !isfinite(own.slope_error[BY_DISTANCE] + own.slope_error[BY_GLOBAL]) ||
        (is_periodic && t->truths[a].error > 1e-3) ||
        (operation == CP_OP_POWER && fabsl(t->truths[b].value) > 1e6))
        return a;
    t->nodes[t->count] = node;
    t->truths[t->count] = own;
    return t->count++;
}

static exact random_size(trial *t) {
    static const double DECADES[][2] = {{-1, 1},     {-38, 38},  {-41, -34}, {34, 38.4},
                                        {1.8, 1.95}, {-23, -17}, {17, 23}};
    const double *decades = DECADES[random_below(&t->random, COUNT_OF(DECADES))];
    return (random_below(&t->random, 4) ? 1 : -1) *
           powl(10, random_between(&t->random, decades[0], decades[1]));
}

/* An earlier node, or half the time one that an input has brought to a random size. */
static int pick(trial *t, int node) {
    if (random_below(&t->random, 2) || t->truths[node].value == 0)
        return node;
    const exact factor = random_size(t) / t->truths[node].value;
    return random_below(&t->random, 2) ? add_operation(t, CP_OP_MULTIPLY, node, add_any_leaf(t, factor), 0)
                                       : add_operation(t, CP_OP_DIVIDE, node, add_any_leaf(t, 1 / factor), 0);
}

static int add_step(trial *t, int last) {
    static const double EXPONENTS[] = {2,   3,   6,   12,   50,   100,  -1,   -2, -6,
                                       -12, 0.5, 1.5, -0.5, -2.5, 0.37, -1.3, 2.7};
    const int kind = random_below(&t->random, 3), other = random_below(&t->random, t->count);
    const int a = pick(t, last);
    if (kind == 0 && random_below(&t->random, 2))
        return add_operation(t, CP_OP_POWER, a,
                             add_any_leaf(t, EXPONENTS[random_below(&t->random, COUNT_OF(EXPONENTS))]), 0);
    const int choices = (kind == 1 ? CP_OP_DIVIDE : CP_OP_SELECT) - CP_OP_ADD + 1;
    const cp_operation operation = CP_OP_ADD + random_below(&t->random, choices);
    const int b = pick(t, other);
    return cp_operation_of(operation).arity > 1 && random_below(&t->random, 2)
               ? add_operation(t, operation, b, a, last)
               : add_operation(t, operation, a, b, last);
}

/* Returns the root. */
static int make_trial(trial *t, uint64_t seed) {
    *t = (trial){.random = {seed}};
    t->r = (float)pow(10, random_between(&t->random, -3, 2));
    add_leaf(t, CP_OP_DISTANCE, t->r);
    t->nodes[DISTANCE_NODE].index = 1;
    t->truths[DISTANCE_NODE] =
        (truth){t->r, rounding_of(t->r), {t->r, 0}, {rounding_of(t->r), FLT_TRUE_MIN}, {0, 0}};
    add_leaf(t, CP_OP_GLOBAL, random_between(&t->random, 0.5, 2));
    const exact global = t->inputs[GLOBAL_NODE];
    t->truths[GLOBAL_NODE] = (truth){global, 0, {0, global}, {FLT_TRUE_MIN, rounding_of(global)}, {0, 0}};
    int root = DISTANCE_NODE;
    for (int steps = 1 + random_below(&t->random, STEPS); steps > 0; steps--)
        root = add_step(t, root);
    return root;
}

/* What depends on the globals alone is computed in double precision, and rounded when it is read. */
static void compute_in_floats(const Formula *f, const trial *t, double *values) {
    cp_formula_evaluate_globals(f, t->inputs, NULL, values);
    for (int k = 0; k < f->count; k++) {
        const cp_node *node = &f->nodes[k];
        const int *a = node->arguments;
        if (node->operation == CP_OP_DISTANCE)
            values[k] = pow(t->r, node->index);
        else if (node->operation == CP_OP_FIRST || node->operation == CP_OP_SECOND)
            values[k] = t->inputs[node->index];
        else if (f->inputs[k] > ON_GLOBALS)
            values[k] = cp_operate(node, values[a[0]], values[a[1]], values[a[2]], NULL);
        values[k] = (float)values[k];
    }
}

TEST(Formulas, StayInRangeWhereverTheExpressionDoes) {
    int extremes[CP_OP_SELECT + 1] = {0};
    trial *t = test_alloc(1, sizeof *t);
    for (int seed = 0; seed < EXPRESSIONS; seed++) {
        const int root = make_trial(t, (uint64_t)seed);
        const cp_expression expression = {.node_count = t->count, .nodes = t->nodes};
        Formula f;
        CHECK_EQUAL(cp_formula_create(&expression, &f, &(cp_error){0}), CP_OK);
        const int slopes[] = {cp_formula_differentiate(&f, &expression, root, LOG_OF_DISTANCE),
                              cp_formula_differentiate(&f, &expression, root, GLOBAL_NODE)};
        double *values = calloc((size_t)f.count, sizeof *values);
        CHECK(values != NULL && !f.lacks_memory);
        compute_in_floats(&f, t, values);
        const double value = values[f.numbers[root]],
                     found[] = {values[slopes[0]], values[slopes[1]] * t->inputs[GLOBAL_NODE]};
        free(values);
        cp_formula_free(&f);

        const truth *right = &t->truths[root];
        test_note("seed %d", seed);
        CHECK_NEAR(value, (double)right->value, 8 * (double)right->error);
        for (int v = 0; v < VARIABLES; v++) {
            if (right->largest[v] < LARGEST_WITH_SLOPE)
                CHECK_NEAR(found[v], (double)right->slope[v], 8 * (double)right->slope_error[v]);
        }
        const exact size = fabsl(t->truths[t->nodes[root].arguments[0]].value);
        extremes[t->nodes[root].operation] += size < 1e-30 || size > 1e30;
    }
    for (cp_operation operation = CP_OP_ADD; operation <= CP_OP_SELECT; operation++)
        CHECK_THAT(extremes[operation] >= 10, "operation %d seldom met the ends of the range",
                   (int)operation);
}
