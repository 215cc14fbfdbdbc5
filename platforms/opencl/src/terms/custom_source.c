/* Writes a custom term's functions. Each node is computed as seldom as its inputs allow: on the CPU when the
 * globals change, once for an atom, or for each pair. */
#include "terms/custom.h"

#include "formula/formula_source.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *name, *type;
    unsigned input;
} Side;

static const Side SIDES[] = {{"first", "First", ON_FIRST}, {"second", "Second", ON_SECOND}};

typedef struct {
    Custom *custom;
    const Formula *formula;
    Text *source;
    Dialect dialect;
    int count;
    bool *in_pair, *is_needed, *is_given; /* for each node */
} Writer;

static bool is_of_side(const Formula *formula, int node, Side side) {
    return (formula->inputs[node] & ~(unsigned)ON_GLOBALS) == side.input;
}

/* Marks what the roots need, short of the uniforms and, for the pair's own function, of the atoms' values. */
static void mark_roots(const Writer *w, bool stops_at_atoms, bool *is_needed) {
    for (int k = 0; k < w->count; k++)
        w->is_given[k] =
            is_uniform(w->formula, k) ||
            (stops_at_atoms && (is_of_side(w->formula, k, SIDES[0]) || is_of_side(w->formula, k, SIDES[1])));
    for (int k = 0; k < w->custom->root_count; k++)
        is_needed[w->custom->roots[k]] = true;
    cp_formula_mark(w->formula, is_needed, w->is_given);
}

static void write_statement(const Writer *w, int k, bool has_atoms) {
    const Custom *custom = w->custom;
    const cp_node *node = &w->formula->nodes[k];
    const bool is_first = is_of_side(w->formula, k, SIDES[0]),
               is_second = is_of_side(w->formula, k, SIDES[1]);
    const bool is_parameter = node->operation == CP_OP_FIRST || node->operation == CP_OP_SECOND;
    if (!is_uniform(w->formula, k) && !(has_atoms && (is_first || is_second)) && !is_parameter &&
        node->operation != CP_OP_DISTANCE) {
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
    } else if (has_atoms) {
        cp_text_add(w->source, "%s.n%d;\n", SIDES[is_second].name, k);
    } else {
        cp_text_add(w->source, "atom_value(physics, TERM_COLUMN + %d, slot).s%d;\n", node->index / 4,
                    node->index % 4);
    }
}

static void write_side(const Writer *w, Side side) {
    const Formula *formula = w->formula;
    const int count = w->count;
    int field_count = 0;
    cp_text_add(w->source, "typedef struct {\n");
    for (int k = 0; k < count; k++) {
        w->is_given[k] = is_uniform(formula, k);
        w->is_needed[k] = w->in_pair[k] && is_of_side(formula, k, side);
        field_count += w->is_needed[k];
        if (w->is_needed[k])
            cp_text_add(w->source, "    %s n%d;\n", type_of_node(w->dialect, formula, k), k);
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
            cp_text_add(w->source, "n%d, ", k);
    }
    cp_text_add(w->source, "};\n}\n");
}

/* The first of the two loads both. */
static void write_twin(const Writer *w, const Twin *twin, int k) {
    if (k == twin->nodes[0])
        cp_text_add(w->source,
                    "    const real2 t%d = ((__global const real2 *)(physics->constants + TERM_CONSTANTS))"
                    "[%zu + min(n%d, %dU)];\n",
                    k, place_of_twins(w->custom) / 2 + (size_t)twin->first, w->formula->nodes[k].arguments[0],
                    twin->count);
    cp_write_declaration(w->source, w->dialect, w->formula, k);
    cp_text_add(w->source, "t%d.s%d;\n", twin->nodes[0], k != twin->nodes[0]);
}

static void write_pair(const Writer *w) {
    const Custom *custom = w->custom;
    cp_text_add(
        w->source,
        "INLINE Interaction TERM(pair)(const Physics *physics, TERM(First) first, TERM(Second) second, "
        "Distance r, real *derivatives) {\n");
    for (int k = 0; k < w->count; k++) {
        const Twin *twin = cp_twin_of(&custom->twins, k);
        if (twin != NULL)
            write_twin(w, twin, k);
        else if (w->in_pair[k])
            write_statement(w, k, true);
    }
    for (int k = 0; k < custom->model.derivative_count; k++)
        cp_text_add(w->source, "    derivatives[%d] += n%d;\n", custom->model.derivatives[k].output,
                    custom->roots[ROOT_DERIVATIVES + k]);
    cp_text_add(w->source, "    return (Interaction){n%d, n%d};\n}\n", custom->roots[ROOT_FORCE],
                custom->roots[ROOT_ENERGY]);
}

static void write_tests(const Writer *w) {
    const InertTest inert = w->custom->term.inert;
    cp_text_add(w->source, "INLINE bool TERM(is_inert)(const Physics *physics, int slot) {\n    return ");
    if (inert.column >= 0)
        cp_text_add(w->source, "atom_value(physics, TERM_COLUMN + %d, slot).s%d == 0", inert.column,
                    inert.component);
    else
        cp_text_add(w->source, "false");
    cp_text_add(w->source, ";\n}\nINLINE real TERM(cutoff_squared)(const Physics *physics) {\n    return ");
    cp_write_number(w->source, w->dialect, square(w->custom->term.cutoff));
    cp_text_add(w->source, ";\n}\nINLINE real TERM(end_squared)(const Physics *physics) {\n"
                           "    return TERM(cutoff_squared)(physics);\n}\n");
}

cp_status cp_custom_write_source(Pool *pool, Custom *custom, cp_error *error) {
    const size_t count = (size_t)custom->formula.count;
    bool *flags = NULL;
    TRY(ALLOCATE_IN(pool, error, custom->uniforms, count));
    TRY(ALLOCATE(error, flags, 3 * count));
    char table[64];
    const Writer w = {.custom = custom,
                      .formula = &custom->formula,
                      .source = &custom->source,
                      .dialect = {"real", "REAL", table, custom->model.expression.table_size},
                      .count = custom->formula.count,
                      .in_pair = flags,
                      .is_needed = flags + count,
                      .is_given = flags + 2 * count};
    mark_roots(&w, false, w.is_needed);
    for (int k = 0; k < w.count; k++) {
        if (w.is_needed[k] && is_uniform(w.formula, k))
            custom->uniforms[custom->uniform_count++] = k;
    }
    (void)snprintf(table, sizeof table, "(physics->constants + TERM_CONSTANTS + %d)", custom->uniform_count);
    mark_roots(&w, true, w.in_pair);
    for (int k = 0; k < w.count; k++)
        w.is_needed[k] = w.in_pair[k] && !w.is_given[k];
    const cp_status status = cp_twins_find(pool, w.formula, w.is_needed, &custom->twins, error);
    write_side(&w, SIDES[0]);
    write_side(&w, SIDES[1]);
    write_tests(&w);
    write_pair(&w);
    free(flags);
    TRY(status);
    return cp_text_check(&custom->source, error);
}
