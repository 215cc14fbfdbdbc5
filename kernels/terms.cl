/* The physics of one pair, each term a pure function. docs/theory.md has the formulas.
 *
 * Charges carry the square root of the Coulomb constant. An atom's `lj` is, in x and y:
 *   Lorentz-Berthelot   2^(1/6) sigma / 2,  sqrt(12 epsilon)
 *   geometric           sqrt(12 C12),       sqrt(6 C6)
 *   table               its type,           1 unless the type's whole row is zero
 * so y is zero where the atom has no Lennard-Jones term. Its LJPME weights are z * w^k. */

/* The force on i is `force` times (position of i - position of j). */
typedef struct {
    real force, energy;
} Term;

typedef struct {
    real squared, inverse, inverse_squared;
} Distance;

/* Polynomials for the smooth long-range parts, highest power first. A count of 0 means no fit. */
typedef struct {
    real coefficient[2 * (COULOMB_FIT_TERMS + GRID_FIT_TERMS) + 1];
} Fits;

typedef struct {
    Potential potential;
    Fits fits;
    __global const real2 *coulomb_table; /* value and step to the next */
    __global const real4 *type_table;    /* 12 C12, 6 C6, 4 C4 */
    int type_count;
} Physics;

INLINE Distance distance_from(real squared) {
#if TEAM_USES_PTX && !REAL_IS_DOUBLE
    float inverse;
    __asm__("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(squared));
#else
    const real inverse = rsqrt(squared);
#endif
    return (Distance){squared, inverse, inverse * inverse};
}

INLINE real cube(real x) {
    return x * x * x;
}

/* Reads two polynomials of `terms` each, from `first` on: the force's and the energy's. */
INLINE Term fitted(const Physics *physics, const int first, const int terms, real r_squared) {
    const real *c = physics->fits.coefficient + first;
    const real x = r_squared - physics->potential.fit_centre;
    Term term = {c[0], c[terms]};
    UNROLL for (int k = 1; k < MAX_FIT_TERMS; k++) {
        if (k < terms)
            term = (Term){term.force * x + c[k], term.energy * x + c[terms + k]};
    }
    return term;
}

/* The series serve where the closed forms cancel. Their last term is below rounding at y = 1. */
#define SERIES_TERMS (REAL_IS_DOUBLE ? 18 : 10)

/* V = -erf(alpha r) / r, at any distance. */
INLINE Term coulomb_mesh_removal(real alpha, real r_squared) {
    const real y = alpha * alpha * r_squared;
    Term sum = {0, 0};
    if (y < 1) {
        real power = 2 / SQRT_PI;
        UNROLL for (int k = 0; k < SERIES_TERMS; k++) {
            sum.energy += power * ((real)1 / (real)(2 * k + 1));
            sum.force += power * ((real)2 / (real)(2 * k + 3));
            power *= y * ((real)-1 / (real)(k + 1));
        }
    } else {
        const real z = sqrt(y);
        sum.energy = erf(z) / z;
        sum.force = (sum.energy - 2 / SQRT_PI * exp(-y)) / y;
    }
    return (Term){-cube(alpha) * sum.force, -alpha * sum.energy};
}

/* V = (1 - g(r)) / r^6, at any distance. */
INLINE Term dispersion_mesh_removal(real alpha, real r_squared) {
    const real y = alpha * alpha * r_squared, gaussian = exp(-y);
    /* (e^-y times the exponential's series from its y^4 term on) / y^4 */
    real tail = 0;
    if (y < 1) {
        real power = gaussian / 24;
        UNROLL for (int k = 0; k < SERIES_TERMS; k++) {
            tail += power;
            power *= y * ((real)1 / (real)(k + 5));
        }
    } else {
        tail = (1 - gaussian * (1 + y * (1 + y * (REAL(0.5) + y / 6)))) / (y * y * y * y);
    }
    const real alpha6 = cube(alpha * alpha);
    return (Term){6 * alpha6 * alpha * alpha * tail, alpha6 * (gaussian / 6 + y * tail)};
}

INLINE Term reaction_field(Potential potential, real r_squared) {
    return (Term){-2 * potential.field_k, potential.field_k * r_squared};
}

/* Reads a pair outside the cutoff safely, though not rightly. */
INLINE real tabulated_force(const Physics *physics, Distance r) {
    const real place =
        fmin(r.squared * r.inverse, physics->potential.cutoff) * physics->potential.table_density;
    const real2 segment = physics->coulomb_table[(int)place];
    return segment.x + (place - trunc(place)) * segment.y;
}

/* What the electrostatics add to 1/r inside the cutoff. */
INLINE Term coulomb_screening(const Physics *physics, Distance r) {
    if (COULOMB == COULOMB_PLAIN)
        return (Term){0, 0};
    if (COULOMB == COULOMB_REACTION_FIELD)
        return reaction_field(physics->potential, r.squared);
    Term term = COULOMB_FIT_TERMS ? fitted(physics, 0, COULOMB_FIT_TERMS, r.squared)
                                  : coulomb_mesh_removal(physics->potential.alpha, r.squared);
    if (COULOMB == COULOMB_EWALD_TABLE)
        term.force = tabulated_force(physics, r);
    return term;
}

INLINE Term coulomb(const Physics *physics, real charge_product, Distance r) {
    const Term screening = coulomb_screening(physics, r);
    return (Term){charge_product * (r.inverse * r.inverse_squared + screening.force),
                  charge_product * (r.inverse + screening.energy + physics->potential.coulomb_shift)};
}

/* One power of the Lennard-Jones potential, V = C r^-p. */
typedef struct {
    real p;
    real coefficient; /* p C */
    real root;        /* r^(-p/2) */
    real plain;       /* p C r^-p */
} Power;

INLINE Power power_of(real p, real coefficient, real root) {
    return (Power){p, coefficient, root, coefficient * root * root};
}

/* From here to lennard_jones(), a Term's force is still to be divided by r^2. */
INLINE Term shifted(Power power, PowerModifier modifier) {
    return (Term){power.plain, (power.plain + power.coefficient * modifier.shift) * (1 / power.p)};
}

INLINE Term force_switched(Power power, PowerModifier modifier, real r, real depth) {
    const Term term = shifted(power, modifier);
    const real scale = power.coefficient * depth * depth;
    return (Term){term.force + scale * r * (modifier.a + modifier.b * depth),
                  term.energy -
                      scale * depth * (modifier.a * (1 / (real)3) + modifier.b * REAL(0.25) * depth)};
}

INLINE Term charmm_switched(Power power, PowerModifier modifier, real depth) {
    const real excess = power.root - modifier.b, scale = power.coefficient * modifier.a * excess;
    const Term inner = shifted(power, modifier);
    return (Term){depth > 0 ? scale * power.root : inner.force,
                  depth > 0 ? scale * excess * (1 / power.p) : inner.energy};
}

INLINE Term potential_switched(Term term, real inverse_width, real r, real depth) {
    const real x = depth * inverse_width, hump = x - x * x;
    const real value = 1 + cube(x) * (-10 + x * (15 - 6 * x)), slope = -30 * inverse_width * hump * hump;
    return (Term){value * term.force - slope * r * term.energy, value * term.energy};
}

INLINE Term modified(Power power, PowerModifier modifier, real r, real depth) {
    if (MODIFIER == MODIFIER_FORCE_SWITCH)
        return force_switched(power, modifier, r, depth);
    if (MODIFIER == MODIFIER_CHARMM_SWITCH)
        return charmm_switched(power, modifier, depth);
    return shifted(power, modifier);
}

INLINE Term difference(Term a, Term b) {
    return (Term){a.force - b.force, a.energy - b.energy};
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

INLINE Term lennard_jones(const Physics *physics, real4 lj_i, real4 lj_j, Distance r) {
    const Potential potential = physics->potential;
    const real3 c = combined(physics, lj_i, lj_j);
    const real inverse6 = cube(r.inverse_squared);
    Power repulsion = power_of(12, c.x, inverse6);
    Power dispersion = {6, c.y, r.inverse * r.inverse_squared, c.y * inverse6};
    if (RULE == RULE_LORENTZ_BERTHELOT) {
        /* Cheaper than the coefficients, which then drop out of the plain force. */
        const real radius = lj_i.x + lj_j.x, ratio6 = cube(radius * radius * r.inverse_squared);
        dispersion.plain = lj_i.y * lj_j.y * ratio6;
        repulsion.plain = dispersion.plain * ratio6;
    }

    const real length = r.squared * r.inverse, depth = fmax(length - potential.switch_start, (real)0);
    Term term = difference(modified(repulsion, potential.power12, length, depth),
                           modified(dispersion, potential.power6, length, depth));
    if (HAS_POWER4)
        term =
            difference(term, modified(power_of(4, c.z, r.inverse_squared), potential.power4, length, depth));
    if (MODIFIER == MODIFIER_POTENTIAL_SWITCH)
        term = potential_switched(term, potential.switch_inverse_width, length, depth);
    term.force *= r.inverse_squared;

    if (GRID != GRID_NONE) {
        const Term mesh = GRID_FIT_TERMS ? fitted(physics, 2 * COULOMB_FIT_TERMS, GRID_FIT_TERMS, r.squared)
                                         : dispersion_mesh_removal(potential.dispersion_alpha, r.squared);
        const real c6 = grid_c6(lj_i, lj_j);
        term = (Term){term.force + c6 * mesh.force, term.energy + c6 * (mesh.energy + potential.grid_shift)};
    }
    if (HAS_LJ_CUTOFF && !(r.squared < potential.lj_cutoff_squared))
        term = (Term){0, 0};
    return term;
}
