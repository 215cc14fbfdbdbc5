/* Writes the function of a set whose terms have a formula. */
#include "bonded/function.h"

#include "bonded/gradient.h"
#include "device/shared.h"
#include "formula/formula_source.h"

#include <string.h>

static const char *const MEASURE_NAMES[] = {
    [CP_DISTANCE] = "distance", [CP_ANGLE] = "angle", [CP_DIHEDRAL] = "dihedral"};

typedef struct {
    const cp_term_formula *given;
    TermFunction *function;
    Gradient gradient;
    Dialect dialect;
    bool *is_needed, *is_given; /* for each node */
    bool *has_pushed;           /* for each measure */
} Writer;

/* Other constants are read from memory, so that formulas that differ only in those share their code. */
static bool is_written_out(double value) {
    const double size = fabs(value);
    return size == 0 || size == 1 || size == 2 || !isfinite(size);
}

static int place_of(const Writer *w, int measure, int coordinate) {
    return w->function->formula.numbers[w->given->measures[measure].places[coordinate / 3][coordinate % 3]];
}

static void mark_needed(const Writer *w) {
    const Formula *f = &w->function->formula;
    for (int k = 0; k < f->count; k++)
        w->is_given[k] = is_uniform(f, k) || (is_constant(f, k) && !is_written_out(f->nodes[k].value));
    w->is_needed[w->function->energy] = true;
    for (int k = 0; k < w->gradient.first_push + w->given->derivative_count; k++)
        w->is_needed[w->gradient.slopes[k]] = true;
    for (int m = 0; m < w->given->measure_count; m++) {
        if (w->gradient.leaves[m] < 0)
            continue;
        w->is_needed[w->gradient.leaves[m]] = true;
        for (int k = 0; k < 3 * (int)w->given->measures[m].kind; k++)
            w->is_needed[place_of(w, m, k)] = true;
    }
    cp_formula_mark(f, w->is_needed, w->is_given);
}

static void write_arms(const Writer *w, int m) {
    const cp_measure *measure = &w->given->measures[m];
    const int count = (int)measure->kind;
    Text *body = &w->function->body;
    cp_text_add(body, "    const real3 places%d[] = {", m);
    for (int k = 0; k < 3 * count; k += 3)
        cp_text_add(body, "(real3)(n%d, n%d, n%d), ", place_of(w, m, k), place_of(w, m, k + 1),
                    place_of(w, m, k + 2));
    cp_text_add(body, "};\n    real3 arms%d[%d];\n    find_arms(places%d, %d, %d, data.box, arms%d);\n", m,
                count - 1, m, count, measure->is_periodic, m);
}

static void write_push(const Writer *w, int m) {
    const cp_measure_kind kind = w->given->measures[m].kind;
    if (!w->has_pushed[m])
        cp_text_add(&w->function->body, "    real3 pushes%d[%d];\n    push_%s(arms%d, n%d, pushes%d);\n", m,
                    (int)kind, MEASURE_NAMES[kind], m, w->gradient.slopes[w->gradient.coordinate_count + m],
                    m);
    w->has_pushed[m] = true;
}

static void write_geometry(const Writer *w, int node) {
    const Formula *f = &w->function->formula;
    Text *body = &w->function->body;
    const int index = f->nodes[node].index;
    const int measure = index - w->gradient.coordinate_count, push = index - w->gradient.first_push;
    if (push >= 0)
        write_push(w, push / MEASURE_COORDINATES);
    else if (measure >= 0)
        write_arms(w, measure);
    cp_write_declaration(body, w->dialect, f, node);
    if (push >= 0)
        cp_text_add(body, "pushes%d[%d].s%d;\n", push / MEASURE_COORDINATES, push % MEASURE_COORDINATES / 3,
                    push % 3);
    else if (measure >= 0)
        cp_text_add(body, "%s_of(arms%d);\n", MEASURE_NAMES[w->given->measures[measure].kind], measure);
    else
        cp_text_add(body, "at[%d].s%d;\n", index / 3, index % 3);
}

