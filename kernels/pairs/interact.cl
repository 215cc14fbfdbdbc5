/* Each lane takes one j atom against all the i atoms. The force on j then needs no reduction, and that on i
 * needs one for each row. */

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
                     const int i, JAtom *j, const bool with_terms, const bool is_far, Output *output) {
    const real4 position = work->i_position[i];
    const real3 separation = position.xyz - j->position.xyz;
    Pair pair = {distance_from(HAS_CUSTOM_ROWS ? padded_square(separation) : squared_length(separation)),
                 is_far && !HAS_LIST ? 0 : 1U << (INDEX_BITS + i),
                 {0, 0},
                 REAL(-0.0)}; /* which, unlike zero, drops out of a sum */
#if HAS_COULOMB
    pair.joined = coulomb(physics, position.w * j->position.w, pair.r);
    if (ADDS_CUTOFF_STEPS) {
        const real end = physics->potential.cutoff_squared;
        const real height = position.w * j->position.w * coulomb(physics, 1, just_inside(end)).energy;
        pair.joined.force += step_force(height, pair.r, end);
    }
#endif
    FOR_EACH_ROW_TERM(ADD_TERM)
    FOR_EACH_MANY_BODY_TERM(ADD_MANY_BODY)
    const real limit = physics->potential.cutoff_squared;
    const uint code = with_terms ? j->joined_code : j->coulomb.code;
    if (HAS_COULOMB)
        j->coulomb.energy += if_counted(pair.joined.energy, pair.r.squared, limit, code, pair.bit);
#if PUSHES_BY_PREDICATE
    push_if_counted(&row->force[i], &j->reaction, pair.joined.force, separation, pair.r.squared, limit,
                    code & pair.bit);
#else
    real force = pair.other_force;
    if (HAS_COULOMB)
        force += if_counted(pair.joined.force, pair.r.squared, limit, code, pair.bit);
    row->force[i] += force * separation;
    j->reaction += force * separation;
    if (TALLY == TALLY_DETAILS)
        tally_virial(&output->tally, separation, force, 0);
#endif
    if (RECORDS_PAIRS && if_counted(1, pair.r.squared, list->cutoff_squared, j->code, pair.bit) != 0)
        record_pair(output, row->cluster * CLUSTER_SIZE + i, (int)(j->code & INDEX_MASK));
}

#define LOAD_TERM(term, column, joins, may_be_inert, has_derivatives) j.term = term##_second(physics, slot);
#define CODE_TERM(term, column, joins, may_be_inert, has_derivatives)                                        \
    j.term##_share.code =                                                                                    \
        j.code | (term##_presence(physics, slot) == zero ? ALL_I_ATOMS : row->term##_inert);                 \
    j.joined_code &= joins ? j.term##_share.code : UINT_MAX;

#define TALLY_TERM(term, own_column, joins, may_be_inert, has_derivatives)                                   \
    output->tally.column[own_column] += j.term##_share.energy;

/* Whether all the lanes' pairs may take the far form. Without a list that also tests no code, so it needs
 * atoms that do not coincide, and no inert atom of a formula that may then be NaN. */
#define MIN_FAR_GAP REAL(0.01)
#define ADD_CUSTOM_CODE(term, column, joins, may_be_inert, has_derivatives)                                  \
    code |= column == COLUMN_CUSTOM ? j->term##_share.code : 0;
INLINE bool are_far(Team team, const Physics *physics, const Row *row, const JAtom *j, bool active) {
    uint code = j->code;
    real range = row->range;
    FOR_EACH_ROW_TERM(ADD_CUSTOM_CODE)
    FOR_EACH_MANY_BODY_TERM(ADD_J_RANGE)
    range = fmax(range, MIN_FAR_GAP);
    const real gap = squared_gap_to(row, j->position);
    const bool is_far = HAS_LIST ? gap > range * range || !active : gap > range * range && code <= INDEX_MASK;
    return team_ballot(team, !is_far) == 0;
}

#define INTERACT(first, end, with_terms, is_far)                                                             \
    UNROLL for (int i = first; i < end; i++) {                                                               \
        interact(physics, list, work, row, i, &j, with_terms, is_far, output);                               \
    }

/* Takes each lane's j atom. One that is not `active` has a code that leaves out all the i atoms. */
INLINE void interact_with(Team team, const Physics *physics, const PairList *list,
                          __local const Workspace *work, Row *row, real4 position, uint code, bool active,
                          Output *output) {
    const int slot = (int)(code & INDEX_MASK);
    JAtom j = {.position = position, .code = code};
    FOR_EACH_ROW_TERM(LOAD_TERM)
    FOR_EACH_MANY_BODY_TERM(LOAD_MANY_BODY)
    j.joined_code = j.coulomb.code = j.code | (j.position.w == 0 ? ALL_I_ATOMS : row->uncharged);
    /* A tail without terms comes first, because it can start before the terms' values have arrived. */
    const bool tail_has_terms = !HAS_LIST || HAS_MANY_BODY || row->tail_has_terms;
    real zero = 0;
    if (!tail_has_terms) {
        INTERACT(CLUSTER_SIZE / 2, CLUSTER_SIZE, false, false)
        zero = fmin(fabs(j.reaction.x), zero); /* or the compiler would test the values before the tail */
    }
    FOR_EACH_ROW_TERM(CODE_TERM)

    if ((!HAS_LIST FOR_EACH_MANY_BODY_TERM(OR_HAS_FAR_FORM)) && are_far(team, physics, row, &j, active)) {
        j.unpaired = HAS_LIST ? unpaired_code(row, active ? slot : INT_MAX, list->atom_count) : 0;
        INTERACT(0, CLUSTER_SIZE, true, true)
    } else {
        j.unpaired = unpaired_code(row, active ? slot : INT_MAX, list->atom_count);
        if (tail_has_terms) {
            INTERACT(CLUSTER_SIZE / 2, CLUSTER_SIZE, true, false)
        }
        INTERACT(0, CLUSTER_SIZE / 2, true, false)
    }
    output->tally.column[COLUMN_COULOMB] += j.coulomb.energy;
    FOR_EACH_ROW_TERM(TALLY_TERM)
    FOR_EACH_MANY_BODY_TERM(DELIVER_J_SUM)
    if (HAS_MANY_BODY)
        output->tally.column[COLUMN_CUSTOM] += j.many_body_energy;
    FOR_EACH_DERIVATIVE(k) output->derivatives[k] += j.derivatives[k];
    if (active)
        output_force(output, slot, -j.reaction);
}

INLINE real3 reduce_i_forces(Team team, const Row *row) {
    real axes[3][CLUSTER_SIZE];
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        axes[0][i] = row->force[i].x;
        axes[1][i] = row->force[i].y;
        axes[2][i] = row->force[i].z;
    }
    real3 force;
    force.x = reduce_over_lanes(team, axes[0]);
    force.y = reduce_over_lanes(team, axes[1]);
    force.z = reduce_over_lanes(team, axes[2]);
    return force;
}

/* Ends a job. The first of a row's jobs also takes what its atoms add by themselves. */
INLINE void finish_row(Team team, const Physics *physics, const PairList *list, Row *row, bool is_first,
                       Output *output) {
    const int slot = row->cluster * CLUSTER_SIZE + team.lane;
    const bool has_atom = team.lane < CLUSTER_SIZE && (!HAS_MANY_BODY || slot < list->atom_count);
    real3 force = output->wants_forces ? reduce_i_forces(team, row) : (real3)0;
    FOR_EACH_MANY_BODY_TERM(FINISH_MANY_BODY)
    if (has_atom)
        output_force(output, slot, force);
}
