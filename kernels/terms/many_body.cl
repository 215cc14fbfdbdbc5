/* What a many-body term builds on. Its energy depends on each atom's sum over its partners, so the pair
 * kernel goes through its pairs three times:
 *   SWEEP_SUMS     adds up those sums
 *   SWEEP_ENERGY   takes the energy and its forces at fixed sums, and adds up its slope by each sum
 *   SWEEP_CHAIN    takes the forces that act through the sums, from those slopes
 *
 * Its source declares TERM(First) to TERM(cutoff_squared) as in term.cl, and these for the present SWEEP:
 *   TERM(pair)                               a pair's Yield; it also sets the derivatives that it has
 *   TERM(first_range), TERM(second_range)    of a pair's atoms
 *   TERM(far_pair)                           the same Yield, beyond their sum and TERM(least_range)
 *   TERM(own)                                what an atom adds to the energy's sweep by itself, as the first
 */

/* For each atom: a force that is not along the pair, and in w what the sweep adds up. */
typedef struct {
    Interaction interaction;
    real4 first, second;
} Yield;

/* An integer has no NaN. It becomes this number, and any sum that is near that is read as NaN. */
#define SPOILT_SUM (16 * COARSE_LIMIT)

/* Like a force, a sum has a fine plane and a coarse one. A slope's error is multiplied by all of its atom's
 * pairs, so in double precision the fine plane is finer still, and takes only what the coarse one leaves. */
#define FINE_SUM_SCALE (REAL_IS_DOUBLE ? REAL(0x1p46) : FINE_SCALE)

INLINE void add_atom_sum(ForceSums sums, int number, int slot, real value) {
    __global long *fine = sums.planes + SUM_PLANE(2 * number, sums.stride) + slot;
    if (!REAL_IS_DOUBLE && fabs(value) < FINE_LIMIT) {
        add_long(fine, (long)(value * FINE_SUM_SCALE));
        return;
    }
    value = fabs(value) < COARSE_LIMIT ? value : SPOILT_SUM;
    const real coarse = trunc(value * COARSE_SCALE);
    add_long(fine + sums.stride, (long)coarse);
    if (REAL_IS_DOUBLE)
        add_long(fine, (long)((value - coarse / COARSE_SCALE) * FINE_SUM_SCALE));
}

INLINE real read_atom_sum(const Physics *physics, int number, int slot) {
    __global const long *fine = physics->force_planes + SUM_PLANE(2 * number, physics->stride) + slot;
    const real sum = (real)fine[0] * (1 / FINE_SUM_SCALE) + (real)fine[physics->stride] * (1 / COARSE_SCALE);
    return fabs(sum) < COARSE_LIMIT ? sum : NAN;
}

/* A slot's own position is wrapped into the box. */
INLINE real3 host_position(const Physics *physics, int slot) {
    return physics->host_positions[physics->atom_of_slot[slot]].xyz;
}
