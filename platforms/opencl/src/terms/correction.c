#include "terms/correction.h"

#include "model/method.h"
#include "terms/modifier.h"

void cp_correction_amend(const cp_model *model, CorrectionSums *sums, const cp_particle *particle,
                         double count) {
    if (!corrects_dispersion(model))
        return;
    if (model->combination_rule == CP_TYPE_TABLE) {
        sums->members[particle->type] += count;
        return;
    }
    const double sigma = particle->sigma, epsilon = particle->epsilon;
    double term = count * 2 * sqrt(epsilon);
    for (size_t k = 0; k < COUNT_OF(sums->moments); k++) {
        sums->moments[k] += term;
        term *= sigma;
    }
    sums->own6 += count * 4 * epsilon * cube(square(sigma));
    sums->own12 += count * 4 * epsilon * square(cube(square(sigma)));
}

cp_status cp_correction_sum(Pool *pool, const cp_model *model, const cp_particle *particles,
                            CorrectionSums *sums, cp_error *error) {
    *sums = (CorrectionSums){0};
    if (!corrects_dispersion(model))
        return CP_OK;
    sums->deficits =
        (cp_type_pair){cp_power_deficit(model, 12), cp_power_deficit(model, 6), cp_power_deficit(model, 4)};
    TRY(ALLOCATE_IN(pool, error, sums->members, model->type_count));
    for (int i = 0; i < model->particle_count; i++)
        cp_correction_amend(model, sums, &particles[i], 1);
    return CP_OK;
}

/* The binomial theorem turns the sum over all ordered pairs into products of moments. */
static double sum_of_mean_sigma(const CorrectionSums *sums, int power) {
    double sum = 0;
    for (int k = 0; k <= power; k++)
        sum += ldexp(binomial(power, k) * sums->moments[k] * sums->moments[power - k], -power);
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
static cp_type_pair sum_coefficients(const cp_model *model, const CorrectionSums *sums) {
    double all12 = NAN, all6 = NAN;
    switch (model->combination_rule) {
    case CP_TYPE_TABLE:
        return sum_by_table(model, sums->members);
    case CP_GEOMETRIC:
        all12 = square(sums->moments[6]);
        all6 = square(sums->moments[3]);
        break;
    case CP_LORENTZ_BERTHELOT:
        all12 = sum_of_mean_sigma(sums, 12);
        all6 = sum_of_mean_sigma(sums, 6);
        break;
    }
    return (cp_type_pair){(all12 + sums->own12) / 2, (all6 + sums->own6) / 2, 0};
}

double cp_correction_energy(const cp_model *model, const CorrectionSums *sums) {
    if (!corrects_dispersion(model))
        return 0;
    const cp_type_pair sum = sum_coefficients(model, sums), lost = sums->deficits;
    return uniform_fluid_energy(model->particle_count,
                                sum.c12 * lost.c12 - sum.c6 * lost.c6 - sum.c4 * lost.c4);
}

static cp_status sum_at_defaults(Pool *pool, const cp_model *model, double *energy_times_volume,
                                 cp_error *error) {
    cp_particle *particles;
    CorrectionSums sums;
    TRY(ALLOCATE_IN(pool, error, particles, model->particle_count));
    TRY(cp_model_particles_at(model, model->global_defaults, particles, error));
    TRY(cp_correction_sum(pool, model, particles, &sums, error));
    *energy_times_volume = cp_correction_energy(model, &sums);
    return CP_OK;
}

cp_status cp_model_dispersion_correction(const cp_model *model, double *energy_times_volume,
                                         cp_error *error) {
    Pool scratch = {0};
    *energy_times_volume = 0;
    if (!corrects_dispersion(model))
        return CP_OK;
    return cp_pool_release_after(&scratch, sum_at_defaults(&scratch, model, energy_times_volume, error));
}
