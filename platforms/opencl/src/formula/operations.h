/* What each operation of an expression means, on the CPU and as OpenCL C. */
#ifndef CLUSTERPAIR_FORMULA_OPERATIONS_H
#define CLUSTERPAIR_FORMULA_OPERATIONS_H

#include "clusterpair/custom.h"
#include "device/error.h"

#include <stdbool.h>

/* A place outside every table. Four of them still add up within 32 bits. */
#define NOWHERE (1 << 29)

typedef struct {
    int arity;                /* -1 if there is no such operation */
    const char *source;       /* with a, b and c in upper case for the arguments; NULL if it has no formula */
    double (*of_one)(double); /* one of these two, or neither for the rest */
    double (*of_two)(double, double);
} Operation;

Operation cp_operation_of(cp_operation operation);

static inline bool gives_place(cp_operation operation) {
    return operation == CP_OP_PLACE || operation == CP_OP_PLACE_SUM;
}

static inline bool is_of_pair(cp_operation operation) {
    return operation == CP_OP_DISTANCE || operation == CP_OP_EXCLUDED;
}

static inline bool is_number_node(const cp_expression *expression, int node) {
    return node >= 0 && node < expression->node_count && !gives_place(expression->nodes[node].operation);
}

/* Whether an argument that is NaN may give a number. Of a select, that is so for the condition. */
static inline bool hides_nan(cp_operation operation) {
    return operation == CP_OP_MIN || operation == CP_OP_MAX || operation == CP_OP_STEP ||
           operation == CP_OP_DELTA || operation == CP_OP_PLACE || operation == CP_OP_SELECT;
}

/* Whether the last bit of its first argument may change it by much. */
static inline bool jumps(cp_operation operation) {
    return operation == CP_OP_FLOOR || operation == CP_OP_CEIL || operation == CP_OP_STEP ||
           operation == CP_OP_DELTA || operation == CP_OP_SELECT;
}

/* Whether it, or its slope, may overflow at a moderate argument. */
static inline bool grows_fast(cp_operation operation) {
    return operation == CP_OP_EXP || operation == CP_OP_POWER || operation == CP_OP_SINH ||
           operation == CP_OP_COSH;
}

/* The value of a node that is no leaf, from its arguments' values. */
double cp_operate(const cp_node *node, double a, double b, double c, const double *table);

/* Also makes sure that no look-up can leave the table. */
cp_status cp_expression_check(const cp_expression *expression, int parameter_count, int global_count,
                              cp_error *error);
/* The energy's node and the derivatives of a checked expression. */
cp_status cp_check_roots(const cp_expression *expression, int energy, const cp_derivative *derivatives,
                         int count, cp_error *error);

#endif
