#include "formula/formula.h"

#include "device/hash.h"
#include "device/shared.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };

/* Values compare as the hash sees them: a NaN equals itself, and the two zeros differ. */
static bool is_same_node(const cp_node *a, const cp_node *b) {
    return a->operation == b->operation && a->index == b->index &&
           (a->value == b->value || (isnan(a->value) && isnan(b->value))) &&
           !signbit(a->value) == !signbit(b->value) &&
           memcmp(a->arguments, b->arguments, sizeof a->arguments) == 0;
}

bool cp_expressions_differ_only_in_values(const cp_expression *a, const cp_expression *b) {
    bool are_alike = a->node_count == b->node_count && a->table_size == b->table_size;
    for (int k = 0; are_alike && k < a->node_count; k++)
        are_alike = is_same_node(&a->nodes[k], &b->nodes[k]);
    return are_alike;
}

static int *bucket_of(const Formula *f, const cp_node *node) {
    uint64_t hash = hash_reals(0, &node->value, 1);
    const int words[] = {(int)node->operation, node->index, node->arguments[0], node->arguments[1],
                         node->arguments[2]};
    for (size_t k = 0; k < sizeof words / sizeof *words; k++)
        hash = hash_word(hash, (uint64_t)words[k]);
    for (;; hash++) {
        int *bucket = &f->buckets[hash % (2 * (uint64_t)f->capacity)];
        if (*bucket == 0 || is_same_node(&f->nodes[*bucket - 1], node))
            return bucket;
    }
}

static bool grow(Formula *f) {
    const size_t capacity = f->capacity > 0 ? 2 * (size_t)f->capacity : FIRST_CAPACITY;
    Formula grown = {.nodes = calloc(capacity, sizeof *f->nodes),
                     .inputs = calloc(capacity, sizeof *f->inputs),
                     .count = f->count,
                     .capacity = (int)capacity,
                     .buckets = calloc(2 * capacity, sizeof *f->buckets)};
    if (grown.nodes == NULL || grown.inputs == NULL || grown.buckets == NULL) {
        cp_formula_free(&grown);
        return false;
    }
    for (int k = 0; k < f->count; k++) {
        grown.nodes[k] = f->nodes[k];
        grown.inputs[k] = f->inputs[k];
        *bucket_of(&grown, &grown.nodes[k]) = k + 1;
    }
    grown.numbers = f->numbers;
    grown.is_quick = f->is_quick;
    grown.cannot_overflow = f->cannot_overflow;
    f->numbers = NULL;
    cp_formula_free(f);
    *f = grown;
    return true;
}

static unsigned own_inputs(cp_operation operation) {
    return operation == CP_OP_GLOBAL || operation == CP_OP_LOOK_UP ? ON_GLOBALS
           : operation == CP_OP_FIRST                              ? ON_FIRST
           : operation == CP_OP_SECOND                             ? ON_SECOND
           : is_of_pair(operation)                                 ? ON_DISTANCE
                                                                   : 0;
}

int cp_formula_intern(Formula *f, cp_node node) {
    if (f->lacks_memory || (f->count == f->capacity && !grow(f))) {
        f->lacks_memory = true;
        return 0;
    }
    const int arity = cp_operation_of(node.operation).arity;
    unsigned inputs = own_inputs(node.operation);
    for (int k = 0; k < 3; k++) {
        node.arguments[k] = k < arity ? node.arguments[k] : 0;
        inputs |= k < arity ? f->inputs[node.arguments[k]] : 0;
    }
    int *bucket = bucket_of(f, &node);
    if (*bucket == 0) {
        f->nodes[f->count] = node;
        f->inputs[f->count] = (unsigned char)inputs;
        *bucket = ++f->count;
    }
    return *bucket - 1;
}

bool cp_formula_has(const Formula *formula, cp_node node) {
    return *bucket_of(formula, &node) != 0;
}

int cp_formula_constant(Formula *formula, double value) {
    return cp_formula_intern(formula, (cp_node){.operation = CP_OP_CONSTANT, .value = value});
}

int cp_formula_apply(Formula *formula, cp_operation operation, int a, int b) {
    return cp_formula_add(formula, (cp_node){.operation = operation, .arguments = {a, b}});
}

int cp_formula_distance(Formula *formula, int power) {
    return power == 0 ? cp_formula_constant(formula, 1)
                      : cp_formula_intern(formula, (cp_node){.operation = CP_OP_DISTANCE, .index = power});
}

int cp_formula_select(Formula *formula, int condition, int chosen, int otherwise) {
    return cp_formula_add(formula,
                          (cp_node){.operation = CP_OP_SELECT, .arguments = {condition, chosen, otherwise}});
}

int cp_formula_if_below(Formula *formula, int a, int limit, int chosen, int otherwise) {
    const int excess = cp_formula_apply(formula, CP_OP_SUBTRACT, a, limit);
    return cp_formula_select(formula, cp_formula_apply(formula, CP_OP_STEP, excess, 0), otherwise, chosen);
}

