/* What one wave contributes to a reciprocal-space sum. Wave vectors leave out the factor 2 pi. */

typedef struct {
    real value;  /* energy per squared structure factor */
    real strain; /* 2 d(value)/d(k^2), which gives the virial */
} Response;

INLINE Influence influence_in(Triangle inverse_box, Influence given) {
    return (Influence){given.scale * (inverse_box.ax * inverse_box.by * inverse_box.cz), given.exponent};
}

INLINE Response coulomb_response(Influence influence, real k_squared) {
    if (k_squared == 0)
        return (Response){0, 0};
    const real inverse = 1 / k_squared;
    const real value = influence.scale * exp(-influence.exponent * k_squared) * inverse;
    return (Response){value, -2 * value * (influence.exponent + inverse)};
}

INLINE Response dispersion_response(Influence influence, real k_squared) {
    const real b_squared = influence.exponent * k_squared, b = sqrt(b_squared);
    const real gaussian = exp(-b_squared), excess = SQRT_PI * b * erfc(b) - gaussian;
    return (Response){influence.scale * (gaussian + 2 * b_squared * excess),
                      6 * influence.scale * influence.exponent * excess};
}

/* `intensity` is the squared structure factor, with the wave's multiplicity. */
INLINE void tally_wave(Tally *tally, int kind, bool is_dispersion, real3 k, Response response,
                       real intensity) {
    const real energy = response.value * intensity;
    tally->column[COLUMN_LJ] += is_dispersion ? energy : 0;
    tally->column[COLUMN_COULOMB] += is_dispersion ? 0 : energy;
    if (kind == TALLY_DETAILS)
        tally_virial(tally, k, response.strain * intensity, energy);
}
