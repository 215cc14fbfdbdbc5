/* The sum over all pairs and images, and over the exceptions. */
#include "internal.h"

#include <float.h>

/* The magnitudes of the parts of an energy, of its slope and of its curvature. Errors scale with these, and
 * not with what is left after the parts cancel. */
typedef struct {
    double energy, force, curvature;
    double approximation; /* a force error on top of rounding */
} sizes;

typedef struct {
    int i, j;
    vec3 apart;
} separation;

static void add_power(sizes *size, double coefficient, int power, double r) {
    double energy = fabs(coefficient) / pow(r, power);
    size->energy += energy;
    size->force += power * energy / r;
    size->curvature += power * (power + 1) * energy / (r * r);
}

/* A fit or a table of the mesh's force may be off by 1e-6 alpha^3 r. A table is no finer in double precision.
 */
static sizes coulomb_sizes(const oracle *o, const interaction *pair, double r) {
    sizes size = {0};
    add_power(&size, pair->charges, 1, r);
    if (o->model->method >= CP_EWALD) {
        double alpha = o->model->coulomb_mesh.alpha;
        double rounding = o->model->ewald_evaluation == CP_EWALD_TABULATED ? FLT_EPSILON : o->rounding;
        size.approximation = 8 * rounding * fabs(pair->charges) * alpha * alpha * fmax(alpha * r, 1);
    }
    return size;
}

/* A switch over a short distance is steeper than the potential that it switches. */
static sizes lj_sizes(const interaction *pair, double r) {
    sizes size = {0};
    add_power(&size, pair->lj.c12, 12, r);
    add_power(&size, fabs(pair->lj.c6) + pair->grid_c6, 6, r);
    add_power(&size, pair->lj.c4, 4, r);
    if (pair->in_switch) {
        double width = lj_cutoff(pair->model) - pair->model->switch_distance;
        size.force += 2 * size.energy / width;
        size.curvature += 6 * size.energy / (width * width);
    }
    return size;
}

static double squared(double x) {
    return x * x;
}

static double slope_of(potential *energy, const interaction *pair, wide r) {
    wide h = 2e-5L * r;
    return (double)((8 * (energy(pair, r + h) - energy(pair, r - h)) -
                     (energy(pair, r + 2 * h) - energy(pair, r - 2 * h))) /
                    (12 * h));
}

/* The force that stands for the potential's step at the cutoff. */
static double step_force(potential *form, interaction pair, double r, double cutoff) {
    double width = cutoff / 20, x = (cutoff - r) / width;
    if (isinf(cutoff) || x >= 1)
        return 0;
    pair.in_switch = is_in_switch(pair.model, cutoff);
    return (double)form(&pair, cutoff) * (6 - 18 * x + 12 * x * x) / width * pow(cutoff / r, 3);
}

/* A pair within rounding of its cutoff may count or not. */
static void add_pair(const oracle *o, cp_term term, potential *form, const interaction *pair, sizes size,
                     const separation *where, double cutoff) {
    expectation *result = o->result;
    double r = length(where->apart);
    if (r >= cutoff + o->position_error)
        return;
    double energy = (double)form(pair, r), slope = r > 0 ? slope_of(form, pair, r) : 0;
    double doubt = r > cutoff - o->position_error ? 1 : 0;

    double relative = ROUNDINGS * o->rounding;
    double force_error = relative * size.force + o->position_error * size.curvature + size.approximation;
    for (int end = 0; end < 2; end++) {
        allowance *error = &result->force_errors[end ? where->j : where->i];
        error->squares += squared(force_error);
        error->sum += doubt * fabs(slope);
    }
    result->term_errors[term].squares += squared(relative * size.energy + o->position_error * size.force);
    result->term_errors[term].sum += doubt * fabs(energy);
    /* The virial may be summed as positions times forces. */
    result->virial_error.squares += squared(force_error * r + 2 * o->position_error * size.force);
    result->virial_error.sum += doubt * fabs(slope) * r;

    if (r >= cutoff)
        return;
    result->terms[term] += energy;
    if (o->options.adds_cutoff_steps)
        slope -= step_force(form, *pair, r, cutoff);
    for (int a = 0; a < 3 && r > 0; a++) {
        double force = -slope * where->apart[a] / r;
        result->forces[where->i][a] += force;
        result->forces[where->j][a] -= force;
        for (int b = 0; b < 3; b++)
            result->virial[a][b] += force * where->apart[b];
    }
}

static interaction between(const oracle *o, int i, int j) {
    const cp_particle *a = &o->particles[i], *b = &o->particles[j];
    return (interaction){.model = o->model,
                         .charges = COULOMB_CONSTANT * a->charge * b->charge,
                         .lj = mixed_lj(o->model, a, b),
                         .grid_c6 = grid_c6(o->model, a, b)};
}

