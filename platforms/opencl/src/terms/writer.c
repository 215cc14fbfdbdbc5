#include "terms/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name, *type;
    unsigned input;
} Side;

static const Side SIDES[] = {{"first", "First", ON_FIRST}, {"second", "Second", ON_SECOND}};

static bool is_of_side(const Formula *formula, int node, Side side) {
    return (formula->inputs[node] & ~(unsigned)ON_GLOBALS) == side.input;
}

/* Marks what the roots need, short of the uniforms and, for the pair's own function, of the atoms' values. */
static void mark_roots(const Writer *w, Roots roots, bool stops_at_atoms, bool *is_needed) {
    memset(is_needed, 0, (size_t)w->count * sizeof *is_needed);
    for (int k = 0; k < w->count; k++)
        w->is_given[k] =
            is_uniform(w->formula, k) ||
            (stops_at_atoms && (is_of_side(w->formula, k, SIDES[0]) || is_of_side(w->formula, k, SIDES[1])));
    for (int k = 0; k < roots.count; k++)
        is_needed[roots.nodes[k]] = true;
    cp_formula_mark(w->formula, is_needed, w->is_given);
}

static void write_input(const Writer *w, int index) {
    const int input = index - w->custom->model.parameter_count;
    if (input >= INPUT_FIT)
        index = 4 * column_count(&w->custom->model) + input - INPUT_FIT;
    if (input < 0 || input >= INPUT_FIT)
        cp_text_add(w->source, "atom_value(physics, TERM_COLUMN + %d, slot).s%d;\n", index / 4, index % 4);
    else if (input == CP_INPUT_SUM || input == INPUT_SLOPE)
        cp_text_add(w->source, "read_atom_sum(physics, TERM_SUMS + %d, slot);\n", input == INPUT_SLOPE);
    else
        cp_text_add(w->source, "host_position(physics, slot).s%d;\n", input - CP_INPUT_X);
}

static void write_statement(const Writer *w, int k, bool has_atoms) {
    const Custom *custom = w->custom;
    const cp_node *node = &w->formula->nodes[k];
    const bool is_first = is_of_side(w->formula, k, SIDES[0]),
               is_second = is_of_side(w->formula, k, SIDES[1]);
    const bool is_parameter = node->operation == CP_OP_FIRST || node->operation == CP_OP_SECOND;
    if (!is_uniform(w->formula, k) && !(has_atoms && (is_first || is_second)) && !is_parameter &&
        !is_of_pair(node->operation)) {
        cp_write_node(w->source, w->dialect, w->formula, k);
        return;
    }
    cp_write_declaration(w->source, w->dialect, w->formula, k);
    if (is_uniform(w->formula, k)) {
        const int *uniform =
            bsearch(&k, custom->uniforms, (size_t)custom->uniform_count, sizeof k, cp_compare_ints);
        cp_text_add(w->source, "physics->constants[TERM_CONSTANTS + %d];\n",
                    (int)(uniform - custom->uniforms));
    } else if (node->operation == CP_OP_DISTANCE) {
        cp_text_add(w->source, "distance_power(r, %d);\n", node->index);
    } else if (node->operation == CP_OP_EXCLUDED) {
        cp_text_add(w->source, "is_excluded;\n");
    } else if (has_atoms) {
        cp_text_add(w->source, "%s.n%d;\n", SIDES[is_second].name, k);
    } else {
        write_input(w, node->index);
    }
}

/* The fields that the leading roots need come first, where they share their loads. */
static void write_side(const Writer *w, Roots leading, Side side) {
    const Formula *formula = w->formula;
    const int count = w->count;
    int field_count = 0;
    cp_text_add(w->source, "typedef struct {\n");
    mark_roots(w, leading, true, w->is_needed);
    for (int turn = 0; turn < 2; turn++) {
        for (int k = 0; k < count; k++) {
            if (w->in_pair[k] && is_of_side(formula, k, side) && w->is_needed[k] == (turn == 0))
                cp_text_add(w->source, "    %s n%d;\n", type_of_node(w->dialect, formula, k), k);
        }
    }
    for (int k = 0; k < count; k++) {
        w->is_given[k] = is_uniform(formula, k);
        w->is_needed[k] = w->in_pair[k] && is_of_side(formula, k, side);
        field_count += w->is_needed[k];
    }
    /* Aligned, so that one load from local memory takes several fields. */
    cp_text_add(w->source, "%s} __attribute__((aligned(%d * sizeof(real)))) TERM(%s);\n",
                field_count == 0 ? "    real unused;\n" : "", field_count > 2 ? 4 : larger(field_count, 1),
                side.type);
    cp_text_add(w->source, "INLINE TERM(%s) TERM(%s)(const Physics *physics, int slot) {\n", side.type,
                side.name);
    cp_formula_mark(formula, w->is_needed, w->is_given);
    for (int k = 0; k < count; k++) {
        if (w->is_needed[k])
            write_statement(w, k, false);
    }
    cp_text_add(w->source, "    return (TERM(%s)){%s", side.type, field_count == 0 ? "0" : "");
    for (int k = 0; k < count; k++) {
        if (w->in_pair[k] && is_of_side(formula, k, side))
            cp_text_add(w->source, ".n%d = n%d, ", k, k);
    }
    cp_text_add(w->source, "};\n}\n");
}

