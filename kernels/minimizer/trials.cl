/* What the minimizer does to each atom: it places a trial, and after the evaluation measures it.
 *
 * `pulls` serves the constraint solver as velocities, with each atom's mobility for its inverse mass. The
 * solver leaves there the mobility times the force along the free directions. */

/* In nm along each axis: far above the rounding of a position, and far below a bond's length. */
#define PROBE_MOVE REAL(5e-4)
/* In nm. Two charges that part by twice this are held by their bonds again. Each later kick adds as much. */
#define KICK_MOVE REAL(0.05)
/* As a share of the mean. It bounds the mobility of an atom that nothing holds. */
#define LEAST_STIFFNESS REAL(0.02)

#define RUN(type, name, run) (SECTION(type, search, work.sections.name) + (size_t)(run) * work.atom_count)

INLINE int slot_of(int newest_slot, int age) {
    return (newest_slot + HISTORY_SLOTS - age) % HISTORY_SLOTS;
}

INLINE int spare_slot(int newest_slot) {
    return slot_of(newest_slot, HISTORY);
}

/* Infinite for NaN, so that a maximum keeps it. */
INLINE real size_of(real3 v) {
    return fmin(sqrt(squared_length(v)), (real)INFINITY);
}

/* Three signs that follow from the particle and the evaluation alone, by Knuth's multiplicative hash. */
INLINE real3 random_signs(int particle, int evaluation) {
    uint bits = (uint)particle;
    UNROLL for (int round = 0; round < 3; round++) {
        bits = (bits ^ bits >> 16 ^ (uint)evaluation) * 2654435761U + 1;
    }
    return (real3)(bits >> 31 ? 1 : -1, bits >> 30 & 1 ? 1 : -1, bits >> 29 & 1 ? 1 : -1);
}

/* The constraints are first met with the real masses, so that hydrogens yield to their heavy atoms. */
KERNEL(GROUP_SIZE)
begin_search(MinimizerWork work, __global Search *search, __global const mixed4 *restrict velocities,
             __global mixed4 *restrict pulls) {
    const int atom = (int)get_global_id(0);
    if (atom < work.atom_count)
        pulls[atom] = (mixed4)(0, 0, 0, velocities[atom].w);
    if (atom == 0) {
        search->progress = (Progress){SEARCHING, 0, 0, 0, {0, 0, 0}};
        search->trial.kind = TRIAL_START;
        search->trial.newest_slot = search->trial.move_count = 0;
    }
}

/* A unit vector. A wild force may point the wrong way, or the same way for two atoms in one place. */
INLINE real3 rough_heading(real3 force, real3 signs) {
    const real size = size_of(force);
    const real3 heading = (isnormal(size) ? force / size : 0) + signs * REAL(0.4);
    return heading / size_of(heading);
}

INLINE real3 planned_move(MinimizerWork work, __global const Search *search, int atom, real3 force,
                          real mobility, real3 signs) {
    __global const Trial *trial = &search->trial;
    if (!(size_of(force) < WILD_FORCE))
        return rough_heading(search->rejections < 2 ? force : 0, signs) * (trial->fraction * trial->reach);
    real3 pull = force * trial->force_share, move = 0;
    UNROLL for (int age = 0; age < HISTORY; age++) {
        if (age < trial->move_count) {
            const int slot = slot_of(trial->newest_slot, age);
            pull += RUN(const real4, changes, slot)[atom].xyz * trial->change_shares[age];
            move += RUN(const real4, moves, slot)[atom].xyz * trial->move_shares[age];
        }
    }
    move += pull * mobility;
    const real length = size_of(move);
    return isinf(length) ? 0 : move * (trial->fraction * (length > trial->reach ? trial->reach / length : 1));
}

/* Once the search is over it places the base. A force's w is the sum of the squares of the probes' changes.
 */
