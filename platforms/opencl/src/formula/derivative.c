/* Derivatives that stay in range wherever the expression does.
 *
 * The textbook's rules do not: the quotient rule squares its denominator, and 1 - tanh^2 leaves a rounding
 * for the chain rule to multiply. Here a node's derivative is a sum of parts, each a moderate `rate` times a
 * `size` that is about as large as the node. That of exp(-k r) by ln r has the rate -k r, and the node for
 * its size. Later factors and divisors act on the size, as they do on the node, and the rate comes in last.
 */
#include "formula/formula.h"

#include "device/shared.h"

#include <stdlib.h>

enum { MAX_PARTS = 4 };

/* Beyond this argument, exp is zero or infinite in any precision. */
#define EXP_LIMIT 1000
/* Above any argument for which sinh is a float. */
#define SINH_RATE 128

typedef struct {
    int rate, size;
} Part;

typedef struct {
    int count;
    Part parts[MAX_PARTS];
} Slope;

#define NUMBER(value) cp_formula_constant(f, value)
#define OF(function, a) cp_formula_apply(f, CP_OP_##function, a, 0)
#define PLUS(a, b) cp_formula_apply(f, CP_OP_ADD, a, b)
#define MINUS(a, b) cp_formula_apply(f, CP_OP_SUBTRACT, a, b)
#define TIMES(a, b) cp_formula_apply(f, CP_OP_MULTIPLY, a, b)
#define OVER(a, b) cp_formula_apply(f, CP_OP_DIVIDE, a, b)
#define POWER(a, b) cp_formula_apply(f, CP_OP_POWER, a, b)

static int total(Formula *f, const Slope *slope) {
    int sum = NUMBER(0);
    for (int k = 0; k < slope->count; k++)
        sum = PLUS(sum, TIMES(slope->parts[k].rate, slope->parts[k].size));
    return sum;
}

/* Gives two parts the larger of their rates if both are constants. Returns whether they now have one rate. */
static bool share_rate(Formula *f, Part *a, Part *b) {
    if (a->rate == b->rate || !is_constant(f, a->rate) || !is_constant(f, b->rate))
        return a->rate == b->rate;
    if (fabs(f->nodes[a->rate].value) < fabs(f->nodes[b->rate].value))
        return share_rate(f, b, a);
    *b = (Part){a->rate, TIMES(OVER(b->rate, a->rate), b->size)};
    return true;
}

static void add_part(Formula *f, Slope *slope, Part part) {
    if (is_value(f, part.rate, 0) || is_value(f, part.size, 0))
        return;
    for (int k = 0; k < slope->count; k++) {
        Part *own = &slope->parts[k];
        if (own->size == part.size)
            part.rate = PLUS(own->rate, part.rate);
        else if (share_rate(f, own, &part))
            part.size = PLUS(own->size, part.size);
        else
            continue;
        *own = slope->parts[--slope->count];
        add_part(f, slope, part);
        return;
    }
    if (slope->count < MAX_PARTS) {
        slope->parts[slope->count++] = part;
        return;
    }
    const Slope last_two = {2, {slope->parts[--slope->count], part}};
    add_part(f, slope, (Part){NUMBER(1), total(f, &last_two)});
}

/* A function that has levelled off has no slope, even if its argument has overflowed. */
static int vanishing_product(Formula *f, int factor, int other) {
    const int product = TIMES(factor, other);
    return f->cannot_overflow ? product : cp_formula_select(f, factor, product, NUMBER(0));
}

/* The same for the rate of exp(argument). */
static int exponential_rate(Formula *f, int argument, int rate) {
    if (f->cannot_overflow)
        return rate;
    return cp_formula_if_below(f, OF(ABS, argument), NUMBER(EXP_LIMIT), rate, NUMBER(0));
}

/* The size of a part of `value`, which is base^exponent, from that of a part of the base. */
static int size_in_power(Formula *f, int size, int base, int exponent, int value) {
    if (size == base)
        return value;
    const double known = is_constant(f, exponent) ? f->nodes[exponent].value : NAN;
    const int lower = MINUS(exponent, NUMBER(1));
    if (known >= 1)
        return TIMES(size, POWER(base, lower));
    if (known == 0.5)
        return OVER(size, value);
    /* These two use the inverse that the value needs anyway. */
    if (known < 0 && known == floor(known))
        return vanishing_product(f, value, TIMES(size, OF(RECIPROCAL, base)));
    if (known < 0 && 2 * known == floor(2 * known))
        return vanishing_product(f, value, OVER(OVER(size, OF(SQRT, base)), OF(SQRT, base)));
    const int usual = vanishing_product(f, value, OVER(size, base));
    return cp_formula_select(f, base, usual, TIMES(size, POWER(NUMBER(0), lower)));
}

