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
    /* A quick one multiplies by inverses, which its nodes share, and takes the GPU's own instructions for
     * them and for roots, exponentials and logarithms. Numbers under 1e-38 then count as zero. */
    bool is_quick;
    bool cannot_overflow; /* while this is set, derivatives are made without their guards against that */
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

/* Whether it depends on no more than the globals and one of the two particles. */
static inline bool is_of_one_particle(const Formula *formula, int number) {
    const unsigned inputs = formula->inputs[number];
    return !(inputs & ON_DISTANCE) && !((inputs & ON_FIRST) && (inputs & ON_SECOND));
}

/* Takes a checked expression. Free the formula after a failure too. */
cp_status cp_formula_create(const cp_expression *expression, Formula *formula, cp_error *error);
cp_status cp_formula_create_quick(const cp_expression *expression, Formula *formula, cp_error *error);
void cp_formula_free(Formula *formula);

bool cp_formula_has(const Formula *formula, cp_node node);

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
enum { LOG_OF_DISTANCE = -1, THE_DISTANCE = -2, NO_VARIABLE = -3 };
int cp_formula_differentiate(Formula *formula, const cp_expression *expression, int root, int variable);
void cp_formula_differentiate_each(Formula *formula, const cp_expression *expression, const int *roots,
                                   int count, int variable, int *derivatives);

/* `factor` times the slope of an operation by its first or second argument, which are a and b. */
int cp_formula_times_slope(Formula *formula, cp_operation operation, int side, int factor, int a, int b,
                           int value);

/* In adjoint.c. The derivatives of one root by many variables, which share their work. For a quick formula.
 */
void cp_formula_gradient(Formula *formula, const cp_expression *expression, int root, const int *variables,
                         int count, int *derivatives);

/* In regroup.c. Replaces the roots of a quick formula by ones that cost a pair fewer multiplications. */
void cp_formula_regroup(Formula *formula, int *roots, int count);

/* In far_form.c. Gives the roots as they are for a pair whose distance exceeds ranges[0] + ranges[1], which
 * are nodes of the first particle and of the second. */
void cp_formula_far_form(Formula *formula, const int *roots, int count, int *far_roots, int ranges[2]);

/* Marks the arguments of each needed node as needed too, unless that node is `given`, which may be NULL. */
void cp_formula_mark(const Formula *formula, bool *is_needed, const bool *is_given);

/* The nodes that the roots need, for the caller to free; or NULL, with `lacks_memory` set. */
bool *cp_formula_find_needed(Formula *formula, const int *roots, int count);

/* Sets the values of the nodes that depend on nothing but the globals. */
void cp_formula_evaluate_globals(const Formula *formula, const double *globals, const double *table,
                                 double *values);

/* Finds the nodes that are zero whenever this parameter of one particle (CP_OP_FIRST or CP_OP_SECOND) is. */
void cp_formula_find_zeros(const Formula *formula, cp_operation particle, int parameter, bool *is_zero);

#endif
