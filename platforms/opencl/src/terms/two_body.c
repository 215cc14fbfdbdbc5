/* The formula and the source of a custom term whose pairs do not depend on other atoms. */
#include "terms/writer.h"

#include "model/custom.h"

#include <stdlib.h>

/* c0 + x (c1 + x (c2 + ...)) */
static int polynomial(Formula *f, int x, const double *coefficients, size_t count) {
    const int rest =
        count > 1 ? cp_formula_apply(f, CP_OP_MULTIPLY, x, polynomial(f, x, coefficients + 1, count - 1)) : 0;
    return cp_formula_apply(f, CP_OP_ADD, cp_formula_constant(f, coefficients[0]), rest);
}

/* Applies the switch, and turns r dV/dr into the force. */
static void finish_roots(Custom *self) {
    Formula *f = &self->formula;
    int *roots = self->roots;
    const int r = cp_formula_distance(f, 1);
    if (is_switched(&self->model)) {
        const double start = self->model.switch_distance, scale = 1 / (self->model.cutoff - start);
        const double line[] = {-start * scale, scale}, value[] = {1, 0, 0, -10, 15, -6};
        const int x =
            cp_formula_apply(f, CP_OP_MAX, polynomial(f, r, ITEMS(line)), cp_formula_constant(f, 0));
        /* The switch's slope is -30 scale (x - x^2)^2. */
        const int hump = cp_formula_apply(f, CP_OP_SUBTRACT, x, cp_formula_apply(f, CP_OP_MULTIPLY, x, x));
        const int rate =
            cp_formula_apply(f, CP_OP_MULTIPLY, cp_formula_apply(f, CP_OP_MULTIPLY, hump, hump),
                             cp_formula_apply(f, CP_OP_MULTIPLY, r, cp_formula_constant(f, -30 * scale)));
        const int from_switch = cp_formula_apply(f, CP_OP_MULTIPLY, roots[ROOT_ENERGY], rate);
        for (int k = 0; k < self->root_count; k++)
            roots[k] = cp_formula_apply(f, CP_OP_MULTIPLY, roots[k], polynomial(f, x, ITEMS(value)));
        roots[ROOT_FORCE] = cp_formula_apply(f, CP_OP_ADD, roots[ROOT_FORCE], from_switch);
    }
    roots[ROOT_FORCE] = force_from_slope(f, roots[ROOT_FORCE]);
}

/* Takes the parameter that most often makes every root zero by being zero, for either particle. */
static cp_status find_inert_parameter(Custom *self, cp_error *error) {
    const cp_custom_model *model = &self->model;
    bool *is_zero = NULL;
    TRY(ALLOCATE(error, is_zero, self->formula.count));
    self->inert_parameter = -1;
    for (int parameter = 0, most_zeros = 0; parameter < model->parameter_count; parameter++) {
        bool silences = true;
        for (int side = 0; side < 2; side++) {
            cp_formula_find_zeros(&self->formula, side ? CP_OP_SECOND : CP_OP_FIRST, parameter, is_zero);
            for (int k = 0; k < self->root_count; k++)
                silences &= is_zero[self->roots[k]];
        }
        int zeros = 1;
        for (int i = 0; silences && i < model->particle_count; i++)
            zeros += parameters_of(model, i)[parameter] == 0;
        if (silences && zeros > most_zeros) {
            most_zeros = zeros;
            self->inert_parameter = parameter;
            self->term.inert = (InertTest){parameter / 4, parameter % 4};
        }
    }
    free(is_zero);
    return CP_OK;
}

static cp_status build_formula(Pool *pool, Custom *self, const cp_custom_model *model, cp_error *error) {
    self->root_count = ROOT_DERIVATIVES + model->derivative_count;
    TRY(ALLOCATE_IN(pool, error, self->roots, self->root_count));
    Formula *f = &self->formula;
    TRY(cp_formula_create(&model->expression, f, error));
    self->roots[ROOT_FORCE] = cp_formula_differentiate(f, &model->expression, model->energy, LOG_OF_DISTANCE);
    self->roots[ROOT_ENERGY] = f->numbers[model->energy];
    for (int k = 0; k < model->derivative_count; k++)
        self->roots[ROOT_DERIVATIVES + k] =
            cp_formula_differentiate(f, &model->expression, model->energy, model->derivatives[k].variable);
    if (corrects_tail(model))
        TRY(cp_tail_create(pool, &self->formula, &self->model, self->roots + ROOT_ENERGY, &self->tail,
                           error));
    finish_roots(self);
    return self->formula.lacks_memory ? OUT_OF_MEMORY(error) : CP_OK;
}

static void write_tests(const Writer *w) {
    const InertTest inert = w->custom->term.inert;
    cp_text_add(w->source, "INLINE real TERM(presence)(const Physics *physics, int slot) {\n    return ");
    if (inert.column >= 0)
        cp_text_add(w->source, "atom_value(physics, TERM_COLUMN + %d, slot).s%d;\n}\n", inert.column,
                    inert.component);
    else
        cp_text_add(w->source, "1;\n}\n");
    cp_write_cutoff(w);
    cp_text_add(w->source, "INLINE real TERM(end_squared)(const Physics *physics) {\n"
                           "    return TERM(cutoff_squared)(physics);\n}\n");
}

cp_status cp_two_body_prepare(Pool *pool, Pool *scratch, Custom *self, cp_error *error) {
    TRY(build_formula(pool, self, &self->model, error));
    TRY(find_inert_parameter(self, error));
    const Roots roots = {self->roots, self->root_count};
    Writer w;
    TRY(cp_writer_open(pool, scratch, self, &w, error));
    cp_write_sides(&w, roots, roots);
    write_tests(&w);
    cp_text_add(
        w.source,
        "INLINE Interaction TERM(pair)(const Physics *physics, TERM(First) first, TERM(Second) second, "
        "Distance r, real *derivatives) {\n");
    cp_write_pair_nodes(&w, roots);
    cp_write_derivatives(&w, self->roots);
    cp_text_add(w.source, "    return (Interaction){n%d, n%d};\n}\n", self->roots[ROOT_FORCE],
                self->roots[ROOT_ENERGY]);
    return CP_OK;
}
