#include "terms/many_body.h"

#include <string.h>

#define NUMBER(value) cp_formula_constant(f, value)
#define APPLY(operation, a, b) cp_formula_apply(f, CP_OP_##operation, a, b)

static cp_node input_leaf(const Custom *self, int side, int input) {
    return (cp_node){side ? CP_OP_SECOND : CP_OP_FIRST, .index = self->model.parameter_count + input};
}

static int find_input(const Custom *self, int side, int input) {
    const cp_expression *expression = &self->model.expression;
    const cp_node leaf = input_leaf(self, side, input);
    for (int k = 0; k < expression->node_count; k++)
        if (expression->nodes[k].operation == leaf.operation && expression->nodes[k].index == leaf.index)
            return k;
    return NO_VARIABLE;
}

static cp_status make_energy(Pool *scratch, Custom *self, int root, int *function, cp_error *error) {
    Formula *f = &self->formula;
    int *variables;
    TRY(ALLOCATE_IN(scratch, error, variables, yield_size(self)));
    variables[ROOT_FORCE] = LOG_OF_DISTANCE;
    variables[ROOT_ENERGY] = NO_VARIABLE;
    for (int k = 0; k < self->model.derivative_count; k++)
        variables[ROOT_DERIVATIVES + k] = self->model.derivatives[k].variable;
    for (int k = 0; k < RANGES; k++)
        further_roots(self, variables)[k] = find_input(
            self, k / ATOM_ROOTS, k % ATOM_ROOTS == ADDEND ? CP_INPUT_SUM : CP_INPUT_X + k % ATOM_ROOTS);
    cp_formula_gradient(f, &self->model.expression, root, variables, yield_size(self), function);
    function[ROOT_FORCE] = force_from_slope(f, function[ROOT_FORCE]);
    function[ROOT_ENERGY] = f->numbers[root];
    for (int *own = further_roots(self, function), k = 0; k < RANGES; k++)
        own[k] = k % ATOM_ROOTS == ADDEND ? own[k] : APPLY(NEGATE, own[k], 0);
    return CP_OK;
}

/* The energy's change, from that of each atom's sum. */
static int through_sums(Custom *self, const int changes[2]) {
    Formula *f = &self->formula;
    int total = NUMBER(0);
    for (int side = 0; side < 2; side++) {
        const int slope = cp_formula_intern(f, input_leaf(self, side, INPUT_SLOPE));
        total = APPLY(ADD, total, APPLY(MULTIPLY, slope, changes[side]));
    }
    return total;
}

static int chain_rule(Custom *self, int variable) {
    int slopes[2] = {0};
    cp_formula_differentiate_each(&self->formula, &self->model.expression, self->model.many_body.summands, 2,
                                  variable, slopes);
    return through_sums(self, slopes);
}

static void make_sum_sweeps(Custom *self) {
    Formula *f = &self->formula;
    int *sums = function_at(self, 2 * SWEEP_SUMS), *chain = function_at(self, 2 * SWEEP_CHAIN);
    for (int side = 0; side < 2; side++)
        further_roots(self, sums)[side * ATOM_ROOTS + ADDEND] =
            f->numbers[self->model.many_body.summands[side]];
    bool *is_needed = cp_formula_find_needed(f, sums, yield_size(self));
    f->cannot_overflow = true;
    for (int k = 0; is_needed != NULL && k < f->count; k++)
        f->cannot_overflow &= !is_needed[k] || !grows_fast(f->nodes[k].operation);
    free(is_needed);
    const int slope = chain_rule(self, THE_DISTANCE);
    chain[ROOT_FORCE] = APPLY(MULTIPLY, APPLY(NEGATE, slope, 0), cp_formula_distance(f, -1));
    for (int k = 0; k < self->model.derivative_count; k++)
        chain[ROOT_DERIVATIVES + k] = chain_rule(self, self->model.derivatives[k].variable);
    f->cannot_overflow = false;
}

/* The energy's sweep is shared with other terms, so it has no far form. */
static void make_far_forms(Custom *self) {
    for (int sweep = 0; sweep < SWEEP_COUNT; sweep++) {
        int *near = function_at(self, 2 * sweep), *far = function_at(self, 2 * sweep + 1);
        memcpy(far, near, (size_t)yield_size(self) * sizeof *far);
        if (sweep != SWEEP_ENERGY)
            cp_formula_far_form(&self->formula, near, yield_size(self), far, far + yield_size(self));
    }
}

