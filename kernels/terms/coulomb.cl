/* Electrostatics. Charges carry the square root of the Coulomb constant, and travel with the positions. */

#if COULOMB < COULOMB_PLAIN || COULOMB > COULOMB_EWALD_TABLE
#error "coulomb_screening() lacks this form"
#endif

INLINE Interaction reaction_field(PairConstants potential, real r_squared) {
    return (Interaction){-2 * potential.field_k, potential.field_k * r_squared};
}

/* Reads a pair outside the cutoff safely, though not rightly. */
INLINE real tabulated_force(const Physics *physics, Distance r) {
    const real place =
        fmin(r.squared * r.inverse, physics->potential.cutoff) * physics->potential.table_density;
    const real2 segment = physics->coulomb_table[(int)place];
    return segment.x + (place - trunc(place)) * segment.y;
}

/* What the electrostatics add to 1/r inside the cutoff. */
INLINE Interaction coulomb_screening(const Physics *physics, Distance r) {
    if (COULOMB == COULOMB_PLAIN)
        return (Interaction){0, 0};
    if (COULOMB == COULOMB_REACTION_FIELD)
        return reaction_field(physics->potential, r.squared);
    Interaction term = COULOMB_FIT_TERMS ? fitted(physics, 0, COULOMB_FIT_TERMS, r.squared)
                                         : coulomb_mesh_removal(physics->potential.alpha, r.squared);
    if (COULOMB == COULOMB_EWALD_TABLE)
        term.force = tabulated_force(physics, r);
    return term;
}

INLINE Interaction coulomb(const Physics *physics, real charge_product, Distance r) {
    const Interaction screening = coulomb_screening(physics, r);
    return (Interaction){charge_product * (r.inverse * r.inverse_squared + screening.force),
                         charge_product * (r.inverse + screening.energy + physics->potential.coulomb_shift)};
}
