/* A strip's terms. The generated source comes before this, and defines FOR_EACH_SHAPE. */

INLINE void load_points(__global const int *atoms, int count, __global const real4 *positions, real3 *at) {
    UNROLL for (int i = 0; i < count; i++) {
        at[i] = positions[atoms[i]].xyz;
    }
}

/* Many restraints are flat where their atoms are, or act along one axis. */
INLINE void add_unless_zero(__global long *sum, real force) {
    if (force != 0)
        add_long(sum, to_host_force(force));
}

INLINE void add_forces(__global const int *atoms, int count, const real3 *pushes, __global long *forces,
                       int stride) {
    UNROLL for (int i = 0; i < count; i++) {
        __global long *own = forces + atoms[i];
        add_unless_zero(own, pushes[i].x);
        add_unless_zero(own + stride, pushes[i].y);
        add_unless_zero(own + 2 * stride, pushes[i].z);
    }
}

#define RUN_SHAPE(number, function, point_count)                                                             \
    case number: {                                                                                           \
        __global const int *atoms = points + item * point_count;                                             \
        real3 at[point_count], pushes[point_count];                                                          \
        load_points(atoms, point_count, positions, at);                                                      \
        const real energy = function(at, data, pushes, derivatives);                                         \
        if (work.wants_forces)                                                                               \
            add_forces(atoms, point_count, pushes, forces, work.force_stride);                               \
        return energy;                                                                                       \
    }

/* Returns the energy of this work-item's term. */
INLINE real run_strip(BondedWork work, __global const Strip *strips, int number,
                      __global const real4 *positions, __global const Box *box, __global long *forces,
                      mixed *derivatives) {
    const Strip strip = strips[number];
    const int item = (int)get_local_id(0);
    if (item >= strip.term_count || !(strip.group_bit & work.groups) ||
        (BIT_OF(strip.set) & work.omitted_sets))
        return 0;
    __global const int *points = SECTION(const int, strips, work.strips.points) + strip.points;
    __global const real *reals = SECTION(const real, strips, work.strips.reals);
    const TermData data = {reals + strip.parameters + item * strip.parameter_count, reals + strip.uniforms,
                           reals + strip.table, box};
    switch (strip.shape) { FOR_EACH_SHAPE(RUN_SHAPE) }
    return 0;
}
