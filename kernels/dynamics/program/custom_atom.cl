/* One atom of a custom step while a work-item holds it, and what the generated source may do with it. */

typedef struct {
    Step step;
    CustomWork work;
    __global const int *order;
    __global mixed *variables; /* by particle, so that the host may reorder its atoms */
    __global const long *forces[MAX_LAUNCH_FORCES];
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

INLINE wide3 force_on(const Custom *custom, const Atom *atom, int use) {
    __global const long *force = custom->forces[use] + atom->place;
    const int stride = custom->step.work.force_stride;
    return widen((long3)(force[0], force[stride], force[2 * stride])) * (wide)FORCE_UNIT;
}

INLINE wide3 gaussians_for(const Custom *custom, const Atom *atom, int draw) {
    return widen(custom->step.random[custom->work.first_randoms[draw] + atom->place].xyz);
}

INLINE void settle(Atom *atom) {
    atom->position.xyz += atom->displacement;
    atom->displacement = 0;
}
