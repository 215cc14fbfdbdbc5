/* Turns the spread weights into the potential in five launches: along z, along y, along x with the solve and
 * back, back along y, and back along z. If FUSES_PLANES, a work-group holds a whole yz plane, and three
 * launches do. The spectrum is complex[x][y][DEPTH], with y in digit-reversed order. Behind it in its buffer
 * are the roots of unity and then the deconvolution, each along x, y and z. */

#define DEPTH (SIZE_Z / 2 + 1)
#define AXIS_X ((Axis){SIZE_X, RADICES_X})
#define AXIS_Y ((Axis){SIZE_Y, RADICES_Y})
#define AXIS_Z ((Axis){SIZE_Z, RADICES_Z})

/* Two real lines along z are transformed as one complex line. An odd pitch avoids bank conflicts. */
#define LINES (FUSES_PLANES ? SIZE_Y : 2 * FFT_SEQUENCES)
#define PAIRS ((LINES + 1) / 2)
#define PAIR_PITCH (PAIRS | 1)

#if FUSES_PLANES
#define LINE_SPACE __local
#define FOR_LINE_SHARE FOR_LOCAL_SHARE
#else
#define LINE_SPACE __global
#define FOR_LINE_SHARE FOR_SHARE
#endif

INLINE __global const real2 *roots_after(__global const real2 *spectrum) {
    return spectrum + SIZE_X * SIZE_Y * DEPTH;
}

INLINE void copy_roots(__global const real2 *roots, __local real2 *of_y, __local real2 *of_z) {
    if (FUSES_PLANES) {
        FOR_SHARE(k, SIZE_Y) of_y[k] = roots[SIZE_X + k];
    }
    FOR_SHARE(k, SIZE_Z) of_z[k] = roots[SIZE_X + SIZE_Y + k];
}

INLINE int lines_here(int job) {
    return FUSES_PLANES ? LINES : min(LINES, SIZE_X * SIZE_Y - job * LINES);
}

/* A pair of lines and a place along them. A pair that is short of lines repeats the last. */
typedef struct {
    int pair, along, first, second;
} PairPoint;

INLINE PairPoint pair_point(int job, uint index, uint length) {
    const int pair = (int)(index / length), along = (int)(index % length), last = lines_here(job) - 1;
    return (PairPoint){pair, along, min(2 * pair, last) * (int)length + along,
                       min(2 * pair + 1, last) * (int)length + along};
}

INLINE int2 mirror_places(PairPoint p) {
    const int mirror = p.along == 0 ? 0 : SIZE_Z - p.along;
    return (int2)(place_of_frequency(AXIS_Z, (uint)p.along), place_of_frequency(AXIS_Z, (uint)mirror)) *
               PAIR_PITCH +
           p.pair;
}

INLINE void separate_lines(int job, __local const real2 *pairs, LINE_SPACE real2 *lines) {
    FOR_LOCAL_SHARE(index, PAIRS * DEPTH) {
        const PairPoint p = pair_point(job, (uint)index, DEPTH);
        const int2 places = mirror_places(p);
        const real2 own = pairs[places.x], mirror = pairs[places.y];
        if (2 * p.pair < lines_here(job))
            lines[p.first] = REAL(0.5) * (real2)(own.x + mirror.x, own.y - mirror.y);
        if (2 * p.pair + 1 < lines_here(job))
            lines[p.second] = REAL(0.5) * (real2)(own.y + mirror.y, mirror.x - own.x);
    }
}

INLINE void combine_lines(int job, LINE_SPACE const real2 *lines, __local real2 *pairs) {
    FOR_LINE_SHARE(index, PAIRS * DEPTH) {
        const PairPoint p = pair_point(job, (uint)index, DEPTH);
        const int2 places = mirror_places(p);
        const real2 a = lines[p.first], b = lines[p.second];
        pairs[places.y] = (real2)(a.x + b.y, b.x - a.y);
        pairs[places.x] = places.x == places.y ? (real2)(a.x, b.x) : (real2)(a.x - b.y, b.x + a.y);
    }
}

typedef struct {
    real2 pairs[SIZE_Z * PAIR_PITCH], plane[FUSES_PLANES ? SIZE_Y * DEPTH : 1];
    real2 roots_y[FUSES_PLANES ? SIZE_Y : 1], roots_z[SIZE_Z];
} LineSpace;

