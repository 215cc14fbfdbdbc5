/* A custom force whose formulas a test writes node by node. The macros add to the formula named `f`. */
#ifndef TESTS_NODES_H
#define TESTS_NODES_H

#include "check.h"
#include "rig.h"

enum { MOST_NODES = 128 };

typedef struct {
    cp_custom_model model;
    cp_node nodes[MOST_NODES];
    cp_derivative derivative;
} formula;

static inline int add_node(formula *f, cp_node node) {
    CHECK(f->model.expression.node_count < MOST_NODES);
    f->nodes[f->model.expression.node_count] = node;
    return f->model.expression.node_count++;
}

#define NODE(name, ...) add_node(f, (cp_node){.operation = CP_OP_##name, __VA_ARGS__})
#define OF(name, ...) NODE(name, .arguments = {__VA_ARGS__})

#endif
