/* Turns the spectrum of the spread weights into that of the potential, and tallies the energy. */

typedef struct {
    Influence influence;
    Triangle inverse_box;
    int3 size;
    __global const real *deconvolution; /* 1 / |spline's transform|^2 along x, then y, then z */
    bool is_dispersion;
    int tally_kind;
} Solver;

INLINE real3 wave_vector(const Solver *solver, int3 index) {
    const int3 folded = select(index - solver->size, index, index < (solver->size + 1) / 2);
    return transform_transposed(convert_real3(folded), solver->inverse_box);
}

/* Returns the factor from the wave's amplitude to its potential. `intensity` is the squared amplitude. */
INLINE real solve_wave(const Solver *solver, int3 index, real intensity, Tally *tally) {
    const int3 size = solver->size;
    const real spline = solver->deconvolution[index.x] * solver->deconvolution[size.x + index.y] *
                        solver->deconvolution[size.x + size.y + index.z];
    /* Half of the waves are stored, and stand for their mirror images too. At a Nyquist index of a skewed box
     * the mirror's wave vector has another length. */
    const bool has_mirror = index.z > 0 && 2 * index.z < size.z;
    const bool is_nyquist = any(2 * index == size);
    const int versions = is_nyquist ? 2 : 1;
    const real share = spline / (real)versions;
    real factor = 0;
    for (int version = 0; version < versions; version++) {
        const real3 k = wave_vector(solver, version == 0 ? index : select(size - index, index, index == 0));
        const real k_squared = squared_length(k);
        const Response response = solver->is_dispersion ? dispersion_response(solver->influence, k_squared)
                                                        : coulomb_response(solver->influence, k_squared);
        if (solver->tally_kind != TALLY_NOTHING)
            tally_wave(tally, solver->tally_kind, solver->is_dispersion, k, response,
                       (has_mirror ? 2 : 1) * share * intensity);
        factor += 2 * share * response.value;
    }
    return factor;
}

/* The energy couples `first` with `second`, which is the same buffer except in a Lorentz-Berthelot grid. */
KERNEL(GROUP_SIZE)
solve(__global real2 *first, __global real2 *second, int are_distinct, Influence influence, Box box,
      int4 size, __global const real *restrict deconvolution, int is_dispersion, int tally_kind,
      __global mixed *restrict tallies, int first_row) {
    __local mixed scratch[GROUP_SIZE];
    const Solver solver = {influence, box.inverse, size.xyz, deconvolution, is_dispersion != 0, tally_kind};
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
    write_tally(&tally, tally_kind, tallies, first_row + (int)get_group_id(0), scratch, GROUP_SIZE);
}