/* Also leaves the fixed-point grid clear for the next spread. */
INLINE void transform_lines(int job, ConversionScalars in, __global long *grid, __global real2 *spectrum,
                            __local LineSpace *space) {
    __local real2 *pairs = space->pairs, *roots_y = space->roots_y, *roots_z = space->roots_z;
    grid += job * LINES * SIZE_Z;
    copy_roots(roots_after(spectrum), roots_y, roots_z);
    spectrum += job * LINES * DEPTH;
    FOR_SHARE(index, PAIRS * SIZE_Z) {
        const PairPoint p = pair_point(job, (uint)index, SIZE_Z);
        pairs[p.along * PAIR_PITCH + p.pair] =
            in.inverse_scale * (real2)((real)grid[p.first], (real)grid[p.second]);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    FOR_SHARE(index, LINES * SIZE_Z) {
        if (index < lines_here(job) * SIZE_Z)
            grid[index] = 0;
    }
    TRANSFORM(pairs, roots_z, SIZE_Z, RADICES_Z, PAIRS, PAIR_PITCH, true);
#if FUSES_PLANES
    __local real2 *plane = space->plane;
    separate_lines(job, pairs, plane);
    TRANSFORM(plane, roots_y, SIZE_Y, RADICES_Y, DEPTH, DEPTH, true);
    FOR_SHARE(index, SIZE_Y * DEPTH) spectrum[index] = plane[index];
#else
    separate_lines(job, pairs, spectrum);
#endif
}

INLINE void restore_lines(int job, __global const real2 *spectrum, __global real *potential,
                          __local LineSpace *space) {
    __local real2 *pairs = space->pairs, *roots_y = space->roots_y, *roots_z = space->roots_z;
    copy_roots(roots_after(spectrum), roots_y, roots_z);
    spectrum += job * LINES * DEPTH;
    potential += job * LINES * SIZE_Z;
#if FUSES_PLANES
    __local real2 *plane = space->plane;
    FOR_SHARE(index, SIZE_Y * DEPTH) plane[index] = spectrum[index];
    TRANSFORM(plane, roots_y, SIZE_Y, RADICES_Y, DEPTH, DEPTH, false);
    combine_lines(job, plane, pairs);
#else
    combine_lines(job, spectrum, pairs);
#endif
    TRANSFORM(pairs, roots_z, SIZE_Z, RADICES_Z, PAIRS, PAIR_PITCH, false);
    FOR_LOCAL_SHARE(index, PAIRS * SIZE_Z) {
        const PairPoint p = pair_point(job, (uint)index, SIZE_Z);
        const real2 both = pairs[p.along * PAIR_PITCH + p.pair];
        if (2 * p.pair < lines_here(job))
            potential[p.first] = both.x;
        if (2 * p.pair + 1 < lines_here(job))
            potential[p.second] = both.y;
    }
}

/* Along x and y, a work-group takes FFT_SEQUENCES neighbouring columns. One past the end repeats the last. */
typedef struct {
    int number, along;
    bool exists;
} ColumnPoint;

INLINE ColumnPoint column_point(int job, uint index, int column_count) {
    const int number = job * FFT_SEQUENCES + (int)(index % FFT_SEQUENCES);
    return (ColumnPoint){min(number, column_count - 1), (int)(index / FFT_SEQUENCES), number < column_count};
}

typedef struct {
    real2 columns[(SIZE_X > SIZE_Y ? SIZE_X : SIZE_Y) * FFT_SEQUENCES],
        roots[SIZE_X > SIZE_Y ? SIZE_X : SIZE_Y];
    mixed scratch[FFT_GROUP_SIZE];
} ColumnSpace;

#if !FUSES_PLANES
INLINE int place_along_y(ColumnPoint p) {
    return (int)((uint)p.number / DEPTH * SIZE_Y * DEPTH + (uint)p.number % DEPTH) + p.along * DEPTH;
}

INLINE void transform_columns(int job, bool is_forward, __global real2 *spectrum,
                              __local ColumnSpace *space) {
    __local real2 *columns = space->columns, *roots_y = space->roots;
    FOR_SHARE(k, SIZE_Y) roots_y[k] = roots_after(spectrum)[SIZE_X + k];
    FOR_SHARE(index, SIZE_Y * FFT_SEQUENCES) {
        columns[index] = spectrum[place_along_y(column_point(job, (uint)index, SIZE_X * DEPTH))];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (is_forward)
        TRANSFORM(columns, roots_y, SIZE_Y, RADICES_Y, FFT_SEQUENCES, FFT_SEQUENCES, true);
    else
        TRANSFORM(columns, roots_y, SIZE_Y, RADICES_Y, FFT_SEQUENCES, FFT_SEQUENCES, false);
    FOR_LOCAL_SHARE(index, SIZE_Y * FFT_SEQUENCES) {
        const ColumnPoint p = column_point(job, (uint)index, SIZE_X * DEPTH);
        if (p.exists)
            spectrum[place_along_y(p)] = columns[index];
    }
}
#endif

/* Work-groups are a multiple of FFT_SEQUENCES on a GPU, so there a work-item stays in one column. */
INLINE void solve_columns(int job, const Solver *solver, __local real2 *columns, Tally *tally) {
    ROLLED for (uint index = (uint)get_local_id(0); index < SIZE_X * FFT_SEQUENCES; index += FFT_GROUP_SIZE) {
        const ColumnPoint p = column_point(
            job, FFT_GROUP_SIZE % FFT_SEQUENCES == 0 ? (uint)get_local_id(0) : index, SIZE_Y * DEPTH);
        const int3 wave = (int3)(frequency_at(AXIS_X, index / FFT_SEQUENCES),
                                 frequency_at(AXIS_Y, (uint)p.number / DEPTH), (int)((uint)p.number % DEPTH));
        const real2 amplitude = columns[index];
        const real intensity = p.exists ? amplitude.x * amplitude.x + amplitude.y * amplitude.y : 0;
        columns[index] = amplitude * solve_wave(solver, wave, intensity, tally);
    }
}

INLINE void convolve_columns(int job, SolveScalars in, __global const real4 *slots, __global real2 *spectrum,
                             __global mixed *tallies, __local ColumnSpace *space) {
    __local real2 *columns = space->columns, *roots_x = space->roots;
    __global const real2 *roots = roots_after(spectrum);
    __global const real *deconvolution = (__global const real *)(roots + SIZE_X + SIZE_Y + SIZE_Z);
    const Triangle inverse = box_in(slots, in.box)->inverse;
    FOR_SHARE(k, SIZE_X) roots_x[k] = roots[k];
    FOR_SHARE(index, SIZE_X * FFT_SEQUENCES) {
        const ColumnPoint p = column_point(job, (uint)index, SIZE_Y * DEPTH);
        columns[index] = spectrum[p.along * SIZE_Y * DEPTH + p.number];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    TRANSFORM(columns, roots_x, SIZE_X, RADICES_X, FFT_SEQUENCES, FFT_SEQUENCES, true);

    const int3 size = (int3)(SIZE_X, SIZE_Y, SIZE_Z);
    const Influence influence = influence_in(inverse, in.influence);
    const Solver solver = {influence, inverse, size, deconvolution, IS_DISPERSION, in.tally_kind};
    const Solver without_tally = {influence, inverse, size, deconvolution, IS_DISPERSION, TALLY_NOTHING};
    Tally tally = {{0}};
    if (in.tally_kind == TALLY_NOTHING)
        solve_columns(job, &without_tally, columns, &tally);
    else
        solve_columns(job, &solver, columns, &tally);
    write_tally(tally, in.tally_kind, tallies, in.first_tally_row + job, space->scratch, FFT_GROUP_SIZE);

    TRANSFORM(columns, roots_x, SIZE_X, RADICES_X, FFT_SEQUENCES, FFT_SEQUENCES, false);
    FOR_LOCAL_SHARE(index, SIZE_X * FFT_SEQUENCES) {
        const ColumnPoint p = column_point(job, (uint)index, SIZE_Y * DEPTH);
        if (p.exists)
            spectrum[p.along * SIZE_Y * DEPTH + p.number] = columns[index];
    }
}

#if !IS_JOINT
/* Only a large grid gets the status, since a wasted pass costs a small one less than the argument does. */
INLINE bool is_wasted(__global const ulong *status) {
    return !FUSES_PLANES && is_raised(status, STATUS_HALT);
}

#if !FUSES_PLANES
KERNEL(FFT_GROUP_SIZE)
transform_y(TransformScalars in, __global real2 *restrict spectrum, __global const ulong *restrict status) {
    __local ColumnSpace space;
    if (!is_wasted(status))
        transform_columns((int)get_group_id(0), in.is_forward, spectrum, &space);
}
#endif

KERNEL(FFT_GROUP_SIZE)
forward_z(ConversionScalars in, __global long *restrict grid, __global real2 *restrict spectrum,
          __global const ulong *restrict status) {
    __local LineSpace space;
    if (!is_wasted(status))
        transform_lines((int)get_group_id(0), in, grid, spectrum, &space);
}

KERNEL(FFT_GROUP_SIZE)
convolve_x(SolveScalars in, __global const real4 *restrict slots, __global real2 *restrict spectrum,
           __global mixed *restrict tallies, __global const ulong *restrict status) {
    __local ColumnSpace space;
    if (!is_wasted(status))
        convolve_columns((int)get_group_id(0), in, slots, spectrum, tallies, &space);
}

KERNEL(FFT_GROUP_SIZE)
inverse_z(__global const real2 *restrict spectrum, __global real *restrict potential,
          __global const ulong *restrict status) {
    __local LineSpace space;
    if (!is_wasted(status))
        restore_lines((int)get_group_id(0), spectrum, potential, &space);
}
#endif