void cp_write_sides(const Writer *w, Roots roots, Roots leading) {
    mark_roots(w, roots, true, w->in_pair);
    write_side(w, leading, SIDES[0]);
    write_side(w, leading, SIDES[1]);
}

/* The first of the two that is needed loads both. */
static void write_twin(const Writer *w, const Twin *twin, int k) {
    const int leader = twin->nodes[!w->in_pair[twin->nodes[0]]];
    if (k == leader)
        cp_text_add(w->source,
                    "    const real2 t%d = ((__global const real2 *)(physics->constants + TERM_CONSTANTS))"
                    "[%zu + min(n%d, %dU)];\n",
                    k, place_of_twins(w->custom) / 2 + (size_t)twin->first, w->formula->nodes[k].arguments[0],
                    twin->count);
    cp_write_declaration(w->source, w->dialect, w->formula, k);
    cp_text_add(w->source, "t%d.s%d;\n", leader, k != twin->nodes[0]);
}

void cp_write_pair_nodes(const Writer *w, Roots roots) {
    mark_roots(w, roots, true, w->in_pair);
    for (int k = 0; k < w->count; k++) {
        const Twin *twin = cp_twin_of(&w->custom->twins, k);
        if (w->in_pair[k] && twin != NULL)
            write_twin(w, twin, k);
        else if (w->in_pair[k])
            write_statement(w, k, true);
    }
}

void cp_write_atom_nodes(const Writer *w, Roots roots) {
    mark_roots(w, roots, false, w->is_needed);
    for (int k = 0; k < w->count; k++) {
        if (w->is_needed[k])
            write_statement(w, k, false);
    }
}

void cp_write_derivatives(const Writer *w, const int *roots) {
    const cp_custom_model *model = &w->custom->model;
    for (int k = 0; k < model->derivative_count; k++)
        cp_text_add(w->source, "    derivatives[%d] += n%d;\n", model->derivatives[k].output,
                    roots[ROOT_DERIVATIVES + k]);
}

void cp_write_cutoff(const Writer *w) {
    cp_text_add(w->source, "INLINE real TERM(cutoff_squared)(const Physics *physics) {\n    return ");
    cp_write_number(w->source, w->dialect, square(w->custom->term.cutoff));
    cp_text_add(w->source, ";\n}\n");
}

cp_status cp_writer_open(Pool *pool, Pool *scratch, Custom *custom, Writer *w, cp_error *error) {
    const size_t count = (size_t)custom->formula.count;
    const Roots roots = {custom->roots, custom->root_count};
    bool *flags = NULL;
    TRY(ALLOCATE_IN(pool, error, custom->uniforms, count));
    TRY(ALLOCATE_IN(scratch, error, flags, 3 * count));
    *w = (Writer){.custom = custom,
                  .formula = &custom->formula,
                  .source = &custom->source,
                  .dialect = {"real", "REAL", w->table, custom->model.expression.table_size},
                  .count = custom->formula.count,
                  .in_pair = flags,
                  .is_needed = flags + count,
                  .is_given = flags + 2 * count};
    mark_roots(w, roots, false, w->is_needed);
    for (int k = 0; k < w->count; k++) {
        if (w->is_needed[k] && is_uniform(w->formula, k))
            custom->uniforms[custom->uniform_count++] = k;
    }
    (void)snprintf(w->table, sizeof w->table, "(physics->constants + TERM_CONSTANTS + %d)",
                   custom->uniform_count);
    mark_roots(w, roots, true, w->in_pair);
    for (int k = 0; k < w->count; k++)
        w->is_needed[k] = w->in_pair[k] && !w->is_given[k];
    return cp_twins_find(pool, w->formula, w->is_needed, &custom->twins, error);
}
