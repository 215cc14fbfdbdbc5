#include "formula/operations.h"

#include "model/check.h"

#include <math.h>
#include <stdlib.h>

static double add(double a, double b) {
    return a + b;
}

static double subtract(double a, double b) {
    return a - b;
}

static double multiply(double a, double b) {
    return a * b;
}

static double divide(double a, double b) {
    return a / b;
}

/* A soft core's exponents are globals, but mostly small integers. */
static double power(double base, double exponent) {
    if (!(exponent >= 0 && exponent <= 12) || exponent != (int)exponent)
        return pow(base, exponent);
    double result = 1;
    for (int k = 0; k < (int)exponent; k++)
        result *= base;
    return result;
}

static double negate(double a) {
    return -a;
}

static double reciprocal(double a) {
    return 1 / a;
}

static double step(double a) {
    return a >= 0;
}

static double delta(double a) {
    return a == 0;
}

Operation cp_operation_of(cp_operation operation) {
    switch (operation) {
    case CP_OP_CONSTANT:
    case CP_OP_GLOBAL:
    case CP_OP_FIRST:
    case CP_OP_SECOND:
    case CP_OP_DISTANCE:
    case CP_OP_EXCLUDED:
        return (Operation){0, NULL, NULL, NULL};
    case CP_OP_PLACE:
    case CP_OP_LOOK_UP:
        return (Operation){1, NULL, NULL, NULL};
    case CP_OP_SELECT:
        return (Operation){3, "A != 0 ? B : C", NULL, NULL};
    case CP_OP_ADD:
        return (Operation){2, "A + B", NULL, add};
    case CP_OP_SUBTRACT:
        return (Operation){2, "A - B", NULL, subtract};
    case CP_OP_MULTIPLY:
        return (Operation){2, "A * B", NULL, multiply};
    case CP_OP_DIVIDE:
        return (Operation){2, "A / B", NULL, divide};
    case CP_OP_POWER:
        return (Operation){2, "pow(A, B)", NULL, power};
    case CP_OP_MIN:
        return (Operation){2, "fmin(A, B)", NULL, fmin};
    case CP_OP_MAX:
        return (Operation){2, "fmax(A, B)", NULL, fmax};
    case CP_OP_ATAN2:
        return (Operation){2, "atan2(A, B)", NULL, atan2};
    case CP_OP_PLACE_SUM:
        return (Operation){2, "A + B", NULL, add};
    case CP_OP_NEGATE:
        return (Operation){1, "-A", negate, NULL};
    case CP_OP_RECIPROCAL:
        return (Operation){1, "1 / A", reciprocal, NULL};
    case CP_OP_ABS:
        return (Operation){1, "fabs(A)", fabs, NULL};
    case CP_OP_STEP:
        return (Operation){1, "A >= 0 ? 1 : 0", step, NULL};
    case CP_OP_DELTA:
        return (Operation){1, "A == 0 ? 1 : 0", delta, NULL};
    case CP_OP_SQRT:
        return (Operation){1, "sqrt(A)", sqrt, NULL};
    case CP_OP_EXP:
        return (Operation){1, "exp(A)", exp, NULL};
    case CP_OP_LOG:
        return (Operation){1, "log(A)", log, NULL};
    case CP_OP_SIN:
        return (Operation){1, "sin(A)", sin, NULL};
    case CP_OP_COS:
        return (Operation){1, "cos(A)", cos, NULL};
    case CP_OP_TAN:
        return (Operation){1, "tan(A)", tan, NULL};
    case CP_OP_ASIN:
        return (Operation){1, "asin(A)", asin, NULL};
    case CP_OP_ACOS:
        return (Operation){1, "acos(A)", acos, NULL};
    case CP_OP_ATAN:
        return (Operation){1, "atan(A)", atan, NULL};
    case CP_OP_SINH:
        return (Operation){1, "sinh(A)", sinh, NULL};
    case CP_OP_COSH:
        return (Operation){1, "cosh(A)", cosh, NULL};
    case CP_OP_TANH:
        return (Operation){1, "tanh(A)", tanh, NULL};
    case CP_OP_ERF:
        return (Operation){1, "erf(A)", erf, NULL};
    case CP_OP_ERFC:
        return (Operation){1, "erfc(A)", erfc, NULL};
    case CP_OP_FLOOR:
        return (Operation){1, "floor(A)", floor, NULL};
    case CP_OP_CEIL:
        return (Operation){1, "ceil(A)", ceil, NULL};
    }
    return (Operation){-1, NULL, NULL, NULL};
}

