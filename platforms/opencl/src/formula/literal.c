#include "formula/literal.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static double power_by_squaring(double base, int exponent) {
    double result = 1;
    base = exponent < 0 ? 1 / base : base;
    for (int left = abs(exponent); left > 0; left /= 2, base *= base)
        result *= left % 2 ? base : 1;
    return result;
}

/* Powers round, and min and max treat NaN, as in OpenMM's own evaluation: a Metropolis test turns on both. */
double cp_evaluate_literally(const cp_expression *expression, const double *globals, double *values) {
    const cp_node *nodes = expression->nodes;
    for (int k = 0; k < expression->node_count; k++) {
        const cp_node *node = &nodes[k];
        if (node->operation <= CP_OP_GLOBAL) {
            values[k] = node->operation == CP_OP_GLOBAL ? globals[node->index] : node->value;
            continue;
        }
        const int *at = node->arguments;
        const double a = values[at[0]], b = node->operation <= CP_OP_ATAN2 ? values[at[1]] : 0;
        if (node->operation == CP_OP_POWER)
            values[k] = nodes[at[1]].operation == CP_OP_CONSTANT && fabs(b) <= INT_MAX && b == (int)b
                            ? power_by_squaring(a, (int)b)
                            : pow(a, b);
        else if (node->operation == CP_OP_MIN || node->operation == CP_OP_MAX)
            values[k] = (node->operation == CP_OP_MIN ? b < a : a < b) ? b : a;
        else if (node->operation == CP_OP_SELECT)
            values[k] = values[at[a != 0 ? 1 : 2]];
        else
            values[k] = cp_operate(node, a, b, 0, NULL);
    }
    return values[expression->node_count - 1];
}
