/* The algebra that makes a formula cheap. No rule may compute a value that is outside single precision's
 * range while the expression's own are inside it. So products keep their order: x * y may overflow where (x /
 * r^12) * y does not. A quick formula makes an exception for its inverses. */
#include "formula/formula.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_MULTIPLIED_POWER = 64, MAX_INVERTED_POWER = 6 };

static int as_written(Formula *f, cp_operation operation, int a, int b) {
    return cp_formula_intern(f, (cp_node){.operation = operation, .arguments = {a, b}});
}

static int commuting(Formula *f, cp_operation operation, int a, int b) {
    return as_written(f, operation, a < b ? a : b, a < b ? b : a);
}

static bool is_distance(const Formula *f, int number) {
    return f->nodes[number].operation == CP_OP_DISTANCE;
}

static bool fits_float(double value) {
    return fabs(value) >= FLT_MIN && fabs(value) <= FLT_MAX;
}

/* Whether the node is a product with a factor of this kind, which is then factors[0]. */
static bool has_factor(const Formula *f, int number, cp_operation kind, int factors[2]) {
    const cp_node *node = &f->nodes[number];
    if (node->operation != CP_OP_MULTIPLY)
        return false;
    const int side = f->nodes[node->arguments[1]].operation == kind;
    factors[0] = node->arguments[side];
    factors[1] = node->arguments[1 - side];
    return f->nodes[factors[0]].operation == kind;
}

static int scale(Formula *f, double factor, int a) {
    int factors[2];
    if (factor == 0 || is_constant(f, a))
        return cp_formula_constant(f, factor == 0 ? 0 : factor * f->nodes[a].value);
    if (has_factor(f, a, CP_OP_CONSTANT, factors) && fits_float(factor * f->nodes[factors[0]].value))
        return scale(f, factor * f->nodes[factors[0]].value, factors[1]);
    /* OpenMM's parser merges constants, whatever comes of it. */
    if (isfinite(factor) && !fits_float(factor)) {
        const double half = ldexp(1, ilogb(factor) / 2);
        a = commuting(f, CP_OP_MULTIPLY, cp_formula_constant(f, half), a);
        factor /= half;
    }
    return factor == 1 ? a : commuting(f, CP_OP_MULTIPLY, cp_formula_constant(f, factor), a);
}

static int multiply(Formula *f, int a, int b) {
    if (is_constant(f, a) || is_constant(f, b))
        return is_constant(f, a) ? scale(f, f->nodes[a].value, b) : scale(f, f->nodes[b].value, a);
    if (is_distance(f, a) && is_distance(f, b)) {
        const int power = f->nodes[a].index + f->nodes[b].index;
        if (abs(power) <= CP_MAX_DISTANCE_POWER)
            return cp_formula_distance(f, power);
    }
    return commuting(f, CP_OP_MULTIPLY, a, b);
}

/* A high power goes in two halves, at no more cost, since c / r^12 is in range longer than 1 / r^12. */
static int divide_by_distance(Formula *f, int a, int power) {
    const int half = abs(power) > MAX_INVERTED_POWER ? power / 2 : 0;
    return multiply(f, multiply(f, a, cp_formula_distance(f, -half)), cp_formula_distance(f, half - power));
}

/* a / (b r^power), where the CPU inverts b. The divisor's inverse need not be a float, so a and b are first
 * scaled alike if b is tiny. */
static int divide_by_uniform(Formula *f, int a, int b, int power) {
    const int size = cp_formula_apply(f, CP_OP_ABS, b, 0);
    const int factor = cp_formula_if_below(f, size, cp_formula_constant(f, 0x1p-60),
                                           cp_formula_constant(f, 0x1p32), cp_formula_constant(f, 1));
    const int inverse = cp_formula_apply(f, CP_OP_RECIPROCAL, multiply(f, b, factor), 0);
    return multiply(f, multiply(f, a, factor), multiply(f, inverse, cp_formula_distance(f, -power)));
}

/* Whether a pair gets the inverse without a further division. */
static bool has_free_inverse(const Formula *f, int b) {
    return is_of_one_particle(f, b) || is_distance(f, b) || f->nodes[b].operation == CP_OP_RECIPROCAL ||
           cp_formula_has(f, (cp_node){.operation = CP_OP_RECIPROCAL, .arguments = {b}});
}