/* Marks the nodes whose last bit may decide on which side of a jump a value falls. */
static void mark_deciders(const cp_expression *expression, int *decides) {
    for (int k = expression->node_count - 1; k >= 0; k--) {
        const cp_node *node = &expression->nodes[k];
        for (int argument = 0; argument < smaller(cp_operation_of(node->operation).arity, 3); argument++)
            decides[node->arguments[argument]] |= decides[k] || (argument == 0 && jumps(node->operation));
    }
}

/* 49 * (1 / 49) is under 1, so floor(index / length) needs a true division. No distance is that exact. */
static int add_decider(Formula *formula, cp_node node) {
    const unsigned inputs = node.operation == CP_OP_DIVIDE
                                ? formula->inputs[node.arguments[0]] | formula->inputs[node.arguments[1]]
                                : 0;
    return inputs != 0 && !(inputs & ON_DISTANCE) ? cp_formula_intern(formula, node)
                                                  : cp_formula_add(formula, node);
}

static cp_status fill(const cp_expression *expression, Formula *formula, cp_error *error) {
    TRY(ALLOCATE(error, formula->numbers, 2 * expression->node_count));
    int *numbers = formula->numbers, *decides = numbers + expression->node_count;
    mark_deciders(expression, decides);
    /* Node 0 also stands in for those that there was no memory for. */
    (void)cp_formula_constant(formula, 0);
    for (int k = 0; k < expression->node_count && !formula->lacks_memory; k++) {
        cp_node node = expression->nodes[k];
        for (int argument = 0; argument < smaller(cp_operation_of(node.operation).arity, 3); argument++)
            node.arguments[argument] = numbers[node.arguments[argument]];
        numbers[k] = decides[k] ? add_decider(formula, node) : cp_formula_add(formula, node);
    }
    return formula->lacks_memory ? OUT_OF_MEMORY(error) : CP_OK;
}

cp_status cp_formula_create(const cp_expression *expression, Formula *formula, cp_error *error) {
    *formula = (Formula){0};
    return fill(expression, formula, error);
}

cp_status cp_formula_create_quick(const cp_expression *expression, Formula *formula, cp_error *error) {
    *formula = (Formula){.is_quick = true};
    return fill(expression, formula, error);
}

void cp_formula_free(Formula *formula) {
    free(formula->nodes);
    free(formula->inputs);
    free(formula->buckets);
    free(formula->numbers);
    *formula = (Formula){0};
}

void cp_formula_mark(const Formula *formula, bool *is_needed, const bool *is_given) {
    for (int k = formula->count - 1; k >= 0; k--) {
        const cp_node *node = &formula->nodes[k];
        if (!is_needed[k] || (is_given != NULL && is_given[k]))
            continue;
        for (int argument = 0; argument < smaller(cp_operation_of(node->operation).arity, 3); argument++)
            is_needed[node->arguments[argument]] = true;
    }
}

bool *cp_formula_find_needed(Formula *formula, const int *roots, int count) {
    bool *is_needed = formula->lacks_memory ? NULL : calloc((size_t)formula->count, sizeof *is_needed);
    formula->lacks_memory = is_needed == NULL;
    for (int k = 0; is_needed != NULL && k < count; k++)
        is_needed[roots[k]] = true;
    if (is_needed != NULL)
        cp_formula_mark(formula, is_needed, NULL);
    return is_needed;
}

void cp_formula_evaluate_globals(const Formula *formula, const double *globals, const double *table,
                                 double *values) {
    for (int k = 0; k < formula->count; k++) {
        const cp_node *node = &formula->nodes[k];
        const int *a = node->arguments;
        if (formula->inputs[k] <= ON_GLOBALS)
            values[k] = node->operation == CP_OP_CONSTANT ? node->value
                        : node->operation == CP_OP_GLOBAL
                            ? globals[node->index]
                            : cp_operate(node, values[a[0]], values[a[1]], values[a[2]], table);
    }
}

static bool vanishes(const Formula *formula, const cp_node *node, const bool *is_zero) {
    const bool a = is_zero[node->arguments[0]], b = is_zero[node->arguments[1]],
               c = is_zero[node->arguments[2]];
    const cp_node *second = &formula->nodes[node->arguments[1]];
    const Operation operation = cp_operation_of(node->operation);
    if (node->operation == CP_OP_MULTIPLY)
        return a || b;
    if (node->operation == CP_OP_DIVIDE)
        return a;
    if (node->operation == CP_OP_SELECT)
        return c && (a || b);
    if (node->operation == CP_OP_POWER)
        return a && second->operation == CP_OP_CONSTANT && second->value > 0;
    if (operation.of_two != NULL)
        return a && b && operation.of_two(0, 0) == 0;
    if (operation.of_one != NULL)
        return a && operation.of_one(0) == 0;
    return node->operation == CP_OP_CONSTANT && node->value == 0;
}

void cp_formula_find_zeros(const Formula *formula, cp_operation particle, int parameter, bool *is_zero) {
    for (int k = 0; k < formula->count; k++) {
        const cp_node *node = &formula->nodes[k];
        is_zero[k] =
            (node->operation == particle && node->index == parameter) || vanishes(formula, node, is_zero);
    }
}
