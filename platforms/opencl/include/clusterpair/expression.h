/* A formula as plain data: the nodes of a parse tree, each after its arguments. It holds numbers and no
 * names. */
#ifndef CLUSTERPAIR_EXPRESSION_H
#define CLUSTERPAIR_EXPRESSION_H

#include "clusterpair/status.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CP_MAX_NODES = 1 << 20, CP_MAX_TABLE_SIZE = 1 << 28, CP_MAX_DISTANCE_POWER = 64 };

typedef enum {
    CP_OP_CONSTANT, /* `value` */
    CP_OP_GLOBAL,   /* global number `index` */
    CP_OP_FIRST,    /* parameter `index` of the first particle, or of the only one */
    CP_OP_SECOND,
    CP_OP_DISTANCE, /* r to the power `index` */
    CP_OP_EXCLUDED, /* 1 if the pair is among a many-body model's exclusions, else 0 */

    CP_OP_ADD,
    CP_OP_SUBTRACT,
    CP_OP_MULTIPLY,
    CP_OP_DIVIDE,
    CP_OP_POWER,
    CP_OP_MIN,
    CP_OP_MAX,
    CP_OP_ATAN2,

    CP_OP_NEGATE,
    CP_OP_RECIPROCAL,
    CP_OP_SQRT,
    CP_OP_EXP,
    CP_OP_LOG,
    CP_OP_SIN,
    CP_OP_COS,
    CP_OP_TAN,
    CP_OP_ASIN,
    CP_OP_ACOS,
    CP_OP_ATAN,
    CP_OP_SINH,
    CP_OP_COSH,
    CP_OP_TANH,
    CP_OP_ERF,
    CP_OP_ERFC,
    CP_OP_ABS,
    CP_OP_FLOOR,
    CP_OP_CEIL,
    CP_OP_STEP,   /* 1 from zero up, else 0 */
    CP_OP_DELTA,  /* 1 at zero, else 0 */
    CP_OP_SELECT, /* the second argument unless the first is zero, else the third */

    /* A place in the table. Only these two and a look-up take one as an argument. */
    CP_OP_PLACE, /* the nearest integer, times `value`; nowhere unless that integer is from 0 to `index` - 1
                  */
    CP_OP_PLACE_SUM, /* of two places */
    CP_OP_LOOK_UP    /* the table's value at `index` plus the place, or 0 if that is nowhere */
} cp_operation;

typedef struct {
    cp_operation operation;
    int arguments[3]; /* earlier nodes, as many as the operation takes */
    int index;
    double value;
} cp_node;

typedef struct {
    int node_count, table_size;
    const cp_node *nodes;
    const double *table;
} cp_expression;

bool cp_expressions_differ_only_in_values(const cp_expression *a, const cp_expression *b); /* of the table */

/* A tabulated function, which is zero outside its range unless it is periodic. A discrete one has a value for
 * each point. A continuous one has a cubic for each cell, in the fractions of the way across it: 4, 16 or 64
 * coefficients. The first axis varies fastest among points and cells. */
typedef struct {
    int axis_count; /* 1 to 3 */
    struct {
        int size;       /* points */
        int power_step; /* between a cell's coefficients of successive powers; 0 if discrete */
        double min, max;
    } axes[3];
    bool is_periodic;
    bool holds_nan; /* cp_builder_add_table sets these two */
    int start;
} cp_table;

/* A cp_expression in the making, which holds each distinct node once. */
typedef struct cp_builder cp_builder;

cp_status cp_builder_create(cp_builder **builder, cp_error *error);
void cp_builder_destroy(cp_builder *builder);

/* These two take and return numbers of the builder's nodes. No operation hides a NaN that comes from a table,
 * since only the kernel knows whether one is read. cp_builder_view reports a lack of memory. */
int cp_builder_add(cp_builder *builder, cp_node node);
int cp_builder_call(cp_builder *builder, const cp_table *table, const int *arguments);

/* The first is for use before a fit, which takes long for a table that is too large. */
cp_status cp_builder_check_room(const cp_builder *builder, const cp_table *table, cp_error *error);
cp_status cp_builder_add_table(cp_builder *builder, cp_table *table, const double *values, size_t count,
                               cp_error *error);

/* Valid until the next addition. */
cp_status cp_builder_view(const cp_builder *builder, cp_expression *expression, cp_error *error);

#ifdef __cplusplus
}
#endif

#endif