double cp_operate(const cp_node *node, double a, double b, double c, const double *table) {
    if (node->operation == CP_OP_SELECT)
        return a != 0 ? b : c;
    if (node->operation == CP_OP_PLACE)
        return round(a) >= 0 && round(a) < node->index ? round(a) * node->value : NOWHERE;
    if (node->operation == CP_OP_LOOK_UP)
        return a < NOWHERE ? table[node->index + (int)a] : 0;
    const Operation operation = cp_operation_of(node->operation);
    return operation.of_two != NULL   ? operation.of_two(a, b)
           : operation.of_one != NULL ? operation.of_one(a)
                                      : NAN;
}

/* Of a place: the largest that is somewhere, and how many it sums. */
typedef struct {
    double largest;
    int parts;
} Extent;

static cp_status check_node(const cp_expression *expression, int number, int parameter_count,
                            int global_count, Extent *extents, cp_error *error) {
    const cp_node *node = &expression->nodes[number];
    const cp_operation operation = node->operation;
    const int arity = cp_operation_of(operation).arity;
    const bool takes_places = operation == CP_OP_PLACE_SUM || operation == CP_OP_LOOK_UP;
    REQUIRE(arity >= 0, "node %d has an unknown operation, %d", number, (int)operation);
    Extent sum = {0, 0};
    for (int k = 0; k < arity; k++) {
        const int argument = node->arguments[k];
        REQUIRE(is_within(argument, 0, number - 1) &&
                    gives_place(expression->nodes[argument].operation) == takes_places,
                "node %d has an illegal argument, %d", number, argument);
        sum = (Extent){sum.largest + extents[argument].largest, sum.parts + extents[argument].parts};
    }
    bool is_legal = true;
    if (operation == CP_OP_GLOBAL)
        is_legal = is_within(node->index, 0, global_count - 1);
    else if (operation == CP_OP_FIRST || operation == CP_OP_SECOND)
        is_legal = is_within(node->index, 0, parameter_count - 1);
    else if (operation == CP_OP_DISTANCE)
        is_legal = is_within(node->index, -CP_MAX_DISTANCE_POWER, CP_MAX_DISTANCE_POWER);
    else if (operation == CP_OP_PLACE)
        is_legal = node->index > 0 && node->value >= 1 && node->value <= CP_MAX_TABLE_SIZE &&
                   node->value == floor(node->value);
    else if (operation == CP_OP_LOOK_UP)
        is_legal = node->index >= 0 && node->index + sum.largest < expression->table_size && sum.parts <= 4;
    REQUIRE(is_legal, "node %d has an illegal index, %d", number, node->index);
    extents[number] = operation == CP_OP_PLACE       ? (Extent){(node->index - 1) * node->value, 1}
                      : operation == CP_OP_PLACE_SUM ? (Extent){sum.largest, sum.parts < 5 ? sum.parts : 5}
                                                     : (Extent){0, 0};
    return CP_OK;
}

cp_status cp_expression_check(const cp_expression *expression, int parameter_count, int global_count,
                              cp_error *error) {
    REQUIRE(is_within(expression->node_count, 1, CP_MAX_NODES),
            "the expression has %d nodes, but the limits are 1 and %d", expression->node_count, CP_MAX_NODES);
    REQUIRE(is_within(expression->table_size, 0, CP_MAX_TABLE_SIZE),
            "the tabulated functions have %d coefficients, but the limit is %d", expression->table_size,
            CP_MAX_TABLE_SIZE);
    REQUIRE(expression->nodes != NULL && (expression->table != NULL || expression->table_size == 0),
            "an array of the expression is NULL, but its count is not zero");
    Extent *extents = NULL;
    TRY(ALLOCATE(error, extents, expression->node_count));
    cp_status status = CP_OK;
    for (int k = 0; status == CP_OK && k < expression->node_count; k++)
        status = check_node(expression, k, parameter_count, global_count, extents, error);
    free(extents);
    return status;
}

static cp_status check_root(const cp_expression *expression, int node, cp_error *error) {
    REQUIRE(is_number_node(expression, node), "node %d cannot be the energy or the variable of a derivative",
            node);
    return CP_OK;
}

cp_status cp_check_roots(const cp_expression *expression, int energy, const cp_derivative *derivatives,
                         int count, cp_error *error) {
    REQUIRE(is_within(count, 0, CP_MAX_DERIVATIVES), "there are %d derivatives, but the limit is %d", count,
            CP_MAX_DERIVATIVES);
    REQUIRE(derivatives != NULL || count == 0, "an array of the model is NULL, but its count is not zero");
    TRY(check_root(expression, energy, error));
    for (int k = 0; k < count; k++) {
        TRY(check_root(expression, derivatives[k].variable, error));
        REQUIRE(is_within(derivatives[k].output, 0, CP_MAX_DERIVATIVES - 1),
                "derivative %d has an illegal output, %d", k, derivatives[k].output);
    }
    return CP_OK;
}