/* One atom's cubic in r^-2. For the force, each power is that of r^-4 r^-2k, differentiated. */
static int fitted_series(Custom *self, int side, bool is_force) {
    Formula *f = &self->formula;
    int sum = NUMBER(0);
    for (int k = FAR_FIT_TERMS - 1; k >= 0; k--) {
        const int coefficient = cp_formula_intern(f, input_leaf(self, side, INPUT_FIT + k));
        const int scaled = APPLY(MULTIPLY, coefficient, NUMBER(is_force ? 4 + 2 * k : 1));
        sum = APPLY(ADD, scaled, APPLY(MULTIPLY, sum, cp_formula_distance(f, -2)));
    }
    return sum;
}

static void use_far_fit(Custom *self) {
    Formula *f = &self->formula;
    int *sums = further_roots(self, function_at(self, 2 * SWEEP_SUMS + 1)),
        *chain = function_at(self, 2 * SWEEP_CHAIN + 1), forces[2];
    for (int side = 0; side < 2; side++) {
        const int series = fitted_series(self, !side, false);
        sums[side * ATOM_ROOTS + ADDEND] = APPLY(MULTIPLY, series, cp_formula_distance(f, -4));
        forces[side] = fitted_series(self, !side, true);
        /* An atom without a fit is never far. */
        const int leading = cp_formula_intern(f, input_leaf(self, side, INPUT_FIT));
        const int excess = APPLY(ADD, leading, NUMBER(-NO_FAR_FIT / 2));
        sums[RANGES + side] = further_roots(self, chain)[RANGES + side] =
            APPLY(MAX, sums[RANGES + side], excess);
    }
    const int total = through_sums(self, forces);
    chain[ROOT_FORCE] = APPLY(MULTIPLY, total, cp_formula_distance(f, -6));
}

/* Notes what the roots so far read. */
static void note_inputs(Custom *self) {
    Formula *f = &self->formula;
    Term *term = &self->term;
    bool *is_needed = cp_formula_find_needed(f, self->roots, self->root_count);
    term->ignores_exclusions = true;
    for (int k = 0; is_needed != NULL && k < f->count; k++) {
        const cp_node *node = &f->nodes[k];
        const bool is_input =
            is_needed[k] && (node->operation == CP_OP_FIRST || node->operation == CP_OP_SECOND);
        const int input = is_input ? node->index - self->model.parameter_count : -1;
        term->has_sums |= input == CP_INPUT_SUM;
        term->reads_positions |= input >= CP_INPUT_X && input <= CP_INPUT_Z;
        term->ignores_exclusions &= !is_needed[k] || node->operation != CP_OP_EXCLUDED;
    }
    free(is_needed);
}

static cp_status build_formula(Runtime *runtime, Pool *scratch, Custom *self) {
    cp_error *error = runtime->error;
    Formula *f = &self->formula;
    self->root_count = FUNCTION_COUNT * (yield_size(self) + 2);
    TRY(ALLOCATE_FOR(runtime, self->roots, self->root_count));
    TRY(cp_formula_create_quick(&self->model.expression, f, error));
    TRY(make_energy(scratch, self, self->model.energy, function_at(self, 2 * SWEEP_ENERGY), error));
    TRY(make_energy(scratch, self, self->model.many_body.own_energy, function_at(self, OWN_FUNCTION), error));
    note_inputs(self);
    if (self->term.has_sums)
        make_sum_sweeps(self);
    note_inputs(self);
    make_far_forms(self);
    const int *far_sums = further_roots(self, function_at(self, 2 * SWEEP_SUMS + 1));
    const int summands[] = {far_sums[ADDEND], far_sums[ATOM_ROOTS + ADDEND]};
    if (!is_double(runtime))
        TRY(cp_far_fit_create(&runtime->pool, f, summands, &self->model, &self->far_fit, error));
    for (int k = 0; k < FUNCTION_COUNT; k++)
        cp_formula_regroup(f, function_at(self, k), yield_size(self));
    if (self->far_fit.start > 0)
        use_far_fit(self);
    return f->lacks_memory ? OUT_OF_MEMORY(error) : CP_OK;
}

cp_status cp_many_body_prepare(Runtime *runtime, Pool *scratch, Custom *self, Atoms *atoms) {
    self->term.is_many_body = true;
    TRY(build_formula(runtime, scratch, self));
    self->term.first_sum = claim_sums(atoms, self->term.has_sums ? 2 : 0);
    (void)claim_values(atoms, self->far_fit.start > 0);
    return cp_many_body_write_source(&runtime->pool, scratch, self, runtime->error);
}
