/* One atom of a custom step while a work-item holds it, and what the generated source may do with it. */

typedef struct {
    Step step;
    CustomWork work;
    __global const int *order;
    __global mixed *variables; /* by particle, so that the host may reorder its atoms */
    __global const long *latest_forces, *kept_forces;
} Custom;

typedef struct {
    int place;
    mixed4 position, velocity;
    mixed3 displacement, variables[VARIABLE_COUNT + 1];
} Atom;

INLINE wide component(wide3 vector, int axis) {
    return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

#define ON_EACH_AXIS(formula, operands, uniforms)                                                            \
    ((wide3)(formula(operands, uniforms, 0), formula(operands, uniforms, 1), formula(operands, uniforms, 2)))

INLINE __global mixed *variable_of(const Custom *custom, const Atom *atom, int variable) {
    return custom->variables +
           3 * ((size_t)variable * custom->step.work.atom_count + custom->order[atom->place]);
}

INLINE wide3 displaced_position(const Atom *atom) {
    return widen(atom->position.xyz) + widen(atom->displacement);
}

/* The sum is in fixed point, as it is within one evaluation. */
INLINE wide3 force_on(const Custom *custom, const Atom *atom, int first_term, int term_count) {
    const int stride = custom->step.work.force_stride;
    long3 sum = 0;
    UNROLL for (int term = 0; term < term_count; term++) {
        const int row = custom->work.force_rows[first_term + term];
        __global const long *force =
            (row == IN_HOST_BUFFER ? custom->latest_forces : custom->kept_forces + (size_t)row * 3 * stride) +
            atom->place;
        sum += (long3)(force[0], force[stride], force[2 * stride]);
    }
    return widen(sum) * (wide)FORCE_UNIT;
}

INLINE wide3 gaussians_for(const Custom *custom, const Atom *atom, int draw) {
    return widen(custom->step.random[custom->work.first_randoms[draw] + atom->place].xyz);
}

INLINE void settle(Atom *atom) {
    atom->position.xyz += atom->displacement;
    atom->displacement = 0;
}
