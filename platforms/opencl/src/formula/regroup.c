/* The chain rule leaves long products, with constants and atoms' values all along them. Here those are
 * gathered, so that an atom multiplies its own once, and factors that two terms share are taken out of their
 * sum. A product that several nodes use stays whole. */
#include "formula/formula.h"

#include <math.h>
#include <stdlib.h>

/* Constants are gathered only within this factor of 1, so that no product leaves the range of a float. */
#define MAX_GATHERED 0x1p40
enum { MAX_GATHERED_POWER = 6 };

enum { OF_FIRST, OF_SECOND, OF_PAIR, FACTOR_COUNT };

/* constant r^power factors[0] factors[1] factors[2] */
typedef struct {
    double constant;
    int power;
    int factors[FACTOR_COUNT];
} Product;

typedef struct {
    Formula *f;
    int one;
    Product *products; /* of the old nodes */
    int *uses;
} Grouper;

static int times(Formula *f, int a, int b) {
    return cp_formula_apply(f, CP_OP_MULTIPLY, a, b);
}

static Product whole(const Grouper *g, double constant, int node) {
    const Formula *f = g->f;
    Product product = {constant, 0, {g->one, g->one, g->one}};
    product.factors[!is_of_one_particle(f, node)  ? OF_PAIR
                    : f->inputs[node] & ON_SECOND ? OF_SECOND
                                                  : OF_FIRST] = node;
    return product;
}

static bool has_atom_factor(const Grouper *g, Product p) {
    return p.factors[OF_FIRST] != g->one || p.factors[OF_SECOND] != g->one;
}

static int multiply_out(const Grouper *g, Product p) {
    Formula *f = g->f;
    const int constant = cp_formula_constant(f, p.constant), bearer = p.factors[OF_FIRST] == g->one;
    const int of_pair = times(f, cp_formula_distance(f, p.power), p.factors[OF_PAIR]);
    /* On its own, a constant comes last, where an addition can take it up. */
    p.factors[bearer] = times(f, constant, p.factors[bearer]);
    return times(f, times(f, p.factors[OF_FIRST], p.factors[OF_SECOND]), of_pair);
}

static int without_constant(const Grouper *g, Product p) {
    p.constant = 1;
    return multiply_out(g, p);
}

static bool is_moderate(double constant) {
    return fabs(constant) <= MAX_GATHERED && fabs(constant) >= 1 / MAX_GATHERED;
}

static Product operand(const Grouper *g, int node) {
    const Product own = g->products[node];
    const int count = (own.power != 0) + (own.factors[0] != g->one) + (own.factors[1] != g->one) +
                      (own.factors[2] != g->one);
    return g->uses[node] > 1 && count > 1 ? whole(g, own.constant, without_constant(g, own)) : own;
}

static Product multiply(const Grouper *g, Product a, Product b) {
    if (!is_moderate(a.constant * b.constant) || abs(a.power + b.power) > MAX_GATHERED_POWER)
        return whole(g, 1, times(g->f, multiply_out(g, a), multiply_out(g, b)));
    for (int k = 0; k < FACTOR_COUNT; k++)
        a.factors[k] = times(g->f, a.factors[k], b.factors[k]);
    return (Product){a.constant * b.constant, a.power + b.power, {a.factors[0], a.factors[1], a.factors[2]}};
}

/* Whether its constant costs a pair nothing. */
static bool absorbs_constant(const Grouper *g, Product p) {
    return has_atom_factor(g, p) || (p.power == 0 && p.factors[OF_PAIR] == g->one);
}

static Product add(const Grouper *g, Product a, Product b) {
    Product common = whole(g, 1, g->one);
    for (int k = 0; k < FACTOR_COUNT; k++) {
        if (a.factors[k] == b.factors[k]) {
            common.factors[k] = a.factors[k];
            a.factors[k] = b.factors[k] = g->one;
        }
    }
    if (a.power == b.power) {
        common.power = a.power;
        a.power = b.power = 0;
    }
    const double constant = fabs(absorbs_constant(g, a) ? b.constant : a.constant);
    if (is_moderate(a.constant / constant) && is_moderate(b.constant / constant))
        common.constant = constant;
    a.constant /= common.constant;
    b.constant /= common.constant;
    const int sum = cp_formula_apply(g->f, CP_OP_ADD, multiply_out(g, a), multiply_out(g, b));
    return multiply(g, common, whole(g, 1, sum));
}

static Product regroup(const Grouper *g, int number) {
    Formula *f = g->f;
    cp_node node = f->nodes[number];
    const int a = node.arguments[0], b = node.arguments[1], c = node.arguments[2];
    if (node.operation == CP_OP_CONSTANT && is_moderate(node.value))
        return whole(g, node.value, g->one);
    if (node.operation == CP_OP_DISTANCE)
        return (Product){1, node.index, {g->one, g->one, g->one}};
    if (is_of_one_particle(f, number)) {
        const bool is_scaled = node.operation == CP_OP_MULTIPLY && (is_constant(f, a) || is_constant(f, b));
        return is_scaled ? multiply(g, g->products[a], g->products[b]) : whole(g, 1, number);
    }
    if (node.operation == CP_OP_MULTIPLY || node.operation == CP_OP_ADD)
        return (node.operation == CP_OP_ADD ? add : multiply)(g, operand(g, a), operand(g, b));
    double constant = 1;
    int power = 0;
    for (int k = 0; k < cp_operation_of(node.operation).arity && k < 3; k++) {
        Product own = operand(g, node.arguments[k]);
        const bool is_condition = k == 0 && node.operation == CP_OP_SELECT;
        const bool is_linear = node.operation == CP_OP_SELECT && k > 0 && is_value(f, k == 1 ? c : b, 0);
        if (is_linear || node.operation == CP_OP_RECIPROCAL)
            constant = is_linear ? own.constant : 1 / own.constant;
        power += is_linear ? own.power : 0;
        own.power = is_linear ? 0 : own.power;
        if (is_condition || is_linear || node.operation == CP_OP_RECIPROCAL)
            own.constant = 1;
        /* Arithmetic on indices must stay exact. */
        if (!(k == 0 && jumps(node.operation) && !(f->inputs[a] & ON_DISTANCE)))
            node.arguments[k] = multiply_out(g, own);
    }
    Product result = whole(g, constant, node.operation == CP_OP_DIVIDE ? number : cp_formula_add(f, node));
    result.power = power;
    return result;
}

void cp_formula_regroup(Formula *f, int *roots, int count) {
    const int node_count = f->count;
    bool *is_needed = cp_formula_find_needed(f, roots, count);
    const Grouper g = {f, cp_formula_constant(f, 1), calloc((size_t)node_count, sizeof *g.products),
                       calloc((size_t)node_count, sizeof *g.uses)};
    f->lacks_memory |= g.products == NULL || g.uses == NULL;
    if (is_needed != NULL && g.products != NULL && g.uses != NULL) {
        for (int k = 0; k < count; k++)
            g.uses[roots[k]]++;
        for (int k = 0; k < node_count; k++)
            for (int side = 0;
                 is_needed[k] && side < cp_operation_of(f->nodes[k].operation).arity && side < 3; side++)
                g.uses[f->nodes[k].arguments[side]]++;
        for (int k = 0; k < node_count; k++)
            if (is_needed[k])
                g.products[k] = regroup(&g, k);
        for (int k = 0; k < count; k++)
            roots[k] = multiply_out(&g, operand(&g, roots[k]));
    }
    free(is_needed);
    free(g.products);
    free(g.uses);
}
