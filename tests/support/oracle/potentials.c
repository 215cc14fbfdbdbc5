/* The pair energies inside their cutoffs. */
#include "internal.h"

static wide to_the(wide base, int power) {
    wide result = 1;
    for (int k = 0; k < power; k++)
        result *= base;
    return result;
}

wide plain_coulomb(const interaction *pair, wide r) {
    return pair->charges / r;
}

wide plain_lj(const interaction *pair, wide r) {
    return pair->lj.c12 / to_the(r, 12) - pair->lj.c6 / to_the(r, 6) - pair->lj.c4 / to_the(r, 4);
}

static wide reaction_field(const cp_model *model, wide r) {
    wide dielectric = model->cutoff_electrostatics == CP_PLAIN_CUTOFF ? 1 : model->reaction_field_dielectric;
    wide cutoff = model->cutoff;
    wide k = (dielectric - 1) / ((2 * dielectric + 1) * to_the(cutoff, 3));
    wide c = model->coulomb_modifier == CP_MODIFIER_NONE ? 0 : 1 / cutoff + k * cutoff * cutoff;
    return k * r * r - c;
}

wide ordinary_coulomb(const interaction *pair, wide r) {
    const cp_model *model = pair->model;
    if (model->method == CP_NO_CUTOFF)
        return plain_coulomb(pair, r);
    if (model->method < CP_EWALD)
        return pair->charges * (1 / r + reaction_field(model, r));
    double alpha = model->coulomb_mesh.alpha;
    double shift =
        model->coulomb_modifier == CP_POTENTIAL_SHIFT ? erfc(alpha * model->cutoff) / model->cutoff : 0;
    return pair->charges * (erfcl(alpha * r) / r - shift);
}

wide excluded_coulomb(const interaction *pair, wide r) {
    if (pair->model->method < CP_EWALD)
        return pair->charges * reaction_field(pair->model, r);
    double alpha = pair->model->coulomb_mesh.alpha;
    return -pair->charges * (r > 0 ? erfl(alpha * r) / r : 2 * alpha / sqrt(M_PI));
}

bool is_in_switch(const cp_model *model, double r) {
    return lj_modifier(model) >= CP_POTENTIAL_SWITCH && r > model->switch_distance;
}

/* The integral from the switch distance of the cubic that GROMACS adds to the force of r^-p. */
static wide force_switch_term(int p, wide on, wide off, wide t) {
    wide width = off - on;
    wide a = ((p + 1) * on - (p + 4) * off) / (to_the(off, p + 2) * to_the(width, 2));
    wide b = -((p + 1) * on - (p + 3) * off) / (to_the(off, p + 2) * to_the(width, 3));
    return p * (a * to_the(t, 3) / 3 + b * to_the(t, 4) / 4);
}

wide modified_power(const cp_model *model, int power, wide r, bool in_switch) {
    wide on = model->switch_distance, off = lj_cutoff(model), plain = 1 / to_the(r, power);
    wide t = in_switch ? r - on : 0;
    int half = power / 2;
    switch (lj_modifier(model)) {
    case CP_POTENTIAL_SHIFT:
        return plain - 1 / to_the(off, power);
    case CP_POTENTIAL_SWITCH: {
        wide x = t / (off - on);
        return plain * (1 - 10 * to_the(x, 3) + 15 * to_the(x, 4) - 6 * to_the(x, 5));
    }
    case CP_FORCE_SWITCH:
        return plain - force_switch_term(power, on, off, t) -
               (1 / to_the(off, power) - force_switch_term(power, on, off, off - on));
    case CP_CHARMM_FORCE_SWITCH:
        if (!in_switch)
            return plain - 1 / to_the(on * off, half);
        return to_the(off, half) / (to_the(off, half) - to_the(on, half)) *
               to_the(1 / to_the(r, half) - 1 / to_the(off, half), 2);
    default:
        return plain;
    }
}

/* (1 - g(r)) / r^6, from the tail of the exponential's series where the difference would cancel. */
static wide mesh_dispersion(wide alpha, wide r) {
    wide y = alpha * alpha * r * r;
    if (y > 1)
        return (1 - expl(-y) * (1 + y + y * y / 2)) / to_the(r, 6);
    wide tail = 0, term = 1.0L / 6;
    for (int n = 4; n < 26; n++) {
        tail += term;
        term *= y / n;
    }
    return to_the(alpha, 6) * expl(-y) * tail;
}

wide excluded_lj(const interaction *pair, wide r) {
    return pair->grid_c6 * mesh_dispersion(pair->model->dispersion_mesh.alpha, r);
}

wide ordinary_lj(const interaction *pair, wide r) {
    const cp_model *model = pair->model;
    wide energy = pair->lj.c12 * modified_power(model, 12, r, pair->in_switch) -
                  pair->lj.c6 * modified_power(model, 6, r, pair->in_switch);
    if (pair->lj.c4 != 0)
        energy -= pair->lj.c4 * modified_power(model, 4, r, pair->in_switch);
    if (model->method != CP_LJPME)
        return energy;
    bool shifted = lj_modifier(model) == CP_POTENTIAL_SHIFT;
    return energy + excluded_lj(pair, r) - (shifted ? excluded_lj(pair, lj_cutoff(model)) : 0);
}
