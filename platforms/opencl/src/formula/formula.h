/* An expression in the form that the engine computes: each distinct node once, constants folded, and powers
 * of r as leaves, which come from the distance's square and inverse. */
#ifndef CLUSTERPAIR_FORMULA_FORMULA_H
#define CLUSTERPAIR_FORMULA_FORMULA_H

#include "formula/operations.h"

/* What a node's value depends on. The table counts as a global. Only a cp_builder marks the last. */
enum { ON_GLOBALS = 1, ON_FIRST = 2, ON_SECOND = 4, ON_DISTANCE = 8, ON_NAN_TABLE = 16 };

typedef struct {
    cp_node *nodes;
    unsigned char *inputs;
    int count, capacity;
    int *buckets; /* a hash table of twice the capacity: a node's number plus one */
    int *numbers; /* of the expression's nodes */
    bool lacks_memory;
} Formula;

static inline bool is_constant(const Formula *formula, int number) {
    return formula->nodes[number].operation == CP_OP_CONSTANT;
}

static inline bool is_value(const Formula *formula, int number, double value) {
    return is_constant(formula, number) && formula->nodes[number].value == value;
}

/* Whether the CPU can compute it for the kernel. */
static inline bool is_uniform(const Formula *formula, int number) {
    return formula->inputs[number] == ON_GLOBALS && !gives_place(formula->nodes[number].operation);
}

/* Takes a checked expression. Free the formula after a failure too. */
cp_status cp_formula_create(const cp_expression *expression, Formula *formula, cp_error *error);
void cp_formula_free(Formula *formula);

/* These return the number of a node with that value. The caller checks `lacks_memory` once, at the end. */
int cp_formula_intern(Formula *formula, cp_node node); /* as it is */
int cp_formula_add(Formula *formula, cp_node node);    /* simplified, by simplify.c */
int cp_formula_constant(Formula *formula, double value);
int cp_formula_apply(Formula *formula, cp_operation operation, int a, int b);
int cp_formula_distance(Formula *formula, int power);
int cp_formula_select(Formula *formula, int condition, int chosen, int otherwise);
int cp_formula_if_below(Formula *formula, int a, int limit, int chosen, int otherwise); /* or if a is NaN */

/* In derivative.c. `root` and `variable` are nodes of the formula's expression. The derivative by
 * LOG_OF_DISTANCE is r times that by r. */
enum { LOG_OF_DISTANCE = -1 };
int cp_formula_differentiate(Formula *formula, const cp_expression *expression, int root, int variable);
void cp_formula_differentiate_each(Formula *formula, const cp_expression *expression, const int *roots,
                                   int count, int variable, int *derivatives);

/* Marks the arguments of each needed node as needed too, unless that node is `given`, which may be NULL. */
void cp_formula_mark(const Formula *formula, bool *is_needed, const bool *is_given);

/* Sets the values of the nodes that depend on nothing but the globals. */
void cp_formula_evaluate_globals(const Formula *formula, const double *globals, const double *table,
                                 double *values);

/* Finds the nodes that are zero whenever this parameter of one particle (CP_OP_FIRST or CP_OP_SECOND) is. */
void cp_formula_find_zeros(const Formula *formula, cp_operation particle, int parameter, bool *is_zero);

#endif