static Part part_of_power(Formula *f, Part part, int base, int exponent, int value) {
    return (Part){TIMES(part.rate, exponent), size_in_power(f, part.size, base, exponent, value)};
}

/* The size of a part of atan2(a, b), which does not depend on their scale. */
static int size_in_angle(Formula *f, int size, int own, int other) {
    const int scale = cp_formula_apply(f, CP_OP_MAX, OF(ABS, own), OF(ABS, other));
    const int x = OVER(own, scale), y = OVER(other, scale);
    return TIMES(OVER(size, scale), OVER(y, PLUS(TIMES(x, x), TIMES(y, y))));
}

/* A quick formula has an instruction for exp, and none for cosh. */
static int slope_of_tanh(Formula *f, int a) {
    if (!f->is_quick)
        return POWER(OF(COSH, a), NUMBER(-2));
    const int small = OF(EXP, TIMES(NUMBER(-2), OF(ABS, a)));
    return TIMES(TIMES(NUMBER(4), small), POWER(PLUS(NUMBER(1), small), NUMBER(-2)));
}

/* What a part of the first argument, a, adds to an operation whose result is `value`. */
static Part through_first(Formula *f, cp_operation operation, Part part, int a, int b, int value) {
    const int rate = part.rate, size = part.size, one = NUMBER(1);
    switch (operation) {
    case CP_OP_ADD:
    case CP_OP_SUBTRACT:
        return part;
    case CP_OP_NEGATE:
        return (Part){rate, OF(NEGATE, size)};
    case CP_OP_MULTIPLY:
        return (Part){rate, TIMES(size, b)};
    case CP_OP_DIVIDE:
        return (Part){rate, OVER(size, b)};
    case CP_OP_POWER:
        return part_of_power(f, part, a, b, value);
    case CP_OP_RECIPROCAL:
        return part_of_power(f, part, a, NUMBER(-1), value);
    case CP_OP_SQRT:
        return part_of_power(f, part, a, NUMBER(0.5), value);
    case CP_OP_EXP: {
        const bool is_linear = size == a && is_value(f, rate, 1);
        return (Part){is_linear ? a : exponential_rate(f, a, TIMES(rate, size)), value};
    }
    case CP_OP_COSH:
        return (Part){exponential_rate(f, a, TIMES(rate, size)), OF(SINH, a)};
    case CP_OP_SINH: {
        const int steepness = cp_formula_if_below(f, OF(ABS, a), one, one, NUMBER(SINH_RATE));
        return (Part){TIMES(rate, steepness), TIMES(size, OVER(OF(COSH, a), steepness))};
    }
    case CP_OP_LOG:
        return (Part){rate, size == a ? one : OVER(size, a)};
    case CP_OP_SIN:
        return (Part){rate, TIMES(size, OF(COS, a))};
    case CP_OP_COS:
        return (Part){OF(NEGATE, rate), TIMES(size, OF(SIN, a))};
    case CP_OP_TAN:
        return (Part){rate, TIMES(size, PLUS(one, TIMES(value, value)))};
    case CP_OP_ASIN:
    case CP_OP_ACOS:
        return (Part){operation == CP_OP_ASIN ? rate : OF(NEGATE, rate),
                      OVER(size, OF(SQRT, TIMES(MINUS(one, a), PLUS(one, a))))};
    case CP_OP_ATAN:
        return (Part){rate, vanishing_product(f, OF(RECIPROCAL, PLUS(one, TIMES(a, a))), size)};
    case CP_OP_ATAN2:
        return (Part){rate, size_in_angle(f, size, a, b)};
    case CP_OP_TANH:
        return (Part){rate, vanishing_product(f, slope_of_tanh(f, a), size)};
    case CP_OP_ERF:
    case CP_OP_ERFC:
        return (Part){TIMES(rate, NUMBER((operation == CP_OP_ERF ? 2 : -2) / SQRT_PI)),
                      vanishing_product(f, OF(EXP, OF(NEGATE, TIMES(a, a))), size)};
    case CP_OP_ABS:
        return (Part){rate, size == a ? value : cp_formula_if_below(f, a, NUMBER(0), OF(NEGATE, size), size)};
    case CP_OP_CONSTANT: /* no arguments */
    case CP_OP_GLOBAL:
    case CP_OP_FIRST:
    case CP_OP_SECOND:
    case CP_OP_DISTANCE:
    case CP_OP_EXCLUDED:
    case CP_OP_MIN: /* a choice of slopes */
    case CP_OP_MAX:
    case CP_OP_SELECT:
    case CP_OP_FLOOR: /* flat */
    case CP_OP_CEIL:
    case CP_OP_STEP:
    case CP_OP_DELTA:
    case CP_OP_PLACE:
    case CP_OP_PLACE_SUM:
    case CP_OP_LOOK_UP:
        break;
    }
    return (Part){one, NUMBER(0)};
}