static void write_statement(const Writer *w, int node) {
    TermFunction *function = w->function;
    const cp_node *own = &function->formula.nodes[node];
    if (w->is_given[node]) {
        cp_write_declaration(&function->body, w->dialect, &function->formula, node);
        cp_text_add(&function->body, "data.uniforms[%d];\n", function->uniform_count);
        function->uniforms[function->uniform_count++] = node;
    } else if (own->operation == CP_OP_TERM_PARAMETER) {
        cp_write_declaration(&function->body, w->dialect, &function->formula, node);
        cp_text_add(&function->body, "data.parameters[%d];\n", own->index);
    } else if (own->operation == CP_OP_GEOMETRY) {
        write_geometry(w, node);
    } else {
        cp_write_node(&function->body, w->dialect, &function->formula, node);
    }
}

static void write_results(const Writer *w) {
    TermFunction *function = w->function;
    const int *slopes = w->gradient.slopes;
    for (int k = 0; k < w->gradient.coordinate_count; k += 3)
        cp_text_add(&function->body, "    forces[%d] = -(real3)(n%d, n%d, n%d);\n", k / 3, slopes[k],
                    slopes[k + 1], slopes[k + 2]);
    for (int k = 0; k < w->given->derivative_count; k++) {
        const int output = w->given->derivatives[k].output;
        cp_text_add(&function->body, "    derivatives[%d] += n%d;\n", output,
                    slopes[w->gradient.first_push + k]);
        function->derivative_count = larger(function->derivative_count, output + 1);
    }
    cp_text_add(&function->body, "    return n%d;\n", function->energy);
}

static cp_status keep_given(const cp_term_formula *given, TermFunction *function, cp_error *error) {
    cp_term_formula *copy = &function->given_formula;
    bool failed = false;
    *copy = (cp_term_formula){.expression = given->expression,
                              .energy = given->energy,
                              .measure_count = given->measure_count,
                              .global_count = given->global_count};
    copy->expression.table = function->table;
    copy->expression.nodes = cp_pool_copy(&function->memory, given->expression.nodes,
                                          given->expression.node_count, sizeof(cp_node), &failed);
    copy->measures =
        cp_pool_copy(&function->memory, given->measures, given->measure_count, sizeof(cp_measure), &failed);
    return failed ? OUT_OF_MEMORY(error) : CP_OK;
}

static cp_status create(Pool *scratch, const cp_bonded_set *set, TermFunction *function, cp_error *error) {
    const cp_expression *expression = &set->formula.expression;
    Writer w = {.given = &set->formula,
                .function = function,
                .dialect = {"real", "REAL", "data.table", expression->table_size}};
    TRY(cp_gradient_create(scratch, set, &function->formula, &w.gradient, error));
    const int count = function->formula.count;
    function->energy = function->formula.numbers[set->formula.energy];
    function->table_size = expression->table_size + 1; /* the zero that a look-up finds nowhere */
    TRY(ALLOCATE_IN(&function->memory, error, function->table, function->table_size));
    if (expression->table_size > 0)
        memcpy(function->table, expression->table, expression->table_size * sizeof *function->table);
    TRY(ALLOCATE_IN(&function->memory, error, function->uniforms, count));
    TRY(ALLOCATE_IN(&function->memory, error, function->values, count));
    TRY(ALLOCATE_IN(scratch, error, w.is_needed, 2 * count + set->formula.measure_count));
    w.is_given = w.is_needed + count;
    w.has_pushed = w.is_given + count;
    mark_needed(&w);
    for (int node = 0; node < count; node++) {
        if (w.is_needed[node])
            write_statement(&w, node);
    }
    write_results(&w);
    return keep_given(&set->formula, function, error);
}

cp_status cp_formula_terms_create(const cp_bonded_set *set, TermFunction *function, cp_error *error) {
    Pool scratch = {0};
    return cp_pool_release_after(&scratch, create(&scratch, set, function, error));
}
