/* Each lane takes one j atom against all the i atoms. The force on j then needs no reduction, and that on i
 * needs one for each row. */

/* One term's part of a j atom. Its code also leaves out the pairs in which either atom is inert: they are
 * zero, but would be NaN if the atoms coincide. */
typedef struct {
    uint code;
    real energy;
} Share;

#define DECLARE_J_VALUES(term, column, joins, may_be_inert, has_derivatives)                                 \
    term##_Second term;                                                                                      \
    Share term##_share;
typedef struct {
    real4 position;
    uint code;
    Share coulomb;
    uint joined_code; /* of Coulomb and the term that joins it */
    FOR_EACH_ROW_TERM(DECLARE_J_VALUES)
    real3 reaction; /* minus its force */
    real derivatives[DERIVATIVE_ROOM];
} JAtom;

/* A term with Coulomb's cutoff joins it, and the two are counted with one test. */
typedef struct {
    Distance r;
    uint bit;
    Interaction joined;
    real other_force;
} Pair;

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

INLINE void add_term(Pair *pair, Share *share, Interaction own, const bool joins, real limit) {
    if (joins)
        pair->joined.force += own.force;
    else
        pair->other_force += if_counted(own.force, pair->r.squared, limit, share->code, pair->bit);
    if (joins && TALLY != TALLY_DETAILS)
        pair->joined.energy += own.energy;
    else
        share->energy += if_counted(own.energy, pair->r.squared, limit, share->code, pair->bit);
}

INLINE void add_derivatives(const Pair *pair, JAtom *j, uint code, const real *own, real limit) {
    FOR_EACH_DERIVATIVE(k) j->derivatives[k] += if_counted(own[k], pair->r.squared, limit, code, pair->bit);
}

#define ADD_TERM(term, column, joins, may_be_inert, has_derivatives)                                         \
    if (with_terms) {                                                                                        \
        real derivatives[DERIVATIVE_ROOM] = {0};                                                             \
        Interaction own = term##_pair(physics, work->term[i], j->term, pair.r, derivatives);                 \
        ADD_CUTOFF_STEP(term, own, work->term[i], j->term, pair.r)                                           \
        add_term(&pair, &j->term##_share, own, joins, term##_cutoff_squared(physics));                       \
        if (has_derivatives)                                                                                 \
            add_derivatives(&pair, j, j->term##_share.code, derivatives, term##_cutoff_squared(physics));    \
    }

INLINE void interact(const Physics *physics, const PairList *list, __local const Workspace *work, Row *row,
                     const int i, JAtom *j, const bool with_terms, Output *output) {
    const real4 position = work->i_position[i];
    const real3 separation = position.xyz - j->position.xyz;
    Pair pair = {distance_from(HAS_CUSTOM_ROWS ? padded_square(separation) : squared_length(separation)),
                 1U << (INDEX_BITS + i),
                 {0, 0},
                 0};
#if HAS_COULOMB
    pair.joined = coulomb(physics, position.w * j->position.w, pair.r);
    if (ADDS_CUTOFF_STEPS) {
        const real end = physics->potential.cutoff_squared;
        const real height = position.w * j->position.w * coulomb(physics, 1, just_inside(end)).energy;
        pair.joined.force += step_force(height, pair.r, end);
    }
#endif
    FOR_EACH_ROW_TERM(ADD_TERM)
    real force = pair.other_force;
    if (HAS_COULOMB) {
        const real limit = physics->potential.cutoff_squared;
        const uint code = with_terms ? j->joined_code : j->coulomb.code;
        j->coulomb.energy += if_counted(pair.joined.energy, pair.r.squared, limit, code, pair.bit);
        force += if_counted(pair.joined.force, pair.r.squared, limit, code, pair.bit);
    }
    row->force[i] += force * separation;
    j->reaction += force * separation;
    if (TALLY == TALLY_DETAILS)
        tally_virial(&output->tally, separation, force, 0);
    if (RECORDS_PAIRS && if_counted(1, pair.r.squared, list->cutoff_squared, j->code, pair.bit) != 0)
        record_pair(output, row->cluster * CLUSTER_SIZE + i, (int)(j->code & INDEX_MASK));
}

#define LOAD_TERM(term, column, joins, may_be_inert, has_derivatives)                                        \
    j.term = term##_second(physics, slot);                                                                   \
    j.term##_share.code = j.code | (term##_is_inert(physics, slot) ? ALL_I_ATOMS : row->term##_inert);       \
    j.joined_code &= joins ? j.term##_share.code : UINT_MAX;

#define TALLY_TERM(term, own_column, joins, may_be_inert, has_derivatives)                                   \
    output->tally.column[own_column] += j.term##_share.energy;

/* Takes up to a team's worth of the waiting j atoms. */
INLINE void interact_waiting(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                             Row *row, const bool is_full, Output *output) {
    team_sync();
    const bool active = is_full || team.lane < row->waiting;
    row->waiting = is_full ? row->waiting - TEAM_SIZE : 0;
    const int place = active ? row->waiting + team.lane : 0;
    JAtom j = {.position = work->j_position[place], .code = active ? work->j_code[place] : ALL_I_ATOMS};
    const int slot = (int)(j.code & INDEX_MASK);
    j.joined_code = j.coulomb.code = j.code | (j.position.w == 0 ? ALL_I_ATOMS : row->uncharged);
    FOR_EACH_ROW_TERM(LOAD_TERM)

    /* The tail comes first, because it can often start before the terms' values have arrived. */
    if (row->tail_has_terms) {
        UNROLL for (int i = CLUSTER_SIZE / 2; i < CLUSTER_SIZE; i++) {
            interact(physics, list, work, row, i, &j, true, output);
        }
    } else {
        UNROLL for (int i = CLUSTER_SIZE / 2; i < CLUSTER_SIZE; i++) {
            interact(physics, list, work, row, i, &j, false, output);
        }
    }
    UNROLL for (int i = 0; i < CLUSTER_SIZE / 2; i++) {
        interact(physics, list, work, row, i, &j, true, output);
    }
    output->tally.column[COLUMN_COULOMB] += j.coulomb.energy;
    FOR_EACH_ROW_TERM(TALLY_TERM)
    FOR_EACH_DERIVATIVE(k) output->derivatives[k] += j.derivatives[k];
    if (active && output->wants_forces)
        add_force(output->sums, slot, -j.reaction);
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
