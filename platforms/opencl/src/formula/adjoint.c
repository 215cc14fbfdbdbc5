/* The chain rule from the root backwards, through the nodes that mix a pair's inputs. It ends at those of one
 * particle or of r alone, whose derivatives derivative.c takes, and which an atom mostly computes only once.
 *
 * A branch that is not chosen may have a slope that is NaN, as may an overflow under a function that has
 * levelled off. Zero times that is NaN, so each factor carries the condition under which it counts. */
#include "formula/formula.h"

#include <stdlib.h>

#define NUMBER(value) cp_formula_constant(f, value)
#define APPLY(operation, a, b) cp_formula_apply(f, CP_OP_##operation, a, b)

/* A zeroed one is zero. */
typedef struct {
    int value, condition;
} Factor;

typedef struct {
    Factor factor; /* the root's slope by the node */
    bool may_overflow;
} Visit;

static int resolve(Formula *f, Factor factor) {
    return cp_formula_select(f, factor.condition, factor.value, 0);
}

static Factor only_if(Formula *f, Factor factor, int condition) {
    return (Factor){factor.value, cp_formula_select(f, factor.condition, condition, 0)};
}

static void add_factor(Formula *f, Factor *sum, Factor more) {
    if (is_value(f, more.value, 0))
        return;
    if (is_value(f, sum->value, 0))
        *sum = more;
    else if (sum->condition == more.condition)
        sum->value = APPLY(ADD, sum->value, more.value);
    else
        *sum = (Factor){APPLY(ADD, resolve(f, *sum), resolve(f, more)),
                        is_value(f, more.condition, 1)
                            ? more.condition
                            : cp_formula_select(f, sum->condition, NUMBER(1), more.condition)};
}

static bool levels_off(cp_operation operation, int side) {
    return operation == CP_OP_DIVIDE
               ? side == 1
               : operation == CP_OP_RECIPROCAL || operation == CP_OP_POWER || operation == CP_OP_EXP ||
                     operation == CP_OP_TANH || operation == CP_OP_ATAN || operation == CP_OP_ERF ||
                     operation == CP_OP_ERFC;
}

static void hand_down(Formula *f, const cp_node *node, int value, Factor factor, Visit *visits) {
    const cp_operation operation = node->operation;
    const int arity = cp_operation_of(operation).arity, *arguments = node->arguments;
    const int a = f->numbers[arguments[0]], b = arity > 1 ? f->numbers[arguments[1]] : 0;
    if (operation == CP_OP_SELECT || operation == CP_OP_MIN || operation == CP_OP_MAX) {
        const int condition = operation == CP_OP_SELECT ? a : APPLY(STEP, APPLY(SUBTRACT, a, b), 0);
        const int chosen = operation != CP_OP_MAX, other = operation == CP_OP_SELECT ? 2 : !chosen;
        add_factor(f, &visits[arguments[chosen]].factor, only_if(f, factor, condition));
        add_factor(f, &visits[arguments[other]].factor, only_if(f, factor, APPLY(DELTA, condition, 0)));
        return;
    }
    for (int side = 0; side < arity && side < 2; side++) {
        Visit *argument = &visits[arguments[side]];
        const Factor own = {cp_formula_times_slope(f, operation, side, factor.value, a, b, value),
                            factor.condition};
        const bool needs_guard = argument->may_overflow && levels_off(operation, side);
        add_factor(f, &argument->factor, needs_guard ? only_if(f, own, own.value) : own);
    }
}

static bool mixes_inputs(const Formula *f, int number) {
    return !is_of_one_particle(f, number) && (f->inputs[number] & (ON_FIRST | ON_SECOND));
}

/* Returns the count of the ends. */
static int find_ends(Formula *f, const cp_expression *expression, int root, Visit *visits, int *ends) {
    for (int k = 0; k <= root; k++) {
        const cp_node *node = &expression->nodes[k];
        visits[k].may_overflow = grows_fast(f->nodes[f->numbers[k]].operation);
        for (int side = 0; side < cp_operation_of(node->operation).arity && side < 3; side++)
            visits[k].may_overflow |= visits[node->arguments[side]].may_overflow;
        /* An atom's own value is taken to be finite. */
        visits[k].may_overflow &= !is_of_one_particle(f, f->numbers[k]);
    }
    int count = 0;
    visits[root].factor = (Factor){NUMBER(1), NUMBER(1)};
    f->cannot_overflow = true;
    for (int k = root; k >= 0; k--) {
        if (is_value(f, visits[k].factor.value, 0))
            continue;
        if (mixes_inputs(f, f->numbers[k]))
            hand_down(f, &expression->nodes[k], f->numbers[k], visits[k].factor, visits);
        else
            ends[count++] = k;
    }
    f->cannot_overflow = false;
    return count;
}

void cp_formula_gradient(Formula *f, const cp_expression *expression, int root, const int *variables,
                         int count, int *derivatives) {
    Visit *visits = calloc((size_t)root + 1, sizeof *visits);
    int *ends = calloc(2 * ((size_t)root + 1), sizeof *ends);
    if (visits != NULL && ends != NULL && root >= 0) {
        const int end_count = find_ends(f, expression, root, visits, ends);
        int *slopes = ends + end_count;
        for (int k = 0; k < count; k++) {
            Factor sum = {0};
            cp_formula_differentiate_each(f, expression, ends, end_count, variables[k], slopes);
            for (int end = 0; end < end_count; end++) {
                const Factor own = visits[ends[end]].factor;
                add_factor(f, &sum, (Factor){APPLY(MULTIPLY, own.value, slopes[end]), own.condition});
            }
            derivatives[k] = resolve(f, sum);
        }
    }
    f->lacks_memory |= visits == NULL || ends == NULL;
    free(visits);
    free(ends);
}
