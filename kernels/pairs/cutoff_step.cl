/* A potential that is not zero at its cutoff has a step there. That exerts no force, but a barostat does work
 * on the pairs that it moves across. For the pressure, the step becomes a force on the pairs in a thin shell
 * inside the cutoff. docs/theory.md has the formula. */

/* As a share of the cutoff. The bias goes as its square, and the noise as one over its root. */
#define SHELL_WIDTH REAL(0.05)

/* Far enough inside that no rounding takes it past a table or a step() that ends at the cutoff. */
INLINE Distance just_inside(real end_squared) {
    return distance_from(end_squared * (1 - 16 * REAL_EPSILON));
}

/* An Interaction's force. The weight has an integral of one and no first moment, so it extrapolates the
 * density of pairs to the cutoff. */
INLINE real step_force(real height, Distance r, real end_squared) {
    const real depth = (1 - r.squared * r.inverse * rsqrt(end_squared)) * (1 / SHELL_WIDTH);
    const real weight = 6 / SHELL_WIDTH * (1 - depth) * (1 - 2 * depth);
    const real force = height * weight * end_squared * r.inverse_squared * r.inverse_squared;
    return depth < 1 && r.squared < end_squared ? force : 0;
}

#define ADD_CUTOFF_STEP(term, interaction, first, second, r)                                                 \
    if (ADDS_CUTOFF_STEPS) {                                                                                 \
        real unused[DERIVATIVE_ROOM] = {0};                                                                  \
        const real end = term##_end_squared(physics);                                                        \
        const real height = term##_pair(physics, first, second, just_inside(end), unused).energy;            \
        interaction.force += step_force(height, r, end);                                                     \
    }
