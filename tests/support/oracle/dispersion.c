/* The dispersion correction, by integrating the potentials themselves. */
#include "internal.h"

enum { PANELS = 200 };

typedef wide integrand(const cp_model *model, int power, wide x);

/* Three-point Gauss-Legendre on each panel; it never touches the ends. */
static wide integrate(integrand *f, const cp_model *model, int power, wide low, wide high) {
    wide width = (high - low) / PANELS, offset = width / 2 * sqrtl(0.6L), sum = 0;
    for (int panel = 0; panel < PANELS; panel++) {
        wide middle = low + (panel + 0.5L) * width;
        sum += 5 * f(model, power, middle - offset) + 8 * f(model, power, middle) +
               5 * f(model, power, middle + offset);
    }
    return sum * width / 18;
}

static wide lost_in_switch(const cp_model *model, int power, wide r) {
    return (powl(r, -power) - modified_power(model, power, r, true)) * r * r;
}

/* Beyond the cutoff, in the variable u = 1 / r. */
static wide lost_in_tail(const cp_model *model, int power, wide u) {
    (void)model;
    return powl(u, power - 4);
}

/* Below the switch the two potentials differ by a constant. */
static double lost_in_all(const cp_model *model, int power) {
    wide cutoff = lj_cutoff(model);
    wide inner = is_in_switch(model, INFINITY) ? model->switch_distance : cutoff;
    wide lost = integrate(lost_in_tail, model, power, 0, 1 / cutoff);
    if (inner > 0)
        lost += (powl(cutoff, -power) - modified_power(model, power, cutoff, false)) * powl(inner, 3) / 3;
    if (inner < cutoff)
        lost += integrate(lost_in_switch, model, power, inner, cutoff);
    return (double)lost;
}

double oracle_dispersion_correction(const cp_model *model) {
    if (!model->dispersion_correction || !is_periodic(model) || model->method == CP_LJPME)
        return 0;
    const cp_particle *particles = particles_at(model, model->global_defaults);
    wide c12 = 0, c6 = 0, c4 = 0;
    for (int i = 0; i < model->particle_count; i++)
        for (int j = 0; j <= i; j++) {
            cp_type_pair pair = mixed_lj(model, &particles[i], &particles[j]);
            c12 += pair.c12;
            c6 += pair.c6;
            c4 += pair.c4;
        }
    double count = model->particle_count, pairs = count * (count + 1) / 2;
    wide sum = c12 * lost_in_all(model, 12) - c6 * lost_in_all(model, 6) - c4 * lost_in_all(model, 4);
    return count > 0 ? 2 * M_PI * count * count * (double)sum / pairs : 0;
}
