#include "dynamics/program/computation.h"

#include "formula/formula_source.h"
#include "model/check.h"

#include <stdlib.h>

_Static_assert(CP_MAX_GLOBALS <= MAX_LAUNCH_UNIFORMS, "any one computation must fit a launch");

static const Dialect DIALECT = {.type = "wide", .literal = "WIDE"};

static cp_status check_variable(int variable, int count, cp_error *error) {
    REQUIRE(is_within(variable, 0, count - 1), "a computation names variable %d, but there are %d", variable,
            count);
    return CP_OK;
}

static cp_status check_expression(const cp_computation *given, cp_error *error) {
    const cp_expression *expression = given->expression;
    TRY(cp_expression_check(expression, given->operand_count, given->global_count, error));
    REQUIRE(is_within(given->root, 0, expression->node_count - 1), "the expression has no node %d",
            given->root);
    for (int k = 0; k < expression->node_count; k++) {
        const cp_operation operation = expression->nodes[k].operation;
        REQUIRE(operation != CP_OP_SECOND && operation != CP_OP_DISTANCE && !gives_place(operation),
                "node %d needs a pair or a table, which a computation does not have", k);
    }
    return CP_OK;
}

static cp_status check(const cp_computation *given, int variable_count, cp_error *error) {
    REQUIRE((unsigned)given->action <= CP_CONSTRAIN_VELOCITIES, "unknown action %d", (int)given->action);
    REQUIRE((given->expression == NULL) == (given->action >= CP_CONSTRAIN_POSITIONS),
            "a computation must have an expression, and a constraint must not");
    if (given->expression == NULL)
        return CP_OK;
    REQUIRE(is_within(given->operand_count, 0, CP_MAX_OPERANDS) &&
                is_within(given->global_count, 0, CP_MAX_GLOBALS),
            "a computation may have up to %d operands and %d globals, but one has %d and %d", CP_MAX_OPERANDS,
            CP_MAX_GLOBALS, given->operand_count, given->global_count);
    REQUIRE(given->operands != NULL || given->operand_count == 0, "the operands are NULL");
    for (int i = 0; i < given->operand_count; i++) {
        const cp_operand operand = given->operands[i];
        REQUIRE((unsigned)operand.kind <= CP_OPERAND_VARIABLE, "unknown kind of operand %d",
                (int)operand.kind);
        if (operand.kind == CP_OPERAND_VARIABLE)
            TRY(check_variable(operand.variable, variable_count, error));
    }
    if (given->action == CP_SET_VARIABLE)
        TRY(check_variable(given->variable, variable_count, error));
    return check_expression(given, error);
}

/* Marks what the device needs, and lists the uniforms among it: the largest parts that depend on the globals
 * alone, or else the bare globals. Returns false if they do not fit a launch. */
static bool list_uniforms(Computation *c, int root, bool are_bare, bool *is_needed, bool *is_uniform) {
    const Formula *formula = &c->formula;
    for (int k = 0; k < formula->count; k++) {
        is_needed[k] = k == root;
        is_uniform[k] =
            are_bare ? formula->nodes[k].operation == CP_OP_GLOBAL : formula->inputs[k] == ON_GLOBALS;
    }
    cp_formula_mark(formula, is_needed, is_uniform);
    c->uniform_count = 0;
    for (int k = 0; k < formula->count; k++) {
        if (!is_needed[k] || !is_uniform[k])
            continue;
        if (c->uniform_count == MAX_LAUNCH_UNIFORMS)
            return false;
        c->uniforms[c->uniform_count++] = k;
    }
    return true;
}

static bool is_mass(const Computation *c, const cp_node *node) {
    return node->operation == CP_OP_FIRST && c->operands[node->index].kind == CP_OPERAND_MASS;
}

/* Nearly every formula divides by the mass, which so costs no division. */
static void write_node(Computation *c, int k) {
    const cp_node *node = &c->formula.nodes[k];
    const bool is_quotient = node->operation == CP_OP_DIVIDE;
    const cp_node *divisor = &c->formula.nodes[node->arguments[is_quotient]];
    const bool is_over_mass = (is_quotient || node->operation == CP_OP_RECIPROCAL) && is_mass(c, divisor);
    if (!is_over_mass && node->operation != CP_OP_FIRST) {
        cp_write_node(&c->source, DIALECT, &c->formula, k);
        return;
    }
    cp_write_declaration(&c->source, DIALECT, &c->formula, k);
    if (is_quotient)
        cp_text_add(&c->source, "n%d * ", node->arguments[0]);
    cp_text_add(&c->source, "%scomponent(operands[%d], axis);\n", is_mass(c, node) ? "1 / " : "",
                (is_over_mass ? divisor : node)->index);
}

static cp_status write_source(Computation *c, int number, int root, cp_error *error) {
    bool *is_needed = NULL;
    TRY(ALLOCATE(error, is_needed, 2 * (size_t)c->formula.count));
    bool *is_uniform = is_needed + c->formula.count;
    if (!list_uniforms(c, root, false, is_needed, is_uniform))
        (void)list_uniforms(c, root, true, is_needed, is_uniform);
    cp_text_add(&c->source,
                "INLINE wide formula%d(const wide3 *operands, const wide *uniforms, int axis) {\n", number);
    for (int k = 0, uniform = 0; k < c->formula.count; k++) {
        if (is_needed[k] && is_uniform[k]) {
            cp_write_declaration(&c->source, DIALECT, &c->formula, k);
            cp_text_add(&c->source, "uniforms[%d];\n", uniform++);
        } else if (is_needed[k]) {
            write_node(c, k);
        }
    }
    cp_text_add(&c->source, "    return n%d;\n}\n", root);
    free(is_needed);
    return cp_text_check(&c->source, error);
}

cp_status cp_computation_create(const cp_computation *given, int number, int variable_count,
                                Computation *computation, cp_error *error) {
    *computation = (Computation){.action = given->action, .variable = given->variable};
    TRY(check(given, variable_count, error));
    if (given->expression == NULL)
        return CP_OK;
    computation->global_count = given->global_count;
    computation->operand_count = given->operand_count;
    for (int i = 0; i < given->operand_count; i++)
        computation->operands[i] = given->operands[i];
    TRY(cp_formula_create(given->expression, &computation->formula, error));
    TRY(ALLOCATE(error, computation->values, computation->formula.count));
    return write_source(computation, number, computation->formula.numbers[given->root], error);
}

void cp_computation_free(Computation *computation) {
    cp_formula_free(&computation->formula);
    cp_text_free(&computation->source);
    free(computation->values);
}

bool cp_computation_reads(const Computation *computation, cp_operand_kind kind) {
    for (int i = 0; i < computation->operand_count; i++) {
        if (computation->operands[i].kind == kind)
            return true;
    }
    return false;
}

void cp_computation_find_uniforms(Computation *computation, const double *globals, double *uniforms) {
    cp_formula_evaluate_globals(&computation->formula, globals, NULL, computation->values);
    for (int i = 0; i < computation->uniform_count; i++)
        uniforms[i] = computation->values[computation->uniforms[i]];
}
