/* What comes before the host's forward transform, and between it and the inverse. */

/* Also leaves the fixed-point grid clear for the next spread. */
KERNEL(GROUP_SIZE)
convert_grid(ConversionScalars in, __global long *restrict grid, __global real *restrict values) {
    const int index = (int)get_global_id(0);
    if (index < in.point_count) {
        values[index] = (real)grid[index] * in.inverse_scale;
        grid[index] = 0;
    }
}

/* The energy couples `first` with `second`, which is the same buffer except in a Lorentz-Berthelot grid. */
KERNEL(GROUP_SIZE)
solve(SolveScalars in, __global const real4 *restrict slots, __global real2 *first, __global real2 *second,
      __global const real *restrict deconvolution, __global mixed *restrict tallies) {
    __local mixed scratch[GROUP_SIZE];
    const int3 size = INT3(in.size);
    const bool are_distinct = in.has_two_spectra != 0;
    const Triangle inverse = box_in(slots, in.box)->inverse;
    const Solver solver = {influence_in(inverse, in.influence),
                           inverse,
                           size,
                           deconvolution,
                           in.is_dispersion != 0,
                           in.tally_kind};
    const int depth = size.z / 2 + 1, count = size.x * size.y * depth;
    Tally tally = {{0}};
    for (int wave = (int)get_global_id(0); wave < count; wave += (int)get_global_size(0)) {
        const int line = wave / depth, x = line / size.y;
        const real2 a = first[wave], b = are_distinct ? second[wave] : a;
        const real intensity = (are_distinct ? 2 : 1) * (a.x * b.x + a.y * b.y);
        const real factor =
            solve_wave(&solver, (int3)(x, line - x * size.y, wave - line * depth), intensity, &tally);
        first[wave] = factor * b;
        if (are_distinct)
            second[wave] = factor * a;
    }
    write_tally(tally, in.tally_kind, tallies, in.first_tally_row + (int)get_group_id(0), scratch,
                GROUP_SIZE);
}
