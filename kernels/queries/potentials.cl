/* The reciprocal potential at chosen atoms: the energy's slope by the weight that each puts into the sum. */

/* Takes the weights from the atoms outside one group, in a copy of the slots. */
KERNEL(GROUP_SIZE)
mask(MaskScalars in, __global const int *restrict labels, __global const int *restrict atom_of_slot,
     __global real4 *restrict slots) {
    const int slot = (int)get_global_id(0);
    if (slot < in.atom_count && labels[2 * atom_of_slot[slot] + in.list] != in.group) {
        SECTION(real4, slots, in.points)[slot].w = 0;
        SECTION(real4, slots, in.lj)[slot].z = 0;
    }
}

#if SUMS_WAVES
INLINE mixed potential_at(real3 position, Box box, int3 limit, real curvature,
                          __global const real *amplitudes) {
    const int count = (2 * limit.x - 1) * (2 * limit.y - 1) * (2 * limit.z - 1) / 2;
    const real3 fractions = transform(position, box.inverse);
    mixed sum = 0;
    for (int wave = 0; wave < count; wave++)
        sum += dot(phase_factor(wave_numbers(wave, count, limit), fractions), vload2(wave, amplitudes));
    return 4 * sum;
}
#else
INLINE mixed potential_at(real3 position, Box box, int3 size, real curvature, __global const real *grid) {
    const Stencil s = stencil_at(position, box, size, curvature);
    const int3 first = wrapped(s.cell, size);
    real sum = 0;
    UNROLL for (int x = 0; x < SPLINE_ORDER; x++) {
        UNROLL for (int y = 0; y < SPLINE_ORDER; y++) {
            __global const real *line =
                grid +
                (wrapped_once(first.x + x, size.x) * size.y + wrapped_once(first.y + y, size.y)) * size.z;
            real part = 0;
            UNROLL for (int z = 0; z < SPLINE_ORDER; z++) {
                part += line[wrapped_once(first.z + z, size.z)] * s.value[z].z;
            }
            sum += part * s.value[x].x * s.value[y].y;
        }
    }
    return sum;
}
#endif

KERNEL(GROUP_SIZE)
potentials(PotentialScalars in, __global const real4 *restrict slots,
           __global const int *restrict atom_of_slot, __global const int *restrict words,
           __global const real *restrict field, __global mixed *restrict results) {
    const int k = (int)get_global_id(0);
    if (k >= in.target_count)
        return;
    const int slot = atom_of_slot[in.stride + SECTION(const int, words, in.targets)[k]];
    const real3 position = SECTION(const real4, slots, in.points)[slot].xyz;
    SECTION(mixed, results, in.results)
    [k] = potential_at(position, *box_in(slots, in.box), INT3(in.size), in.curvature, field);
}