static void add_ordinary_pairs(const oracle *o) {
    const cp_model *model = o->model;
    bool cut = model->method != CP_NO_CUTOFF;
    double cutoff = cut ? model->cutoff : INFINITY, short_cutoff = cut ? lj_cutoff(model) : INFINITY;
    exclusion_table exclusions = oracle_exclusions(model);
    for (int i = 0; i < model->particle_count; i++)
        for (int j = 0; j < i; j++) {
            separation where = {.i = i, .j = j};
            if (!pair_within(o->sample, i, j, cutoff + o->position_error, where.apart) ||
                oracle_is_excluded(exclusions, i, j))
                continue;
            double r = length(where.apart);
            interaction pair = between(o, i, j);
            pair.in_switch = is_in_switch(model, r);
            if (pair.charges != 0)
                add_pair(o, CP_TERM_COULOMB, ordinary_coulomb, &pair, coulomb_sizes(o, &pair, r), &where,
                         cutoff);
            if (pair.lj.c12 != 0 || pair.lj.c6 != 0 || pair.lj.c4 != 0 || pair.grid_c6 != 0)
                add_pair(o, CP_TERM_LENNARD_JONES, ordinary_lj, &pair, lj_sizes(&pair, r), &where,
                         short_cutoff);
        }
}

/* With the periodic flag, whole box vectors come off in the order c, b, a. */
static separation exception_separation(const oracle *o, const cp_exception *exception) {
    separation where = {.i = exception->first, .j = exception->second};
    subtract(o->sample->positions[where.i], o->sample->positions[where.j], where.apart);
    for (int row = 2; row >= 0 && o->model->periodic_exceptions && is_periodic(o->model); row--) {
        const double *edge = o->sample->box.row[row];
        double cells = round(where.apart[row] / edge[row]);
        for (int axis = 0; axis < 3; axis++)
            where.apart[axis] -= cells * edge[axis];
    }
    return where;
}

static void add_exception(const oracle *o, const cp_exception *exception) {
    separation where = exception_separation(o, exception);
    double r = length(where.apart);
    interaction own = {.model = o->model,
                       .charges = COULOMB_CONSTANT * exception->charge_product,
                       .lj = lj_coefficients(exception->sigma, exception->epsilon)};
    if (own.charges != 0)
        add_pair(o, CP_TERM_COULOMB_14, plain_coulomb, &own, coulomb_sizes(o, &own, r), &where, INFINITY);
    if (exception->epsilon != 0)
        add_pair(o, CP_TERM_LENNARD_JONES_14, plain_lj, &own, lj_sizes(&own, r), &where, INFINITY);
}

/* These terms are smooth at r = 0, so their sizes stop growing below the distance 1 / alpha. */
static void add_mesh_exclusion(const oracle *o, const cp_exception *exception) {
    separation where = exception_separation(o, exception);
    double r = length(where.apart);
    interaction pair = between(o, where.i, where.j);
    pair.lj = (cp_type_pair){0};
    add_pair(o, CP_TERM_COULOMB, excluded_coulomb, &pair,
             coulomb_sizes(o, &pair, fmax(r, 1 / o->model->coulomb_mesh.alpha)), &where, INFINITY);
    if (o->model->method == CP_LJPME)
        add_pair(o, CP_TERM_LENNARD_JONES, excluded_lj, &pair,
                 lj_sizes(&pair, fmax(r, 1 / o->model->dispersion_mesh.alpha)), &where, INFINITY);
}

static void add_reaction_field_exclusions(const oracle *o) {
    const cp_model *model = o->model;
    for (int e = 0; e < model->exception_count; e++) {
        separation where = {.i = o->exceptions[e].first, .j = o->exceptions[e].second};
        interaction pair = between(o, where.i, where.j);
        if (pair_within(o->sample, where.i, where.j, model->cutoff + o->position_error, where.apart))
            add_pair(o, CP_TERM_COULOMB, excluded_coulomb, &pair, coulomb_sizes(o, &pair, model->cutoff),
                     &where, model->cutoff);
    }
    for (int i = 0; i < model->particle_count; i++) {
        interaction self = between(o, i, i);
        add_constant(o, CP_TERM_COULOMB, (double)excluded_coulomb(&self, 0) / 2);
    }
}

void add_direct_space(const oracle *o) {
    const cp_model *model = o->model;
    add_ordinary_pairs(o);
    for (int e = 0; e < model->exception_count; e++) {
        add_exception(o, &o->exceptions[e]);
        if (model->method >= CP_EWALD)
            add_mesh_exclusion(o, &o->exceptions[e]);
    }
    if (model->exclusions_use_reaction_field && model->method != CP_NO_CUTOFF && model->method < CP_EWALD)
        add_reaction_field_exclusions(o);
}
