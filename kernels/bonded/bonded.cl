/* Bonds, angles and torsions. Each function returns the energy and sets the forces. Where the direction of a
 * force is undefined, because atoms coincide or lie in a line, it is zero. */
#define TILE_SLOTS (TERM_ATOMS * TILE_TERMS)

INLINE real inverse_or_zero(real x) {
    return x == 0 ? 0 : 1 / x;
}

INLINE real harmonic_bond(const real3 *at, real4 parameters, real3 *forces) {
    const real3 span = at[1] - at[0];
    const real length = sqrt(squared_length(span)), stretch = length - parameters.y;
    forces[0] = span * (parameters.x * stretch * inverse_or_zero(length));
    forces[1] = -forces[0];
    return parameters.x * stretch * stretch / 2;
}

INLINE real harmonic_angle(const real3 *at, real4 parameters, real3 *forces) {
    const real3 first = at[0] - at[1], second = at[2] - at[1], normal = cross(first, second);
    const real area = sqrt(squared_length(normal)), bend = atan2(area, dot(first, second)) - parameters.y;
    const real torque = parameters.x * bend;
    forces[0] = cross(normal, first) * (torque * inverse_or_zero(area * squared_length(first)));
    forces[2] = cross(second, normal) * (torque * inverse_or_zero(area * squared_length(second)));
    forces[1] = -forces[0] - forces[2];
    return torque * bend / 2;
}

/* Angles are points on the unit circle here, so that no inverse function loses digits near 0 or pi. */
INLINE real2 add_angles(real2 a, real2 b) {
    return (real2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE real periodic_torsion(const real3 *at, real4 parameters, real3 *forces) {
    const real3 first = at[1] - at[0], axis = at[2] - at[1], last = at[3] - at[2];
    const real3 near = cross(first, axis), far = cross(axis, last);
    const real axis_squared = squared_length(axis), axis_length = sqrt(axis_squared);
    const real near_inverse = inverse_or_zero(squared_length(near));
    const real far_inverse = inverse_or_zero(squared_length(far));
    real2 angle = (real2)(dot(near, far), axis_length * dot(first, far));
    const real radius = sqrt(dot(angle, angle));
    angle = radius == 0 ? (real2)(1, 0) : angle / radius;
    real2 total = (real2)(parameters.y, -parameters.z);
    for (int bits = (int)parameters.w; bits > 0; bits /= 2) {
        total = bits % 2 ? add_angles(total, angle) : total;
        angle = add_angles(angle, angle);
    }
    const real torque = radius == 0 ? 0 : parameters.x * parameters.w * total.y * axis_length;
    forces[0] = near * (-torque * near_inverse);
    forces[3] = far * (torque * far_inverse);
    const real3 shared =
        (forces[3] * dot(last, axis) - forces[0] * dot(first, axis)) * inverse_or_zero(axis_squared);
    forces[1] = shared - forces[0];
    forces[2] = -shared - forces[3];
    return parameters.x * (1 + total.x);
}

KERNEL(TILE_TERMS)
bonded_terms(TileWork work, __global const TileTerm *restrict terms, __global const real4 *restrict positions,
             __global long *restrict forces, __global mixed *restrict energies) {
    __local real slots[TILE_SLOTS][3];
    __local mixed scratch[TILE_TERMS];
    const int item = (int)get_local_id(0);
    mixed energy = 0;
    for (int tile = (int)get_group_id(0); tile < work.tile_count; tile += (int)get_num_groups(0)) {
        const int index = tile * TILE_TERMS + item;
        const int4 atoms = ((__global const int4 *)terms)[2 * index];
        const int4 rest = ((__global const int4 *)terms)[2 * index + 1];
        const real4 parameters = SECTION(const real4, terms, work.parameters)[index];
        const int2 range = vload2(0, SECTION(const int, terms, work.atom_starts) + tile);
        const real3 at[TERM_ATOMS] = {positions[atoms.x].xyz, positions[atoms.y].xyz, positions[atoms.z].xyz,
                                      positions[atoms.w].xyz};
        const ushort4 own = as_ushort4(rest.xy);
        const int places[TERM_ATOMS] = {own.x, own.y, own.z, own.w}, atom_count = rest.z;
        real3 pushes[TERM_ATOMS] = {(real3)0, (real3)0, (real3)0, (real3)0};
        if (rest.w & work.groups)
            energy += atom_count == 4   ? periodic_torsion(at, parameters, pushes)
                      : atom_count == 3 ? harmonic_angle(at, parameters, pushes)
                                        : harmonic_bond(at, parameters, pushes);
        if (!work.wants_forces)
            continue;
        UNROLL for (int i = 0; i < TERM_ATOMS; i++) {
            if (i < atom_count)
                vstore3(pushes[i], 0, slots[places[i]]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int job = item; job < 3 * (range.y - range.x); job += TILE_TERMS) {
            const TileAtom target = SECTION(const TileAtom, terms, work.atoms)[range.x + job / 3];
            real sum = 0;
            for (int k = 0; k < target.slot_count; k++)
                sum += slots[target.first_slot + k][job % 3];
            add_long(forces + target.atom + job % 3 * work.force_stride,
                     (long)(SATURATED(sum, SATURATED_FORCE) * FINE_SCALE));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (!work.wants_energy)
        return;
    energy = group_sum(energy, scratch, TILE_TERMS);
    if (item == 0)
        energies[get_group_id(0)] += energy;
}
