#include "terms/custom.h"

#include "device/outbox.h"
#include "formula/custom_unused.h"
#include "model/custom.h"
#include "model/method.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_source(const Term *term, Text *source) {
    cp_text_add(source, "%s", ((const Custom *)term)->source.characters);
}

static void write_name(const Term *term, char *name, size_t capacity) {
    const cp_custom_model *model = &((const Custom *)term)->model;
    (void)snprintf(name, capacity, "custom, %s%s",
                   term->is_many_body       ? "many-body"
                   : model->group_count > 0 ? "interaction-groups"
                                            : "all-pairs",
                   is_switched(model) ? ", potential-switch" : "");
}

typedef struct {
    Custom *self;
    Site site;
} Upload;

static cp_status write_particles(void *context, int first, int end, double *scratch) {
    const Upload *upload = context;
    Custom *self = upload->self;
    const cp_custom_model *model = &self->model;
    const int count = end - first;
    for (int column = 0; column < column_count(model); column++) {
        for (int k = 0; k < 4 * count; k++) {
            const int parameter = 4 * column + k % 4;
            scratch[k] =
                parameter < model->parameter_count ? parameters_of(model, first + k / 4)[parameter] : 0;
        }
        TRY(cp_atoms_write_values(upload->site.queue, upload->site.atoms, self->term.column + column, first,
                                  count, scratch));
    }
    if (self->far_fit.start > 0) {
        for (int k = 0; k < count; k++)
            (void)cp_far_fit_coefficients(&self->far_fit, parameters_of(model, first + k),
                                          scratch + (size_t)k * FAR_FIT_TERMS);
        TRY(cp_atoms_write_values(upload->site.queue, upload->site.atoms,
                                  self->term.column + column_count(model), first, count, scratch));
    }
    if (self->term.points < 0)
        return CP_OK;
    for (int k = 0; k < count; k++)
        scratch[k] = parameters_of(model, first + k)[self->inert_parameter];
    return cp_atoms_write_scalars(upload->site.queue, upload->site.atoms, self->term.points, first, count,
                                  scratch);
}

/* Returns whether they differed. */
static bool overwrite(const double *own, const double *given, int count) {
    const size_t bytes = (size_t)count * sizeof *own;
    if (count == 0 || memcmp(own, given, bytes) == 0)
        return false;
    memcpy((double *)own, given, bytes);
    return true;
}

static cp_status write_tables(const Custom *self, Site site) {
    const Runtime *runtime = site.queue->runtime;
    const cp_expression *expression = &self->model.expression;
    const size_t first = (size_t)self->uniform_count, count = self->term.constant_count - first;
    double *values = NULL;
    TRY(ALLOCATE(runtime->error, values, count));
    memcpy(values, expression->table, (size_t)expression->table_size * sizeof *values);
    cp_twins_pack(&self->twins, &self->formula, expression->table,
                  (double (*)[2])(values + place_of_twins(self) - first));
    const cp_status status = cp_buffer_write_reals(
        site.queue, site.constants, (self->term.first_constant + first) * runtime->real_size, count, values);
    free(values);
    return status;
}

static cp_status prepare(Term *term, Site site, const double *globals) {
    Custom *self = (Custom *)term;
    const cp_custom_model *model = &self->model;
    const size_t real_size = site.queue->runtime->real_size, uniform_count = (size_t)self->uniform_count;
    TRY(cp_blocks_write(&self->stale_particles, 4, write_particles, &(Upload){self, site},
                        site.queue->runtime->error));
    if (self->table_is_stale)
        TRY(write_tables(self, site));
    self->table_is_stale = false;

    globals = globals != NULL ? globals : model->global_defaults;
    self->globals_apply &= !overwrite(self->globals, globals, model->global_count);
    if (self->globals_apply)
        return CP_OK;
    int parts[MAX_ENERGY_PARTS];
    for (int k = list_energy_parts(model, parts) - 1; k >= 0; k--)
        TRY(cp_check_hidden_globals(&self->formula, self->formula.numbers[parts[k]], globals,
                                    model->global_count, site.queue->runtime->error));
    cp_formula_evaluate_globals(&self->formula, globals, model->expression.table, self->values);
    for (size_t k = 0; k < uniform_count; k++)
        self->uniform_values[k] = self->values[self->uniforms[k]];
    TRY(cp_outbox_send(site.queue, site.constants, term->first_constant * real_size, uniform_count, real_size,
                       self->uniform_values));
    self->globals_apply = true;
    return CP_OK;
}

static cp_status add_constants(Term *term, cp_selection selection, Constants *sum, cp_error *error) {
    Custom *self = (Custom *)term;
    const cp_custom_model *model = &self->model;
    const bool wants_derivatives = sum->derivatives != NULL && model->derivative_count > 0;
    if (!selection.direct || !corrects_tail(model) || !(sum->wants_energy || wants_derivatives))
        return CP_OK;
    double energy = 0;
    TRY(cp_tail_sum(&self->tail, self->values, self->table_version, sum->known_tails, &energy, error));
    sum->custom_energy += energy / sum->volume;
    sum->virial += energy / sum->volume;
    for (int k = 0; wants_derivatives && k < model->derivative_count; k++)
        sum->derivatives[model->derivatives[k].output] += self->tail.sums[1 + k] / sum->volume;
    return CP_OK;
}

static cp_status check_update(const cp_custom_model *old, const cp_custom_model *given, cp_error *error) {
    REQUIRE(given != NULL, "a custom force takes only a custom model");
    TRY(cp_check_same_count("particles", old->particle_count, given->particle_count, error));
    TRY(cp_check_same_count("per-particle parameters", old->parameter_count, given->parameter_count, error));
    TRY(cp_check_same_count("global parameters", old->global_count, given->global_count, error));
    return cp_check_same_count("tabulated values", old->expression.table_size, given->expression.table_size,
                               error);
}

