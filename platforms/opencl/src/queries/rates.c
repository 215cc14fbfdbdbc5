#include "queries/rates.h"

#include "terms/splitting.h"

/* How an offset moves the packed parameters; see packing.h. Epsilon is not zero. */
static void lennard_jones_rates(const Flavour *flavour, const cp_particle *particle, const cp_offset *offset,
                                double rates[4]) {
    const double sigma = particle->sigma, root = sqrt(particle->epsilon),
                 root_rate = offset->epsilon / (2 * root);
    const double rate3 = root_rate * cube(sigma) + 3 * root * square(sigma) * offset->sigma,
                 rate6 = root_rate * pow(sigma, 6) + 6 * root * pow(sigma, 5) * offset->sigma;
    const bool is_geometric = flavour->rule == RULE_GEOMETRIC,
               has_powers = flavour->grid == GRID_LORENTZ_BERTHELOT;
    rates[0] = is_geometric ? sqrt(48) * rate6 : pow(2, 1 / 6.0) * offset->sigma / 2;
    rates[1] = is_geometric ? sqrt(24) * rate3 : sqrt(12) * root_rate;
    rates[2] = 2 * (has_powers ? root_rate : rate3);
    rates[3] = has_powers ? offset->sigma / 2 : 0;
}

/* The atom puts z w^power on the dispersion grid's planes. */
static void add_dispersion_grid(const Nonbonded *force, const cp_particle *particle, ParticleRates *rates) {
    const cp_model *model = &force->parameters.model;
    double lj[4];
    cp_pack_lennard_jones(model, &force->flavour, force->parameters.type_is_active, particle, lj);
    const double z = lj[2], w = lj[3], z_rate = rates->slopes[3], w_rate = rates->slopes[4];
    for (int power = 0; power < plane_count(force) - 1; power++)
        rates->potentials[1 + power] =
            z_rate * pow(w, power) + (power > 0 ? w_rate * z * power * pow(w, power - 1) : 0);
    rates->constant +=
        dispersion_self_energy(&force->flavour, own_grid_c6_rate(&force->flavour, lj, rates->slopes + 1));
}

/* With the self and background terms. */
static void add_reciprocal(const Question *question, const cp_particle *particle, double charge_rate,
                           ParticleRates *rates) {
    const Nonbonded *force = question->force;
    const Flavour *flavour = &force->flavour;
    rates->potentials[0] = rates->slopes[0];
    rates->constant +=
        ewald_self_energy(flavour, 2 * particle->charge * charge_rate) +
        2 * background_energy(flavour, question->volume, force->parameters.totals.charge, charge_rate);
    if (flavour->grid != GRID_NONE)
        add_dispersion_grid(force, particle, rates);
}

static cp_status rates_of_particle(const Question *question, const cp_offset *offset, ParticleRates *rates,
                                   cp_error *error) {
    const Flavour *flavour = &question->force->flavour;
    const cp_particle *particle = &question->force->parameters.particles[offset->target];
    *rates = (ParticleRates){
        .global = offset->global, .particle = offset->target, .slopes = {packed_charge(offset->charge)}};
    if (particle->epsilon <= 0)
        REQUIRE(
            offset->epsilon == 0 || !(question->direct || flavour->grid != GRID_NONE),
            "the derivative by '%s' is infinite: it changes the epsilon of particle %d, which is now zero, "
            "and a pair's energy goes as the square root of that. Use a soft-core force for this end state",
            question->names[offset->global], offset->target);
    else if (offset->sigma != 0 || offset->epsilon != 0)
        lennard_jones_rates(flavour, particle, offset, rates->slopes + 1);
    if (question->direct && flavour->exclusions_feel_field)
        rates->constant = field_self_energy(flavour, 2 * particle->charge * offset->charge);
    if (question->reciprocal)
        add_reciprocal(question, particle, offset->charge, rates);
    return CP_OK;
}

cp_status cp_particle_rates(const Question *question, ParticleRates *rates, cp_error *error) {
    const cp_model *model = &question->force->parameters.model;
    for (int k = 0; k < model->particle_offset_count; k++) {
        if (is_wanted(question, &model->particle_offsets[k]))
            TRY(rates_of_particle(question, &model->particle_offsets[k], rates++, error));
    }
    return CP_OK;
}

void cp_exception_rates(const Question *question, cp_exception *scratch, ExceptionRates *rates) {
    const cp_model *model = &question->force->parameters.model;
    const cp_offset *offsets = model->exception_offsets, *end = offsets + model->exception_offset_count;
    const double *globals = question->force->parameters.globals;
    for (const cp_offset *offset = offsets; offset < end; offset++)
        scratch[offset->target] = model->exceptions[offset->target];
    for (const cp_offset *offset = offsets; offset < end; offset++) {
        scratch[offset->target].sigma += globals[offset->global] * offset->sigma;
        scratch[offset->target].epsilon += globals[offset->global] * offset->epsilon;
    }
    for (const cp_offset *offset = offsets; offset < end; offset++) {
        if (!is_wanted(question, offset))
            continue;
        const double sigma = scratch[offset->target].sigma, sigma5 = square(sigma) * cube(sigma);
        const double by_epsilon = 4 * offset->epsilon * sigma5 * sigma,
                     by_sigma = 24 * scratch[offset->target].epsilon * offset->sigma * sigma5;
        *rates++ = (ExceptionRates){.global = offset->global,
                                    .exception = offset->target,
                                    .coulomb = COULOMB_CONSTANT * offset->charge,
                                    .dispersion = -(by_epsilon + by_sigma),
                                    .repulsion = (by_epsilon + 2 * by_sigma) * sigma5 * sigma};
    }
}
