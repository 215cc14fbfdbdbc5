/* Finds the values of a nonbonded model that are not finite and that nothing reads. */
#include "device/error.h"
#include "model/check.h"
#include "model/method.h"

#include <math.h>
#include <stdlib.h>

/* Of a particle or an exception. */
typedef struct {
    bool charge, sigma, epsilon;
} Uses;

static void drop(bool is_used, const double *value) {
    if (!is_used && !isfinite(*value))
        *(double *)value = 0;
}

static void drop_each(Uses uses, const double *charge, const double *sigma, const double *epsilon) {
    drop(uses.charge, charge);
    drop(uses.sigma, sigma);
    drop(uses.epsilon, epsilon);
}

/* An offset of epsilon also brings its target's sigma into use. Illegal indices are left to the check. */
static void drop_in_offsets(const cp_offset *offsets, int count, Uses *uses, int target_count) {
    for (const cp_offset *o = offsets; o < offsets + count; o++) {
        if (is_within(o->target, 0, target_count - 1) && o->epsilon != 0)
            uses[o->target].sigma = uses[o->target].epsilon;
    }
    for (const cp_offset *o = offsets; o < offsets + count; o++) {
        if (is_within(o->target, 0, target_count - 1))
            drop_each(uses[o->target], &o->charge, &o->sigma, &o->epsilon);
    }
}

static void drop_in_particles(const cp_model *m, bool has_direct_space, const int *exception_counts,
                              Uses *uses) {
    const bool reads_all_charges =
        uses_ewald(m) || (has_direct_space && has_bare_cutoff(m) && m->exclusions_use_reaction_field);
    const bool reads_all_epsilons = m->method == CP_LJPME || (has_direct_space && corrects_dispersion(m));
    for (int i = 0; i < m->particle_count; i++) {
        const bool has_pairs = has_direct_space && exception_counts[i] < m->particle_count - 1;
        const bool epsilon = m->combination_rule != CP_TYPE_TABLE && (has_pairs || reads_all_epsilons);
        uses[i] = (Uses){has_pairs || reads_all_charges, epsilon && m->particles[i].epsilon != 0, epsilon};
    }
    drop_in_offsets(m->particle_offsets, m->particle_offset_count, uses, m->particle_count);
    for (int i = 0; i < m->particle_count; i++)
        drop_each(uses[i], &m->particles[i].charge, &m->particles[i].sigma, &m->particles[i].epsilon);
}

/* Also counts each particle's exceptions. */
static void drop_in_exceptions(const cp_model *m, bool has_direct_space, int *exception_counts, Uses *uses) {
    for (int k = 0; k < m->exception_count; k++) {
        const cp_exception *e = &m->exceptions[k];
        const bool is_pair = e->first != e->second && is_within(e->first, 0, m->particle_count - 1) &&
                             is_within(e->second, 0, m->particle_count - 1);
        if (is_pair) {
            exception_counts[e->first]++;
            exception_counts[e->second]++;
        }
        const bool counts = is_pair && has_direct_space;
        uses[k] = (Uses){counts, counts && e->epsilon != 0, counts};
    }
    drop_in_offsets(m->exception_offsets, m->exception_offset_count, uses, m->exception_count);
    for (int k = 0; k < m->exception_count; k++)
        drop_each(uses[k], &m->exceptions[k].charge_product, &m->exceptions[k].sigma,
                  &m->exceptions[k].epsilon);
}

cp_status cp_model_drop_unused(cp_model *model, bool has_direct_space, cp_error *error) {
    int *exception_counts = NULL;
    Uses *uses = NULL;
    TRY(ALLOCATE(error, exception_counts, model->particle_count));
    const cp_status status =
        ALLOCATE(error, uses, (size_t)model->particle_count + (size_t)model->exception_count);
    if (status == CP_OK) {
        drop_in_exceptions(model, has_direct_space, exception_counts, uses + model->particle_count);
        drop_in_particles(model, has_direct_space, exception_counts, uses);
    }
    /* An evaluation checks the values that it is given. The correction takes the defaults. */
    const bool reads_defaults =
        has_direct_space && corrects_dispersion(model) && cp_model_has_lj_offsets(model);
    for (int k = 0; k < model->global_count; k++)
        drop(reads_defaults, &model->global_defaults[k]);
    free(uses);
    free(exception_counts);
    return status;
}
