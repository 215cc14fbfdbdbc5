/* Moves each atom from the base to the trial. */

/* In nm. Two charges that part by twice this are held by their bonds again. Each later kick adds as much. */
#define KICK_MOVE REAL(0.05)
/* As a share of the mean. It bounds the mobility of an atom that nothing holds. */
#define LEAST_STIFFNESS REAL(0.02)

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
    if (atom == 0)
        *search = (Search){.progress.outcome = SEARCHING, .trial.kind = TRIAL_START};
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
    if (atom >= work.atom_count)
        return;
    if (kind == TRIAL_START) {
        const mixed4 start = (mixed4)(load_position(positions, corrections, atom), 0);
        RUN(mixed4, points, base)[atom] = RUN(mixed4, points, ORIGIN)[atom] = start;
        pulls[atom] = (mixed4)(0, 0, 0, pulls[atom].w == 0 ? 0 : 1);
        return;
    }
    if (pulls[atom].w == 0) {
        /* A report may have moved it. Otherwise it keeps its bits, which a store might round. */
        const mixed3 start = RUN(const mixed4, points, ORIGIN)[atom].xyz;
        if (any(load_position(positions, corrections, atom) != start))
            store_position(positions, corrections, atom, start);
        return;
    }
    real mobility = (real)pulls[atom].w;
    real3 move = 0;
    if (search->progress.outcome == SEARCHING && !work.is_over) {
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