static Part through_second(Formula *f, cp_operation operation, Part part, int a, int b, int value) {
    const int rate = part.rate, size = part.size;
    switch (operation) {
    case CP_OP_SUBTRACT:
        return (Part){OF(NEGATE, rate), size};
    case CP_OP_DIVIDE:
        return (Part){OF(NEGATE, rate), size == b ? value : vanishing_product(f, value, OVER(size, b))};
    case CP_OP_POWER:
        return (Part){exponential_rate(f, TIMES(b, OF(LOG, a)), TIMES(rate, TIMES(size, OF(LOG, a)))), value};
    case CP_OP_ATAN2:
        return (Part){OF(NEGATE, rate), size_in_angle(f, size, b, a)};
    default: /* the order of the arguments does not matter */
        return through_first(f, operation, part, b, a, value);
    }
}

int cp_formula_times_slope(Formula *f, cp_operation operation, int side, int factor, int a, int b,
                           int value) {
    const Part part =
        (side ? through_second : through_first)(f, operation, (Part){NUMBER(1), factor}, a, b, value);
    return TIMES(part.rate, part.size);
}

/* The slope that is not chosen may be NaN. */
static Slope choose(Formula *f, int condition, const Slope *chosen, const Slope *otherwise) {
    Slope slope = {0};
    const Part none = {NUMBER(0), NUMBER(0)};
    for (int k = 0; k < larger(chosen->count, otherwise->count); k++) {
        Part a = k < chosen->count ? chosen->parts[k] : none,
             b = k < otherwise->count ? otherwise->parts[k] : none;
        (void)share_rate(f, &a, &b);
        const int rate = cp_formula_select(f, condition, a.rate, b.rate);
        add_part(f, &slope, (Part){rate, cp_formula_select(f, condition, a.size, b.size)});
    }
    return slope;
}

static Slope slope_of(Formula *f, const cp_node *node, int value, const Slope *slopes) {
    const cp_operation operation = node->operation;
    const int arity = cp_operation_of(operation).arity, *arguments = node->arguments;
    Slope slope = {0};
    if (arity == 0)
        return slope;
    const int a = f->numbers[arguments[0]], b = arity > 1 ? f->numbers[arguments[1]] : 0;
    if (operation == CP_OP_SELECT)
        return choose(f, a, &slopes[arguments[1]], &slopes[arguments[2]]);
    if (operation == CP_OP_MIN || operation == CP_OP_MAX) {
        const int side = operation == CP_OP_MIN;
        return choose(f, OF(STEP, MINUS(a, b)), &slopes[arguments[side]], &slopes[arguments[1 - side]]);
    }
    for (int side = 0; side < arity; side++) {
        const Slope *own = &slopes[arguments[side]];
        for (int k = 0; k < own->count; k++)
            add_part(f, &slope,
                     (side ? through_second : through_first)(f, operation, own->parts[k], a, b, value));
    }
    return slope;
}

void cp_formula_differentiate_each(Formula *f, const cp_expression *expression, const int *roots, int count,
                                   int variable, int *derivatives) {
    Slope *slopes = calloc((size_t)expression->node_count, sizeof *slopes);
    if (slopes == NULL) {
        f->lacks_memory = true;
        return;
    }
    for (int k = 0; k < expression->node_count; k++) {
        const cp_node *node = &expression->nodes[k];
        if (k == variable)
            add_part(f, &slopes[k], (Part){NUMBER(1), NUMBER(1)});
        else if (variable == LOG_OF_DISTANCE && node->operation == CP_OP_DISTANCE)
            add_part(f, &slopes[k], (Part){NUMBER(node->index), f->numbers[k]});
        else if (variable == THE_DISTANCE && node->operation == CP_OP_DISTANCE)
            add_part(f, &slopes[k], (Part){NUMBER(node->index), cp_formula_distance(f, node->index - 1)});
        else
            slopes[k] = slope_of(f, node, f->numbers[k], slopes);
    }
    for (int k = 0; k < count; k++)
        derivatives[k] = total(f, &slopes[roots[k]]);
    free(slopes);
}

int cp_formula_differentiate(Formula *f, const cp_expression *expression, int root, int variable) {
    int derivative = 0;
    cp_formula_differentiate_each(f, expression, &root, 1, variable, &derivative);
    return derivative;
}
