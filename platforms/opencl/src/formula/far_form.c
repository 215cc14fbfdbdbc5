/* A step, an absolute value or a choice whose argument is a straight line in r is settled beyond some
 * distance. Most pairs are that far apart, and their formula is then much shorter: a Born radius has no
 * overlap and no neck. */
#include "formula/formula.h"

#include <math.h>
#include <stdlib.h>

/* A sum may use a node many times over, so the search for a line stops at this depth. */
enum { MAX_DEPTH = 10 };

/* slope r + parts[0] + parts[1], with one part for each particle. */
typedef struct {
    double slope;
    int parts[2];
} Line;

static int times(Formula *f, double factor, int node) {
    return cp_formula_apply(f, CP_OP_MULTIPLY, cp_formula_constant(f, factor), node);
}

/* Returns false if the node is no line. */
static bool add_to_line(Formula *f, double factor, int number, int depth, Line *line) {
    const cp_node node = f->nodes[number];
    const int a = node.arguments[0], b = node.arguments[1];
    if (is_of_one_particle(f, number)) {
        int *part = &line->parts[(f->inputs[number] & ON_SECOND) != 0];
        *part = cp_formula_apply(f, CP_OP_ADD, *part, times(f, factor, number));
        return true;
    }
    if (node.operation == CP_OP_DISTANCE) {
        line->slope += factor;
        return node.index == 1;
    }
    if (depth == MAX_DEPTH)
        return false;
    if (node.operation == CP_OP_ADD)
        return add_to_line(f, factor, a, depth + 1, line) && add_to_line(f, factor, b, depth + 1, line);
    if (node.operation != CP_OP_MULTIPLY || !(is_constant(f, a) || is_constant(f, b)))
        return false;
    const int side = is_constant(f, b);
    return add_to_line(f, factor * f->nodes[node.arguments[side]].value, node.arguments[!side], depth + 1,
                       line);
}

/* A range is a chain of maxima that ends in zero. */
static int widen(Formula *f, int range, int least) {
    int link = range;
    while (link != 0 && f->nodes[link].arguments[1] != least)
        link = f->nodes[link].arguments[0];
    if (link != 0 || least == 0)
        return range;
    return cp_formula_intern(f, (cp_node){.operation = CP_OP_MAX, .arguments = {range, least}});
}

/* The sign of a - b far away, or 0 if that is unknown. Widens the ranges past its zero. */
static int far_sign(Formula *f, int a, int b, int ranges[2]) {
    const int zero = cp_formula_constant(f, 0);
    Line line = {0, {zero, zero}};
    if (!add_to_line(f, 1, a, 0, &line) || !add_to_line(f, -1, b, 0, &line) || !isnormal(line.slope))
        return 0;
    for (int side = 0; side < 2; side++)
        ranges[side] = widen(f, ranges[side], times(f, -1 / line.slope, line.parts[side]));
    return line.slope > 0 ? 1 : -1;
}

static int far_node(Formula *f, int number, const int *replacements, int ranges[2]) {
    cp_node node = f->nodes[number];
    const cp_operation operation = node.operation;
    bool has_changed = false;
    for (int k = 0; k < cp_operation_of(operation).arity && k < 3; k++) {
        has_changed |= replacements[node.arguments[k]] != node.arguments[k];
        node.arguments[k] = replacements[node.arguments[k]];
    }
    const bool chooses = operation == CP_OP_MIN || operation == CP_OP_MAX;
    const int a = node.arguments[0], b = chooses ? node.arguments[1] : cp_formula_constant(f, 0);
    const int sign =
        chooses || operation == CP_OP_STEP || operation == CP_OP_ABS ? far_sign(f, a, b, ranges) : 0;
    if (sign == 0)
        return has_changed ? cp_formula_add(f, node) : number;
    if (chooses)
        return (sign > 0) == (operation == CP_OP_MAX) ? a : b;
    return operation == CP_OP_ABS ? times(f, sign, a) : cp_formula_constant(f, sign > 0);
}

void cp_formula_far_form(Formula *f, const int *roots, int count, int *far_roots, int ranges[2]) {
    const int node_count = f->count;
    bool *is_needed = cp_formula_find_needed(f, roots, count);
    int *replacements = calloc((size_t)node_count, sizeof *replacements);
    ranges[0] = ranges[1] = 0; /* the node of zero */
    if (is_needed != NULL && replacements != NULL) {
        for (int k = 0; k < node_count; k++)
            replacements[k] =
                is_needed[k] && (f->inputs[k] & ON_DISTANCE) ? far_node(f, k, replacements, ranges) : k;
        for (int k = 0; k < count; k++)
            far_roots[k] = replacements[roots[k]];
    }
    f->lacks_memory |= replacements == NULL;
    free(is_needed);
    free(replacements);
}