static int quick_inverse(Formula *f, int b) {
    const cp_node node = f->nodes[b];
    const int x = node.arguments[0], y = node.arguments[1];
    if (node.operation == CP_OP_CONSTANT)
        return cp_formula_constant(f, 1 / node.value);
    if (node.operation == CP_OP_DISTANCE)
        return cp_formula_distance(f, -node.index);
    if (node.operation == CP_OP_RECIPROCAL)
        return x;
    if (node.operation != CP_OP_MULTIPLY || !(x == y || (has_free_inverse(f, x) && has_free_inverse(f, y))) ||
        is_of_one_particle(f, b))
        return as_written(f, CP_OP_RECIPROCAL, b, 0);
    const int first = quick_inverse(f, x);
    return multiply(f, first, x == y ? first : quick_inverse(f, y));
}

/* 1 / b may overflow where a / b does not, so only a divisor that spares the division is inverted. */
static int divide(Formula *f, int a, int b) {
    int factors[2];
    if (is_constant(f, b))
        return scale(f, 1 / f->nodes[b].value, a);
    if (is_value(f, a, 0))
        return a;
    if (is_distance(f, b))
        return divide_by_distance(f, a, f->nodes[b].index);
    if (f->is_quick)
        return multiply(f, a, quick_inverse(f, b));
    if (f->inputs[b] == ON_GLOBALS && f->inputs[a] > ON_GLOBALS)
        return divide_by_uniform(f, a, b, 0);
    if (has_factor(f, b, CP_OP_DISTANCE, factors) && f->inputs[factors[1]] <= ON_GLOBALS &&
        abs(f->nodes[factors[0]].index) <= MAX_INVERTED_POWER)
        return divide_by_uniform(f, a, factors[1], f->nodes[factors[0]].index);
    /* A square root is never near the ends of the range. */
    if (is_value(f, a, 1) || f->nodes[b].operation == CP_OP_SQRT)
        return multiply(f, a, as_written(f, CP_OP_RECIPROCAL, b, 0));
    return as_written(f, CP_OP_DIVIDE, a, b);
}

static int integer_power(Formula *f, int base, int exponent) {
    int result = cp_formula_constant(f, 1);
    base = exponent < 0 ? divide(f, result, base) : base;
    for (int left = abs(exponent); left > 0; left /= 2) {
        result = left % 2 ? multiply(f, result, base) : result;
        base = left > 1 ? multiply(f, base, base) : base;
    }
    return result;
}

static int power(Formula *f, int base, int exponent) {
    const double halves = is_constant(f, exponent) ? 2 * f->nodes[exponent].value : NAN;
    if (!(fabs(halves) <= 2 * MAX_MULTIPLIED_POWER) || halves != floor(halves))
        return as_written(f, CP_OP_POWER, base, exponent);
    const int count = (int)halves;
    return count % 2 == 0 ? integer_power(f, base, count / 2)
                          : integer_power(f, as_written(f, CP_OP_SQRT, base, 0), count);
}

int cp_formula_add(Formula *f, cp_node node) {
    const int arity = cp_operation_of(node.operation).arity;
    const int a = node.arguments[0], b = arity > 1 ? node.arguments[1] : 0,
              c = arity > 2 ? node.arguments[2] : 0;
    if (arity > 0 && node.operation != CP_OP_PLACE && is_constant(f, a) && is_constant(f, b) &&
        is_constant(f, c))
        return cp_formula_constant(
            f, cp_operate(&node, f->nodes[a].value, f->nodes[b].value, f->nodes[c].value, NULL));
    switch (node.operation) {
    case CP_OP_ADD:
        return is_value(f, a, 0) ? b : is_value(f, b, 0) ? a : commuting(f, CP_OP_ADD, a, b);
    case CP_OP_SUBTRACT:
        return cp_formula_apply(f, CP_OP_ADD, a, scale(f, -1, b));
    case CP_OP_NEGATE:
        return scale(f, -1, a);
    case CP_OP_MULTIPLY:
        return multiply(f, a, b);
    case CP_OP_DIVIDE:
        return divide(f, a, b);
    case CP_OP_RECIPROCAL:
        return divide(f, cp_formula_constant(f, 1), a);
    case CP_OP_POWER:
        return power(f, a, b);
    case CP_OP_SELECT:
        return b == c ? b : is_constant(f, a) ? (is_value(f, a, 0) ? c : b) : cp_formula_intern(f, node);
    default:
        return cp_formula_intern(f, node);
    }
}
