/* A share of a row, with a cutoff: the j atoms that survive the pruning wait until they fill the team. */

/* Takes up to a team's worth of the waiting j atoms. */
INLINE void interact_waiting(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                             Row *row, const bool is_full, Output *output) {
    team_sync();
    const bool active = is_full || team.lane < row->waiting;
    row->waiting = is_full ? row->waiting - TEAM_SIZE : max(row->waiting - TEAM_SIZE, 0);
    const int place = active ? row->waiting + team.lane : 0;
    interact_with(team, physics, list, work, row, work->j_position[place],
                  active ? work->j_code[place] : ALL_I_ATOMS, active, output);
    team_sync();
}

INLINE void evaluate_row(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                         Row *row, int2 span, Output *output) {
    while (span.x < span.y) {
        const int near_count = keep_near_clusters(team, list, work, row, &span);
        real4 candidates[CANDIDATES_PER_LANE];
        load_candidates(team, list, work, 0, candidates);
        for (int first = 0; first < near_count; first += CLUSTERS_PER_ROUND) {
            keep_near_atoms(team, list, work, row, first, candidates);
            /* The next round's positions arrive during the interactions. */
            if (first + CLUSTERS_PER_ROUND < near_count)
                load_candidates(team, list, work, first + CLUSTERS_PER_ROUND, candidates);
            while (row->waiting >= TEAM_SIZE)
                interact_waiting(team, physics, list, work, row, true, output);
        }
        team_sync();
    }
    if (row->waiting > 0)
        interact_waiting(team, physics, list, work, row, false, output);
}

/* The same with one copy of the interactions. Two of a many-body term's overflow the instruction cache, and a
 * joint launch with tallies is the last program that a cold start waits for. */
INLINE void evaluate_in_one_loop(Team team, const Physics *physics, const PairList *list,
                                 __local Workspace *work, Row *row, int2 span, Output *output) {
    int near_count = 0, first = 0;
    real4 candidates[CANDIDATES_PER_LANE];
    for (;;) {
        while (row->waiting < TEAM_SIZE && (first < near_count || span.x < span.y)) {
            if (first >= near_count) {
                team_sync();
                near_count = keep_near_clusters(team, list, work, row, &span);
                first = 0;
                load_candidates(team, list, work, 0, candidates);
            }
            keep_near_atoms(team, list, work, row, first, candidates);
            first += CLUSTERS_PER_ROUND;
            if (first < near_count)
                load_candidates(team, list, work, first, candidates);
        }
        if (row->waiting == 0)
            return;
        interact_waiting(team, physics, list, work, row, false, output);
    }
}

/* One of 2^split_bits shares. */
INLINE int2 share_of(int2 span, int part, int split_bits) {
    const int length = ((span.y - span.x - 1) >> split_bits) + 1;
    return min(span.x + (int2)(part, part + 1) * length, (int2)span.y);
}

/* Returns false if the job's tally of the last pass still holds. */
INLINE bool take_row_job(Team team, const PairScalars *in, const Physics *physics, const PairList *list,
                         __local Workspace *work, int job, Output *output) {
    Row row = {.cluster = in->first_cluster + (job >> in->split_bits)};
    const int part = job & (in->row_jobs - 1);
    const int2 span = share_of(((__global const int2 *)list->rows)[row.cluster], part, in->split_bits);
    if (TALLY == TALLY_ENERGY && in->keeps_tallies && !meets_change(team, list, row.cluster, span))
        return false;
    start_row(team, physics, list, work, &row);
    if (HAS_MANY_BODY || (IS_JOINT && TALLY != TALLY_NOTHING))
        evaluate_in_one_loop(team, physics, list, work, &row, span, output);
    else
        evaluate_row(team, physics, list, work, &row, span, output);
    finish_row(team, physics, list, &row, part == 0, output);
    return true;
}
