#include "check.h"
#include "internal.h"

#include <float.h>

/* Forces and sums on the device are integers in units of 2^-32, and each addition may lose one unit. */
static const double FIXED_POINT_UNIT = 0x1p-32;
enum { ADDITIONS_PER_ATOM = 128 };

/* In double precision the oracle's own differences and constants are good to about 1e-12. */
double oracle_rounding(cp_precision precision) {
    return precision == CP_DOUBLE ? 1e-12 : FLT_EPSILON;
}

double oracle_position_error(cp_precision precision, double extent) {
    return 2 * oracle_rounding(precision) * extent;
}

void add_constant(const oracle *o, cp_term term, double energy) {
    o->result->terms[term] += energy;
    o->result->term_errors[term].sum += 2 * o->rounding * fabs(energy);
}

void add_inverse_volume_term(const oracle *o, cp_term term, double energy_times_volume) {
    double energy = energy_times_volume / cell_volume(&o->sample->box);
    add_constant(o, term, energy);
    for (int axis = 0; axis < 3; axis++)
        o->result->virial[axis][axis] += energy;
    o->result->virial_error.sum += ROUNDINGS * o->rounding * fabs(energy);
}

/* A bias, such as that of a rounded parameter, scales a whole sum. */
static void total_up(const oracle *o) {
    expectation *result = o->result;
    double bias = ROUNDINGS * o->rounding, per_atom = ADDITIONS_PER_ATOM * FIXED_POINT_UNIT;
    for (int i = 0; i < result->count; i++)
        result->force_errors[i].sum += per_atom;
    for (int term = 0; term < CP_TERM_COUNT; term++) {
        if (result->term_errors[term].squares > 0)
            result->term_errors[term].sum += per_atom * result->count;
        result->term_errors[term].sum += bias * fabs(result->terms[term]);
        result->energy += result->terms[term];
        result->energy_error += allowed(result->term_errors[term]);
    }
    result->virial_error.sum += per_atom * result->count;
    for (int axis = 0; axis < 3; axis++)
        result->virial_error.sum += bias * fabs(result->virial[axis][axis]) / 3;
}

expectation oracle_evaluate(const sample *s, oracle_options options) {
    const cp_model *model = &s->model;
    expectation result = {.count = model->particle_count,
                          .forces = test_alloc(model->particle_count, sizeof(vec3)),
                          .force_errors = test_alloc(model->particle_count, sizeof(allowance))};
    const double *globals = s->globals ? s->globals : model->global_defaults;
    if (options.extent == 0)
        options.extent = sample_extent(s);
    oracle o = {.sample = s,
                .model = model,
                .particles = particles_at(model, globals),
                .exceptions = exceptions_at(model, globals),
                .options = options,
                .rounding = oracle_rounding(options.precision),
                .position_error = oracle_position_error(options.precision, options.extent),
                .result = &result};
    if (options.groups & DIRECT_GROUP) {
        add_direct_space(&o);
        if (is_periodic(model))
            add_inverse_volume_term(&o, CP_TERM_DISPERSION_CORRECTION, oracle_dispersion_correction(model));
    }
    if (options.groups & RECIPROCAL_GROUP && model->method >= CP_EWALD)
        add_reciprocal_space(&o);
    total_up(&o);
    return result;
}
