/* The Lennard-Jones term. An atom's `lj` is, in x and y:
 *   Lorentz-Berthelot   2^(1/6) sigma / 2,  sqrt(12 epsilon)
 *   geometric           sqrt(12 C12),       sqrt(6 C6)
 *   table               its type,           1 unless the type's whole row is zero
 * so y is zero where the atom has no Lennard-Jones term. Its LJPME weights are z * w^k.
 * modifier.c names the function that MODIFIED stands for. */

#if RULE < RULE_LORENTZ_BERTHELOT || RULE > RULE_TABLE || GRID < GRID_NONE || GRID > GRID_LORENTZ_BERTHELOT
#error "combined() or grid_c6() lacks this rule"
#endif

/* One power of the Lennard-Jones potential, V = C r^-p. */
typedef struct {
    real p;
    real coefficient; /* p C */
    real root;        /* r^(-p/2) */
    real unmodified;  /* p C r^-p */
} Power;

INLINE Power power_of(real p, real coefficient, real root) {
    return (Power){p, coefficient, root, coefficient * root * root};
}

/* From here to lennard_jones(), an Interaction's force is still to be divided by r^2. */
INLINE Interaction shifted(Power power, PowerModifier modifier, real r, real depth) {
    return (Interaction){power.unmodified,
                         (power.unmodified + power.coefficient * modifier.shift) * (1 / power.p)};
}

INLINE Interaction force_switched(Power power, PowerModifier modifier, real r, real depth) {
    const Interaction term = shifted(power, modifier, r, depth);
    const real scale = power.coefficient * depth * depth;
    return (Interaction){term.force + scale * r * (modifier.a + modifier.b * depth),
                         term.energy -
                             scale * depth * (modifier.a * (1 / (real)3) + modifier.b * REAL(0.25) * depth)};
}

INLINE Interaction charmm_switched(Power power, PowerModifier modifier, real r, real depth) {
    const real excess = power.root - modifier.b, scale = power.coefficient * modifier.a * excess;
    const Interaction inner = shifted(power, modifier, r, depth);
    return (Interaction){depth > 0 ? scale * power.root : inner.force,
                         depth > 0 ? scale * excess * (1 / power.p) : inner.energy};
}

INLINE Interaction potential_switched(Interaction term, real inverse_width, real r, real depth) {
    const real x = depth * inverse_width, hump = x - x * x;
    const real value = 1 + cube(x) * (-10 + x * (15 - 6 * x)), slope = -30 * inverse_width * hump * hump;
    return (Interaction){value * term.force - slope * r * term.energy, value * term.energy};
}

INLINE Interaction difference(Interaction a, Interaction b) {
    return (Interaction){a.force - b.force, a.energy - b.energy};
}

/* 12 C12, 6 C6 and 4 C4. */
INLINE real3 combined(const Physics *physics, real4 lj_i, real4 lj_j) {
    if (RULE == RULE_TABLE)
        return physics->type_table[(int)lj_i.x * physics->type_count + (int)lj_j.x].xyz;
    if (RULE == RULE_GEOMETRIC)
        return (real3)(lj_i.xy * lj_j.xy, 0);
    const real radius = lj_i.x + lj_j.x, radius6 = cube(radius * radius), c6 = lj_i.y * lj_j.y * radius6;
    return (real3)(c6 * radius6, c6, 0);
}

INLINE real grid_c6(real4 lj_i, real4 lj_j) {
    const real radius = lj_i.w + lj_j.w;
    return lj_i.z * lj_j.z * (GRID == GRID_LORENTZ_BERTHELOT ? cube(radius * radius) : 1);
}

INLINE Interaction lennard_jones(const Physics *physics, real4 lj_i, real4 lj_j, Distance r) {
    const PairConstants potential = physics->potential;
    const real3 c = combined(physics, lj_i, lj_j);
    const real inverse6 = cube(r.inverse_squared);
    Power repulsion = power_of(12, c.x, inverse6);
    Power dispersion = {6, c.y, r.inverse * r.inverse_squared, c.y * inverse6};
    if (RULE == RULE_LORENTZ_BERTHELOT) {
        /* Cheaper than the coefficients, which then drop out of the unmodified force. */
        const real radius = lj_i.x + lj_j.x, ratio6 = cube(radius * radius * r.inverse_squared);
        dispersion.unmodified = lj_i.y * lj_j.y * ratio6;
        repulsion.unmodified = dispersion.unmodified * ratio6;
    }

    const real length = r.squared * r.inverse, depth = fmax(length - potential.switch_start, (real)0);
    Interaction term = difference(MODIFIED(repulsion, potential.power12, length, depth),
                                  MODIFIED(dispersion, potential.power6, length, depth));
    if (HAS_POWER4)
        term =
            difference(term, MODIFIED(power_of(4, c.z, r.inverse_squared), potential.power4, length, depth));
    if (SWITCHES_POTENTIAL)
        term = potential_switched(term, potential.switch_inverse_width, length, depth);
    term.force *= r.inverse_squared;

    if (GRID != GRID_NONE) {
        const Interaction mesh = GRID_FIT_TERMS
                                     ? fitted(physics, 2 * COULOMB_FIT_TERMS, GRID_FIT_TERMS, r.squared)
                                     : dispersion_mesh_removal(potential.dispersion_alpha, r.squared);
        const real c6 = grid_c6(lj_i, lj_j);
        term = (Interaction){term.force + c6 * mesh.force,
                             term.energy + c6 * (mesh.energy + potential.grid_shift)};
    }
    if (HAS_LJ_CUTOFF && !(r.squared < potential.lj_cutoff_squared))
        term = (Interaction){0, 0};
    return term;
}

typedef real4 TERM(First), TERM(Second);

INLINE real4 TERM(first)(const Physics *physics, int slot) {
    return atom_value(physics, TERM_COLUMN, slot);
}

INLINE real4 TERM(second)(const Physics *physics, int slot) {
    return atom_value(physics, TERM_COLUMN, slot);
}

INLINE real TERM(presence)(const Physics *physics, int slot) {
    return atom_value(physics, TERM_COLUMN, slot).y;
}

INLINE real TERM(cutoff_squared)(const Physics *physics) {
    return physics->potential.cutoff_squared;
}

INLINE real TERM(end_squared)(const Physics *physics) {
    return HAS_LJ_CUTOFF ? physics->potential.lj_cutoff_squared : physics->potential.cutoff_squared;
}

INLINE Interaction TERM(pair)(const Physics *physics, real4 first, real4 second, Distance r,
                              real *derivatives) {
    return lennard_jones(physics, first, second, r);
}
