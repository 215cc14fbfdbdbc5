#include "terms/correction.h"

#include "device/error.h"
#include "model/method.h"
#include "terms/modifier.h"

#include <stdlib.h>

void cp_census_amend(const cp_model *model, Census *census, const cp_particle *particle, double count) {
    if (!corrects_dispersion(model))
        return;
    if (model->combination_rule == CP_TYPE_TABLE) {
        census->members[particle->type] += count;
        return;
    }
    const double sigma = particle->sigma, epsilon = particle->epsilon;
    double term = count * 2 * sqrt(epsilon);
    for (size_t k = 0; k < COUNT_OF(census->moments); k++) {
        census->moments[k] += term;
        term *= sigma;
    }
    census->own6 += count * 4 * epsilon * cube(square(sigma));
    census->own12 += count * 4 * epsilon * square(cube(square(sigma)));
}

cp_status cp_census_take(const cp_model *model, const cp_particle *particles, Census *census,
                         cp_error *error) {
    *census = (Census){0};
    if (!corrects_dispersion(model))
        return CP_OK;
    census->deficits =
        (cp_type_pair){cp_power_deficit(model, 12), cp_power_deficit(model, 6), cp_power_deficit(model, 4)};
    TRY(ALLOCATE(error, census->members, model->type_count));
    for (int i = 0; i < model->particle_count; i++)
        cp_census_amend(model, census, &particles[i], 1);
    return CP_OK;
}

void cp_census_free(Census *census) {
    free(census->members);
    *census = (Census){0};
}

/* The binomial theorem turns the sum over all ordered pairs into products of moments. */
static double sum_of_mean_sigma(const Census *census, int power) {
    double sum = 0;
    for (int k = 0; k <= power; k++)
        sum += ldexp(binomial(power, k) * census->moments[k] * census->moments[power - k], -power);
    return sum;
}

static cp_type_pair sum_by_table(const cp_model *model, const double *members) {
    cp_type_pair sum = {0};
    for (int i = 0; i < model->type_count; i++) {
        for (int j = i; j < model->type_count; j++) {
            const double pairs = i == j ? members[i] * (members[i] + 1) / 2 : members[i] * members[j];
            const cp_type_pair pair = model->type_pairs[i * model->type_count + j];
            sum.c12 += pairs * pair.c12;
            sum.c6 += pairs * pair.c6;
            sum.c4 += pairs * pair.c4;
        }
    }
    return sum;
}

/* Over the pairs i <= j. */
static cp_type_pair sum_coefficients(const cp_model *model, const Census *census) {
    double all12 = NAN, all6 = NAN;
    switch (model->combination_rule) {
    case CP_TYPE_TABLE:
        return sum_by_table(model, census->members);
    case CP_GEOMETRIC:
        all12 = square(census->moments[6]);
        all6 = square(census->moments[3]);
        break;
    case CP_LORENTZ_BERTHELOT:
        all12 = sum_of_mean_sigma(census, 12);
        all6 = sum_of_mean_sigma(census, 6);
        break;
    }
    return (cp_type_pair){(all12 + census->own12) / 2, (all6 + census->own6) / 2, 0};
}

double cp_census_correction(const cp_model *model, const Census *census) {
    if (!corrects_dispersion(model))
        return 0;
    const cp_type_pair sum = sum_coefficients(model, census), lost = census->deficits;
    return uniform_fluid_energy(model->particle_count,
                                sum.c12 * lost.c12 - sum.c6 * lost.c6 - sum.c4 * lost.c4);
}

cp_status cp_model_dispersion_correction(const cp_model *model, double *energy_times_volume,
                                         cp_error *error) {
    *energy_times_volume = 0;
    if (!corrects_dispersion(model))
        return CP_OK;
    cp_particle *particles = NULL;
    TRY(ALLOCATE(error, particles, model->particle_count));
    Census census = {0};
    cp_status status = cp_model_particles_at(model, model->global_defaults, particles, error);
    if (status == CP_OK)
        status = cp_census_take(model, particles, &census, error);
    if (status == CP_OK)
        *energy_times_volume = cp_census_correction(model, &census);
    cp_census_free(&census);
    free(particles);
    return status;
}
