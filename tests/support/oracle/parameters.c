/* Offsets, mixing rules and defaults. */
#include "check.h"
#include "internal.h"

cp_particle *particles_at(const cp_model *model, const double *globals) {
    cp_particle *particles = test_alloc(model->particle_count, sizeof *particles);
    for (int i = 0; i < model->particle_count; i++)
        particles[i] = model->particles[i];
    for (int k = 0; k < model->particle_offset_count; k++) {
        cp_offset offset = model->particle_offsets[k];
        particles[offset.target].charge += globals[offset.global] * offset.charge;
        particles[offset.target].sigma += globals[offset.global] * offset.sigma;
        particles[offset.target].epsilon += globals[offset.global] * offset.epsilon;
    }
    return particles;
}

cp_exception *exceptions_at(const cp_model *model, const double *globals) {
    cp_exception *exceptions = test_alloc(model->exception_count, sizeof *exceptions);
    for (int e = 0; e < model->exception_count; e++)
        exceptions[e] = model->exceptions[e];
    for (int k = 0; k < model->exception_offset_count; k++) {
        cp_offset offset = model->exception_offsets[k];
        exceptions[offset.target].charge_product += globals[offset.global] * offset.charge;
        exceptions[offset.target].sigma += globals[offset.global] * offset.sigma;
        exceptions[offset.target].epsilon += globals[offset.global] * offset.epsilon;
    }
    return exceptions;
}

cp_type_pair lj_coefficients(double sigma, double epsilon) {
    double sigma6 = pow(sigma, 6);
    return (cp_type_pair){4 * epsilon * sigma6 * sigma6, 4 * epsilon * sigma6, 0};
}

static cp_type_pair mix(bool geometric, const cp_particle *a, const cp_particle *b) {
    double sigma = geometric ? sqrt(a->sigma * b->sigma) : (a->sigma + b->sigma) / 2;
    return lj_coefficients(sigma, sqrt(a->epsilon * b->epsilon));
}

cp_type_pair mixed_lj(const cp_model *model, const cp_particle *a, const cp_particle *b) {
    if (model->combination_rule == CP_TYPE_TABLE)
        return model->type_pairs[a->type * model->type_count + b->type];
    return mix(model->combination_rule == CP_GEOMETRIC, a, b);
}

cp_particle as_the_grid_sees(const cp_model *model, const cp_particle *particle) {
    if (model->combination_rule != CP_TYPE_TABLE)
        return *particle;
    cp_type_pair own = mixed_lj(model, particle, particle);
    if (model->grid_rule == CP_GRID_GEOMETRIC)
        return (cp_particle){.sigma = 1, .epsilon = own.c6 / 4};
    if (own.c6 == 0 || own.c12 == 0)
        return (cp_particle){0};
    return (cp_particle){.sigma = pow(own.c12 / own.c6, 1.0 / 6), .epsilon = own.c6 * own.c6 / (4 * own.c12)};
}

double grid_c6(const cp_model *model, const cp_particle *a, const cp_particle *b) {
    if (model->method != CP_LJPME)
        return 0;
    cp_particle first = as_the_grid_sees(model, a), second = as_the_grid_sees(model, b);
    return mix(model->grid_rule == CP_GRID_GEOMETRIC, &first, &second).c6;
}

cp_modifier lj_modifier(const cp_model *model) {
    if (model->method == CP_NO_CUTOFF)
        return CP_MODIFIER_NONE;
    if (model->lj_modifier != CP_MODIFIER_DEFAULT)
        return model->lj_modifier;
    if (model->method == CP_LJPME)
        return CP_POTENTIAL_SHIFT;
    return model->use_switch ? CP_POTENTIAL_SWITCH : CP_MODIFIER_NONE;
}

double lj_cutoff(const cp_model *model) {
    return model->lj_cutoff > 0 ? model->lj_cutoff : model->cutoff;
}

exclusion_table oracle_exclusions(const cp_model *model) {
    exclusion_table table = {test_alloc(model->particle_count + 1, sizeof(int)),
                             test_alloc(model->exception_count, 2 * sizeof(int))};
    for (int e = 0; e < model->exception_count; e++) {
        table.start[model->exceptions[e].first]++;
        table.start[model->exceptions[e].second]++;
    }
    for (int i = 0; i < model->particle_count; i++)
        table.start[i + 1] += table.start[i];
    for (int e = 0; e < model->exception_count; e++) {
        cp_exception exception = model->exceptions[e];
        table.partner[--table.start[exception.first]] = exception.second;
        table.partner[--table.start[exception.second]] = exception.first;
    }
    return table;
}

bool oracle_is_excluded(exclusion_table table, int i, int j) {
    for (int k = table.start[i]; k < table.start[i + 1]; k++)
        if (table.partner[k] == j)
            return true;
    return false;
}
