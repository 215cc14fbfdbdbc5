/* The reciprocal part of an Ewald sum without a mesh, over one wave of each mirror pair with |k| < limit. */

/* Waves in lexical order; those after the zero wave are one of each pair. */
INLINE real3 wave_numbers(int wave, int count, int3 limit) {
    const int3 span = 2 * limit - 1;
    const int index = count + 1 + wave, line = index / span.z;
    return convert_real3((int3)(line / span.y, line % span.y, index % span.z) - (limit - 1));
}

INLINE real2 phase_factor(real3 numbers, real3 fractions) {
    const real3 turns = numbers * fractions - rint(numbers * fractions);
    real cosine;
    const real sine = sincos(2 * PI * (turns.x + turns.y + turns.z), &cosine);
    return (real2)(cosine, sine);
}

/* Leaves each wave's structure factor times its response. */
KERNEL(GROUP_SIZE)
sum_waves(WaveScalars in, __global const real4 *restrict slots, __global real2 *restrict amplitudes,
          __global mixed *restrict tallies) {
    __local mixed scratch[GROUP_SIZE];
    const Triangle inverse = box_in(slots, in.box)->inverse;
    Tally tally = {{0}};
    for (int wave = (int)get_group_id(0); wave < in.wave_count; wave += (int)get_num_groups(0)) {
        const real3 numbers = wave_numbers(wave, in.wave_count, INT3(in.limit));
        mixed cosines = 0, sines = 0;
        for (int slot = (int)get_local_id(0); slot < in.atom_count; slot += GROUP_SIZE) {
            const real4 position = SECTION(const real4, slots, in.points)[slot];
            const real2 term = position.w * phase_factor(numbers, transform(position.xyz, inverse));
            cosines += term.x;
            sines += term.y;
        }
        cosines = group_sum(cosines, scratch, GROUP_SIZE);
        sines = group_sum(sines, scratch, GROUP_SIZE);
        if (get_local_id(0) == 0) {
            const real3 k = transform_transposed(numbers, inverse);
            const Response response =
                coulomb_response(influence_in(inverse, in.influence), squared_length(k));
            amplitudes[wave] = response.value * (real2)((real)cosines, (real)sines);
            tally_wave(&tally, in.tally_kind, false, k, response,
                       (real)(2 * (cosines * cosines + sines * sines)));
        }
    }
    write_tally(tally, in.tally_kind, tallies, in.first_tally_row + (int)get_group_id(0), scratch,
                GROUP_SIZE);
}

KERNEL(GROUP_SIZE)
wave_forces(WaveScalars in, __global const real4 *restrict slots, __global const real2 *restrict amplitudes,
            __global long *restrict force_planes) {
    const int slot = (int)get_global_id(0);
    if (slot >= in.atom_count)
        return;
    const real4 position = SECTION(const real4, slots, in.points)[slot];
    const Triangle inverse = box_in(slots, in.box)->inverse;
    const real3 fractions = transform(position.xyz, inverse);
    mixed x = 0, y = 0, z = 0;
    for (int wave = 0; wave < in.wave_count; wave++) {
        const real3 numbers = wave_numbers(wave, in.wave_count, INT3(in.limit));
        const real2 own = phase_factor(numbers, fractions), all = amplitudes[wave];
        const real3 term = (own.y * all.x - own.x * all.y) * numbers;
        x += term.x;
        y += term.y;
        z += term.z;
    }
    const real3 force =
        8 * PI * position.w * transform_transposed((real3)((real)x, (real)y, (real)z), inverse);
    add_force((ForceSums){force_planes, in.stride}, slot, force);
}
