/* Keeps an evaluated trial's vectors, and leaves each work-group's share of its sums in a row. */

INLINE void measure_probe(MinimizerWork work, __global Search *search, int atom, real3 force, real *row) {
    __global real4 *at_base = RUN(real4, forces, search->progress.base) + atom;
    const real4 before = *at_base;
    const real squares = before.w + squared_length(force - before.xyz) /
                                        (3 * PROBE_MOVE * PROBE_MOVE * (real)search->trial.probe_count);
    *at_base = (real4)(before.xyz, squares);
    row[LARGEST_STIFFNESS] = fmax(row[LARGEST_STIFFNESS], sqrt(squares));
    row[STIFFNESSES] += sqrt(squares);
    row[INVERSE_STIFFNESSES] += rsqrt(squares);
}

INLINE void measure_move(MinimizerWork work, __global Search *search, int atom, mixed3 point, real3 force,
                         real mobility, real *row) {
    const int base = search->progress.base, newest_slot = search->trial.newest_slot;
    const real3 before = RUN(const real4, forces, base)[atom].xyz, change = before - force;
    const real3 move = convert_real3(point - RUN(const mixed4, points, base)[atom].xyz);
    const real3 pull = force * mobility;
    UNROLL for (int age = 0; age < HISTORY; age++) {
        if (age < search->trial.move_count) {
            const int slot = slot_of(newest_slot, age);
            row[MOVE_FORCES + age] += dot(RUN(const real4, moves, slot)[atom].xyz, force);
            row[CHANGE_FORCES + age] += dot(RUN(const real4, changes, slot)[atom].xyz, pull);
        }
    }
    RUN(real4, moves, spare_slot(newest_slot))[atom] = (real4)(move, 0);
    RUN(real4, changes, spare_slot(newest_slot))[atom] = (real4)(change, 0);
    row[LONGEST_MOVE] = fmax(row[LONGEST_MOVE], size_of(move));
    row[SLOPE_BEFORE] += dot(move, before);
    row[SLOPE_AFTER] += dot(move, force);
    row[CHANGE_SQUARES] += squared_length(change) * mobility;
    row[CHANGE_FORCE] += dot(change, pull);
}

INLINE void measure_atom(MinimizerWork work, __global Search *search, int atom, mixed3 point, mixed4 pull,
                         real *row) {
    const int kind = search->trial.kind, other = 1 - search->progress.base;
    const real3 force = pull.w == 0 ? 0 : convert_real3(pull.xyz) / (real)pull.w;
    if (!is_usable(convert_real3(point)))
        row[WORST_MISS] = INFINITY;
    if (kind == TRIAL_PROBE) {
        if (pull.w != 0)
            measure_probe(work, search, atom, force, row);
        return;
    }
    if (kind == TRIAL_MOVE)
        measure_move(work, search, atom, point, force, (real)pull.w, row);
    RUN(mixed4, points, other)[atom] = (mixed4)(point, 0);
    RUN(real4, forces, other)[atom] = (real4)(force, 0);
    row[LARGEST_FORCE] = fmax(row[LARGEST_FORCE], size_of(force));
    row[FORCE_SQUARES] += squared_length(force);
}

KERNEL(GROUP_SIZE)
measure_trial(MinimizerWork work, __global Search *search, __global const real4 *restrict positions,
              __global const real4 *restrict corrections, __global const mixed4 *restrict pulls,
              __global const mixed *restrict energies) {
    __local real rows[GROUP_SIZE * ROW_LENGTH], parts[GROUP_SIZE];
    __local mixed scratch[GROUP_SIZE];
    if (search->progress.outcome != SEARCHING)
        return;
    const int first = (int)get_global_id(0), stride = (int)get_global_size(0), group = (int)get_group_id(0);
    real row[ROW_LENGTH] = {0};
    mixed energy = 0;
    for (int k = first; k < work.energy_count; k += stride)
        energy += energies[k];
    for (int k = first; k < work.constraint_count; k += stride) {
        const Ends ends = RUN(const Ends, ends, 0)[k];
        const mixed length = RUN(const mixed, lengths, 0)[k];
        const mixed3 span = load_position(positions, corrections, ends.tail) -
                            load_position(positions, corrections, ends.head);
        const real excess = (real)(inner(span, span) - length * length);
        const real miss = fabs(excess) / ((real)length * ((real)length + size_of(convert_real3(span))));
        row[WORST_MISS] = fmax(row[WORST_MISS], miss);
    }
    for (int atom = first; atom < work.atom_count; atom += stride)
        measure_atom(work, search, atom, load_position(positions, corrections, atom), pulls[atom], row);
    UNROLL for (int k = 0; k < ROW_LENGTH; k++) {
        rows[get_local_id(0) * ROW_LENGTH + k] = row[k];
    }
    energy = group_sum(energy, scratch, GROUP_SIZE);
    COMBINE_ROWS(rows, GROUP_SIZE, parts, RUN(real, rows, 0) + group * ROW_LENGTH);
    if (get_local_id(0) == 0)
        RUN(mixed, row_energies, 0)[group] = energy;
}
