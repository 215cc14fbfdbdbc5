/* The dispersion correction. Its sums run over the pairs i <= j, and take time linear in the particles. */
#include "error.h"
#include "method.h"
#include "modifier.h"
#include "offsets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The binomial theorem turns the sum over all ordered pairs into products of moments. */
static cp_type_pair sum_by_rule(const cp_model *model, const cp_particle *particles) {
    double moment[13] = {0}, own12 = 0, own6 = 0;
    for (int i = 0; i < model->particle_count; i++) {
        const double sigma = particles[i].sigma, epsilon = particles[i].epsilon;
        double term = 2 * sqrt(epsilon);
        for (int k = 0; k <= 12; k++) {
            moment[k] += term;
            term *= sigma;
        }
        own6 += 4 * epsilon * cube(square(sigma));
        own12 += 4 * epsilon * square(cube(square(sigma)));
    }
    double all12 = square(moment[6]), all6 = square(moment[3]);
    if (model->combination_rule == CP_LORENTZ_BERTHELOT) {
        all12 = all6 = 0;
        for (int k = 0; k <= 12; k++)
            all12 += ldexp(binomial(12, k) * moment[k] * moment[12 - k], -12);
        for (int k = 0; k <= 6; k++)
            all6 += ldexp(binomial(6, k) * moment[k] * moment[6 - k], -6);
    }
    return (cp_type_pair){(all12 + own12) / 2, (all6 + own6) / 2, 0};
}

static cp_status sum_by_rule_at_defaults(const cp_model *model, cp_type_pair *sum, cp_error *error) {
    cp_particle *particles = NULL;
    TRY(ALLOCATE(error, particles, model->particle_count));
    memcpy(particles, model->particles, (size_t)model->particle_count * sizeof *particles);
    const cp_status status = cp_offset_particles(model, model->global_defaults, particles, error);
    if (status == CP_OK)
        *sum = sum_by_rule(model, particles);
    free(particles);
    return status;
}

static cp_status sum_by_table(const cp_model *model, cp_type_pair *sum, cp_error *error) {
    double *members = NULL;
    TRY(ALLOCATE(error, members, model->type_count));
    for (int i = 0; i < model->particle_count; i++)
        members[model->particles[i].type]++;
    for (int i = 0; i < model->type_count; i++) {
        for (int j = i; j < model->type_count; j++) {
            const double pairs = i == j ? members[i] * (members[i] + 1) / 2 : members[i] * members[j];
            const cp_type_pair pair = model->type_pairs[i * model->type_count + j];
            sum->c12 += pairs * pair.c12;
            sum->c6 += pairs * pair.c6;
            sum->c4 += pairs * pair.c4;
        }
    }
    free(members);
    return CP_OK;
}

cp_status cp_model_dispersion_correction(const cp_model *model, double *energy_times_volume,
                                         cp_error *error) {
    *energy_times_volume = 0;
    if (!corrects_dispersion(model))
        return CP_OK;
    cp_type_pair sum = {0};
    TRY(model->combination_rule == CP_TYPE_TABLE ? sum_by_table(model, &sum, error)
                                                 : sum_by_rule_at_defaults(model, &sum, error));
    const double count = model->particle_count;
    const double integral = sum.c12 * cp_power_deficit(model, 12) - sum.c6 * cp_power_deficit(model, 6) -
                            sum.c4 * cp_power_deficit(model, 4);
    *energy_times_volume = 2 * PI * square(count) * integral / (count * (count + 1) / 2);
    return CP_OK;
}
