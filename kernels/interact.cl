/* Each lane takes one j atom against all the i atoms. The force on j then needs no reduction, and that on i
 * needs one for each row. */

typedef struct {
    ForceSums sums;
    bool wants_forces;
    __global const int *atom_of_slot;
    __global int2 *pairs; /* the rest serves RECORDS_PAIRS */
    __global ulong *pair_count;
    ulong pair_capacity;
} Output;

typedef struct {
    real4 position, lj;
    uint code;
    real3 reaction; /* minus its force */
    real coulomb_energy, lj_energy;
} JAtom;

INLINE void record_pair(Output output, int slot_i, int slot_j) {
    const ulong place = atom_inc(output.pair_count);
    if (place < output.pair_capacity)
        output.pairs[place] = (int2)(output.atom_of_slot[slot_i], output.atom_of_slot[slot_j]);
}

/* `value` if the pair is inside the cutoff and its `bit` of the code is clear, and otherwise zero. */
INLINE real if_counted(real value, real r_squared, real cutoff_squared, uint code, uint bit) {
#if TEAM_USES_PTX && !REAL_IS_DOUBLE
    /* The compiler would combine the two conditions as integers, at twice the cost. */
    __asm__("{ .reg .pred p; setp.eq.u32 p, %3, 0; setp.lt.and.f32 p, %1, %2, p; selp.f32 %0, %0, 0.0, p; }"
            : "+f"(value)
            : "f"(r_squared), "f"(cutoff_squared), "r"(code & bit));
    return value;
#else
    return r_squared < cutoff_squared && (code & bit) == 0 ? value : 0;
#endif
}

INLINE void interact(const Physics *physics, __local const Workspace *work, Row *row, const int i, JAtom *j,
                     const bool with_lj, Output output) {
    const real4 position = work->i_position[i];
    const real3 separation = position.xyz - j->position.xyz;
    const Distance r = distance_from(squared_length(separation));
    const real limit = physics->potential.cutoff_squared;
    const uint bit = 1U << (INDEX_BITS + i);
    Term term = coulomb(physics, position.w * j->position.w, r);
    if (with_lj) {
        const Term lj = lennard_jones(physics, work->i_lj[i], j->lj, r);
        term.force += lj.force;
        if (TALLY == TALLY_DETAILS)
            j->lj_energy += if_counted(lj.energy, r.squared, limit, j->code, bit);
        else
            term.energy += lj.energy;
    }
    j->coulomb_energy += if_counted(term.energy, r.squared, limit, j->code, bit);
    const real force = if_counted(term.force, r.squared, limit, j->code, bit);
    row->force[i] += force * separation;
    j->reaction += force * separation;
    if (TALLY == TALLY_DETAILS)
        tally_virial(&row->tally, separation, force, 0);
    if (RECORDS_PAIRS && if_counted(1, r.squared, limit, j->code, bit) != 0)
        record_pair(output, row->cluster * CLUSTER_SIZE + i, (int)(j->code & INDEX_MASK));
}

/* Takes up to a team's worth of the waiting j atoms. */
INLINE void interact_waiting(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                             Row *row, const bool is_full, Output output) {
    team_sync();
    const bool active = is_full || team.lane < row->waiting;
    row->waiting = is_full ? row->waiting - TEAM_SIZE : 0;
    const int place = active ? row->waiting + team.lane : 0;
    JAtom j = {work->j_position[place], (real4)0, active ? work->j_code[place] : ~INDEX_MASK, (real3)0, 0, 0};
    const int slot = (int)(j.code & INDEX_MASK);
    j.lj = list->lj[slot];

    /* The tail comes first, because it can often start before j.lj has arrived. */
    if (row->tail_has_lj) {
        UNROLL for (int i = CLUSTER_SIZE / 2; i < CLUSTER_SIZE; i++) {
            interact(physics, work, row, i, &j, true, output);
        }
    } else {
        UNROLL for (int i = CLUSTER_SIZE / 2; i < CLUSTER_SIZE; i++) {
            interact(physics, work, row, i, &j, false, output);
        }
    }
    UNROLL for (int i = 0; i < CLUSTER_SIZE / 2; i++) {
        interact(physics, work, row, i, &j, true, output);
    }
    row->tally.column[COLUMN_COULOMB] += j.coulomb_energy;
    row->tally.column[COLUMN_LJ] += j.lj_energy;
    if (active && output.wants_forces)
        add_force(output.sums, slot, -j.reaction);
    team_sync();
}

/* Each exchange halves the atoms that a lane holds, until lane l has the force on atom l % CLUSTER_SIZE. */
INLINE real3 reduce_i_forces(Team team, Row *row) {
    UNROLL for (int level = 2; level >= 0; level--) {
        const int distance = 1 << level;
        const bool upper = (team.lane & distance) != 0;
        UNROLL for (int i = 0; i < CLUSTER_SIZE / 2; i++) {
            if (i < distance) {
                const real3 low = row->force[i], high = row->force[i + distance];
                row->force[i] = (upper ? high : low) + team_exchange3(team, upper ? low : high, distance);
            }
        }
    }
    real3 force = row->force[0];
    UNROLL for (int distance = CLUSTER_SIZE; distance < TEAM_SIZE; distance *= 2) {
        force += team_exchange3(team, force, distance);
    }
    return force;
}