static bool differ_at(const cp_custom_model *own, const cp_custom_model *given, int particle) {
    const size_t bytes = (size_t)own->parameter_count * sizeof(double);
    return bytes > 0 && memcmp(parameters_of(own, particle), parameters_of(given, particle), bytes) != 0;
}

static cp_status update(Term *term, cp_force force, const cp_changes *changes, cp_error *error) {
    Custom *self = (Custom *)term;
    const cp_custom_model *model = &self->model, *given = force.custom;
    TRY(check_update(model, given, error));
    const int count = changes != NULL ? changes->particle_count : model->particle_count;
    for (int k = 0; k < count; k++) {
        const int i = changes != NULL ? changes->particles[k] : k;
        if (differ_at(model, given, i))
            TRY(cp_tail_reserve(&self->tail, i, error));
    }

    for (int k = 0; k < count; k++) {
        const int i = changes != NULL ? changes->particles[k] : k;
        if (!differ_at(model, given, i))
            continue;
        cp_tail_move(&self->tail, i, parameters_of(given, i));
        overwrite(parameters_of(model, i), parameters_of(given, i), model->parameter_count);
        mark_item(&self->stale_particles, i);
    }
    if (changes != NULL)
        return CP_OK;
    overwrite(model->global_defaults, given->global_defaults, model->global_count);
    if (overwrite(model->expression.table, given->expression.table, model->expression.table_size)) {
        self->table_is_stale = true;
        self->globals_apply = false;
        self->table_version++;
    }
    return CP_OK;
}

static void destroy(UNUSED void *user, void *term) {
    Custom *self = (Custom *)term;
    cp_links_free_cpu_copy(&self->term.links);
    cp_formula_free(&self->formula);
    cp_text_free(&self->source);
}

static const cp_group *copy_groups(Pool *pool, const cp_custom_model *model, bool *failed) {
    cp_group *groups = cp_pool_copy(pool, model->groups, (size_t)model->group_count, sizeof *groups, failed);
    for (int k = 0; !*failed && k < model->group_count; k++) {
        cp_group *own = &groups[k];
        own->first = cp_pool_copy(pool, own->first, (size_t)own->first_count, sizeof(int), failed);
        own->second = cp_pool_copy(pool, own->second, (size_t)own->second_count, sizeof(int), failed);
    }
    return groups;
}

static cp_status copy_model(Pool *pool, const cp_custom_model *model, cp_custom_model *copy,
                            cp_error *error) {
    bool failed = false;
    *copy = *model;
    copy->parameters =
        cp_pool_copy(pool, model->parameters, (size_t)model->particle_count * (size_t)model->parameter_count,
                     sizeof(double), &failed);
    copy->expression.table = cp_pool_copy(pool, model->expression.table, (size_t)model->expression.table_size,
                                          sizeof(double), &failed);
    copy->expression.nodes = cp_pool_copy(pool, model->expression.nodes, (size_t)model->expression.node_count,
                                          sizeof(cp_node), &failed);
    copy->exclusions =
        cp_pool_copy(pool, model->exclusions, (size_t)model->exclusion_count, sizeof(int[2]), &failed);
    copy->groups = copy_groups(pool, model, &failed);
    copy->derivatives = cp_pool_copy(pool, model->derivatives, (size_t)model->derivative_count,
                                     sizeof(cp_derivative), &failed);
    copy->global_defaults =
        cp_pool_copy(pool, model->global_defaults, (size_t)model->global_count, sizeof(double), &failed);
    return failed ? OUT_OF_MEMORY(error) : CP_OK;
}

cp_status cp_custom_create(Runtime *runtime, const cp_custom_model *model, Atoms *atoms, Term **created) {
    static const TermKind kind = {write_source, write_name, prepare, add_constants, update};
    cp_error *error = runtime->error;
    Pool *pool = &runtime->pool;
    Custom *self;
    TRY(ALLOCATE_FOR(runtime, self, 1));
    *created = &self->term;
    TRY(cp_pool_hold(&runtime->pool, destroy, NULL, self, runtime->error));
    self->term = (Term){.kind = &kind,
                        .cutoff = pair_cutoff(model->method, model->cutoff),
                        .tally_column = COLUMN_CUSTOM,
                        .column = claim_values(atoms, column_count(model)),
                        .inert = NEVER_INERT,
                        .points = -1};
    TRY(copy_model(pool, model, &self->model, error));
    for (int k = 0; k < model->derivative_count; k++)
        self->term.derivative_count = larger(self->term.derivative_count, model->derivatives[k].output + 1);
    Pool scratch = {0};
    TRY(cp_pool_release_after(&scratch, model->many_body.is_used
                                            ? cp_many_body_prepare(runtime, &scratch, self, atoms)
                                            : cp_two_body_prepare(pool, &scratch, self, error)));
    TRY(cp_text_check(&self->source, error));
    self->table_is_stale = model->expression.table_size > 0;
    self->term.constant_count = place_of_twins(self) + 2 * (size_t)self->twins.row_count;
    TRY(ALLOCATE_IN(pool, error, self->values, self->formula.count));
    TRY(ALLOCATE_IN(pool, error, self->globals, model->global_count));
    TRY(ALLOCATE_IN(pool, error, self->uniform_values, self->uniform_count));
    TRY(cp_blocks_create(pool, model->particle_count, true, &self->stale_particles, error));
    return cp_links_create(exclusion_pairs(model), model->particle_count, &self->term.links, error);
}
