#include "dynamics/program/computation.h"

#include "formula/formula_source.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(CP_MAX_GLOBALS <= MAX_LAUNCH_UNIFORMS, "any one computation must fit a launch");

static const Dialect DIALECT = {.type = "wide", .literal = "WIDE"};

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
    return node->operation == CP_OP_FIRST && c->operands[node->index] == CP_MASS;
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

static cp_status write_source(Computation *c, int root, cp_error *error) {
    bool *is_needed = NULL;
    TRY(ALLOCATE(error, is_needed, 2 * (size_t)c->formula.count));
    bool *is_uniform = is_needed + c->formula.count;
    const bool fits = list_uniforms(c, root, false, is_needed, is_uniform) ||
                      list_uniforms(c, root, true, is_needed, is_uniform);
    for (int k = 0, uniform = 0; k < c->formula.count; k++) {
        if (is_needed[k] && is_uniform[k]) {
            cp_write_declaration(&c->source, DIALECT, &c->formula, k);
            cp_text_add(&c->source, "uniforms[%d];\n", uniform++);
        } else if (is_needed[k]) {
            write_node(c, k);
        }
    }
    cp_text_add(&c->source, "    return n%d;\n", root);
    free(is_needed);
    REQUIRE(fits, "an expression for each degree of freedom may read up to %d globals", CP_MAX_GLOBALS);
    return cp_text_check(&c->source, error);
}

static void release(UNUSED void *user, void *object) {
    Computation *computation = object;
    cp_formula_free(&computation->formula);
    cp_text_free(&computation->source);
}

cp_status cp_computation_create(Pool *pool, const cp_instruction *given, Displacement displacement,
                                Computation *computation, cp_error *error) {
    *computation = (Computation){.target = given->action == CP_SUM ? TO_SUM : given->target,
                                 .operand_count = given->operand_count,
                                 .displacement.is_written = displacement.is_written};
    for (int i = 0; i < given->operand_count; i++)
        computation->operands[i] = given->operands[i];
    computation->displacement.is_read =
        displacement.is_read && cp_computation_reads(computation, CP_POSITION);
    TRY(cp_pool_hold(pool, release, NULL, computation, error));
    TRY(cp_formula_create(&given->sides[0], &computation->formula, error));
    return write_source(computation, computation->formula.numbers[given->sides[0].node_count - 1], error);
}

bool cp_computation_reads(const Computation *computation, int operand) {
    for (int i = 0; i < computation->operand_count; i++) {
        if (computation->operands[i] == operand)
            return true;
    }
    return false;
}

bool cp_computations_match(const Computation *a, const Computation *b) {
    return a->target == b->target && a->operand_count == b->operand_count &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0 &&
           a->displacement.is_read == b->displacement.is_read &&
           a->displacement.is_written == b->displacement.is_written &&
           strcmp(a->source.characters, b->source.characters) == 0;
}

void cp_computation_find_uniforms(const Computation *computation, const double *globals, double *values,
                                  double *uniforms) {
    cp_formula_evaluate_globals(&computation->formula, globals, NULL, values);
    for (int i = 0; i < computation->uniform_count; i++)
        uniforms[i] = values[computation->uniforms[i]];
}