KERNEL(GROUP_SIZE)
place_trial(MinimizerWork work, __global Search *search, __global const int *restrict order,
            __global real4 *restrict positions, __global real4 *restrict corrections,
            __global mixed4 *restrict pulls) {
    const int atom = (int)get_global_id(0), kind = search->trial.kind, base = search->progress.base;
    if (atom >= work.atom_count || pulls[atom].w == 0)
        return;
    if (kind == TRIAL_START) {
        const mixed4 start = (mixed4)(load_position(positions, corrections, atom), 0);
        RUN(mixed4, points, base)[atom] = RUN(mixed4, points, ORIGIN)[atom] = start;
        pulls[atom] = (mixed4)(0, 0, 0, 1);
        return;
    }
    real mobility = (real)pulls[atom].w;
    real3 move = 0;
    if (search->progress.outcome == SEARCHING && !work.ends) {
        const real4 force = RUN(const real4, forces, base)[atom];
        const real3 signs = random_signs(order[atom], search->progress.evaluations);
        const real mean = search->trial.mean_stiffness;
        if (kind == TRIAL_MOVE)
            move = planned_move(work, search, atom, force.xyz, mobility, signs);
        else if (kind == TRIAL_KICK)
            move = size_of(force.xyz) < search->largest_force / 4
                       ? 0
                       : rough_heading(-force.xyz, signs) * (KICK_MOVE * (real)search->kicks);
        else if (kind == TRIAL_PROBE)
            move = signs * PROBE_MOVE;
        else
            mobility = mean > 0 ? mean / (sqrt(force.w) + LEAST_STIFFNESS * mean) : 1;
    }
    const mixed3 point = RUN(const mixed4, points, base)[atom].xyz;
    store_position(positions, corrections, atom, point + convert_mixed3(move));
    pulls[atom] = (mixed4)(0, 0, 0, mobility);
}

INLINE void measure_probe(MinimizerWork work, __global Search *search, int atom, real3 force, real *row) {
    __global real4 *at_base = RUN(real4, forces, search->progress.base) + atom;
    const real4 before = *at_base;
    const real squares = before.w + squared_length(force - before.xyz) /
                                        (3 * PROBE_MOVE * PROBE_MOVE * (real)search->trial.probe_count);
    *at_base = (real4)(before.xyz, squares);
    row[STIFFNESSES] += sqrt(squares);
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

INLINE real combined(int column, real a, real b) {
    return column < MAXIMA ? fmax(a, b) : a + b;
}

/* A work-item for each column of each part of the rows, then one for each column. */
#define ROW_PARTS (GROUP_SIZE / ROW_LENGTH)
#define COMBINE_ROWS(rows, count, parts, totals)                                                             \
    do {                                                                                                     \
        const int item = (int)get_local_id(0), column = item % ROW_LENGTH;                                   \
        real total = 0;                                                                                      \
        if (item < ROW_PARTS * ROW_LENGTH) {                                                                 \
            _Pragma("unroll 8") for (int k = item; k < (count) * ROW_LENGTH; k += ROW_PARTS * ROW_LENGTH) {  \
                total = combined(column, total, (rows)[k]);                                                  \
            }                                                                                                \
        }                                                                                                    \
        (parts)[item] = total;                                                                               \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
        if (item < ROW_LENGTH) {                                                                             \
            for (int part = 1; part < ROW_PARTS; part++)                                                     \
                total = combined(column, total, (parts)[part * ROW_LENGTH + item]);                          \
            (totals)[item] = total;                                                                          \
        }                                                                                                    \
    } while (0)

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
        const ConstraintEnds ends = RUN(const ConstraintEnds, ends, 0)[k];
        const mixed length = RUN(const mixed, lengths, 0)[k];
        const mixed3 span = load_position(positions, corrections, ends.atoms[0]) -
                            load_position(positions, corrections, ends.atoms[1]);
        const real excess = (real)(span.x * span.x + span.y * span.y + span.z * span.z - length * length);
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
