/* Prunes a row of the outer list to the j atoms that matter now, in two steps:
 *   1. a lane for each entry keeps the j clusters whose present bounds are within the cutoff;
 *   2. a lane for each of their atoms keeps those within the cutoff of some i atom.
 * Every evaluation prunes afresh, so nothing goes stale. */

/* In the place of a near cluster: no cluster starts at this slot. */
#define FILLER 1

typedef struct {
    NearCluster near;
    ulong mask;
    bool is_near;
} Verdict;

INLINE Verdict judge_entry(const PairList *list, const Row *row, uint entry, int place, int end) {
    const int cluster = entry_cluster(entry);
    const Bounds other = list->bounds[cluster];
    const ulong mask = entry & ENTRY_HAS_EXCLUSIONS ? list->masks[min(place, end - 1)] : 0;
    const real3 shift = list->shifts[entry_shift(entry)].xyz;
    const real gap = squared_gap(other.centre.xyz + shift - row->bounds.centre.xyz,
                                 other.half_size.xyz + row->bounds.half_size.xyz);
    const bool belongs =
        !IS_SPLIT || (cluster >= list->region.x && cluster < list->region.y) == list->in_region;
    return (Verdict){{shift.x, shift.y, shift.z, (uint)cluster * CLUSTER_SIZE},
                     mask,
                     (place < end) & belongs & (gap <= list->cutoff_squared)};
}

INLINE void load_entries(Team team, const PairList *list, int2 span, uint *entries) {
    UNROLL for (int k = 0; k < ENTRIES_PER_LANE; k++) {
        entries[k] = list->entries[min(span.x + k * TEAM_SIZE + team.lane, span.y - 1)];
    }
}

/* Whether the span may have a pair with an atom whose parameters have changed since the last pass. */
INLINE bool meets_change(Team team, const PairList *list, int cluster, int2 span) {
    const Row row = {.cluster = cluster, .bounds = list->bounds[cluster]};
    bool meets = row.bounds.half_size.w != 0;
    for (; span.x < span.y; span.x += ENTRIES_PER_LANE * TEAM_SIZE) {
        uint entries[ENTRIES_PER_LANE];
        load_entries(team, list, span, entries);
        UNROLL for (int k = 0; k < ENTRIES_PER_LANE; k++) {
            if (list->bounds[entry_cluster(entries[k])].half_size.w != 0)
                meets |=
                    judge_entry(list, &row, entries[k], span.x + k * TEAM_SIZE + team.lane, span.y).is_near;
        }
    }
    return team_ballot(team, meets) != 0;
}

/* Step 1. Advances span->x, and returns how many clusters it left in work->near. */
INLINE int keep_near_clusters(Team team, const PairList *list, __local Workspace *work, const Row *row,
                              int2 *span) {
    int count = 0;
    uint entries[ENTRIES_PER_LANE];
    load_entries(team, list, *span, entries);
    while (span->x < span->y && count <= NEAR_ENOUGH) {
        Verdict verdicts[ENTRIES_PER_LANE];
        UNROLL for (int k = 0; k < ENTRIES_PER_LANE; k++) {
            verdicts[k] = judge_entry(list, row, entries[k], span->x + k * TEAM_SIZE + team.lane, span->y);
        }
        span->x += ENTRIES_PER_LANE * TEAM_SIZE;
        load_entries(team, list, *span, entries);
        UNROLL for (int k = 0; k < ENTRIES_PER_LANE; k++) {
            const int place = team_append(team, verdicts[k].is_near, &count);
            if (verdicts[k].is_near) {
                work->near[place] = verdicts[k].near;
                work->near_masks[place] = verdicts[k].mask;
            }
        }
    }
    /* Fills up the last round. */
    if (team.lane < CLUSTERS_PER_ROUND) {
        work->near[count + team.lane] = (NearCluster){.first_slot = FILLER};
        work->near_masks[count + team.lane] = ULONG_MAX;
    }
    team_sync();
    return count;
}

/* The lane's candidate `k` in the round that starts at the near cluster `first`. */
INLINE NearCluster candidate_cluster(Team team, __local const Workspace *work, int first, int k) {
    return work->near[first + k * CLUSTERS_PER_TEAM + (int)((uint)team.lane / CLUSTER_SIZE)];
}

INLINE uint candidate_slot(Team team, NearCluster near) {
    return near.first_slot | (uint)team.lane % CLUSTER_SIZE;
}

INLINE void load_candidates(Team team, const PairList *list, __local const Workspace *work, int first,
                            real4 *positions) {
    UNROLL for (int k = 0; k < CANDIDATES_PER_LANE; k++) {
        positions[k] = list->positions[candidate_slot(team, candidate_cluster(team, work, first, k))];
    }
}

/* Step 2, for one round. */
INLINE void keep_near_atoms(Team team, const PairList *list, __local Workspace *work, Row *row, int first,
                            const real4 *positions) {
    __local const uchar *masks = (__local const uchar *)(work->near_masks + first);
    uint codes[CANDIDATES_PER_LANE];
    real3 places[CANDIDATES_PER_LANE];
    bool keeps[CANDIDATES_PER_LANE];
    UNROLL for (int k = 0; k < CANDIDATES_PER_LANE; k++) {
        const NearCluster near = candidate_cluster(team, work, first, k);
        const uint excluded = masks[k * TEAM_SIZE + team.lane];
        places[k] = positions[k].xyz + (real3)(near.x, near.y, near.z);
        codes[k] = (excluded << INDEX_BITS) + candidate_slot(team, near);
        /* A many-body term may count excluded pairs too. */
        const bool has_pairs =
            HAS_MANY_BODY ? near.first_slot != FILLER && (int)candidate_slot(team, near) < list->atom_count
                          : excluded != UCHAR_MAX;
        keeps[k] = may_be_near(&work->probes, row->reach, places[k]) & has_pairs &
                   (!POINTS_TELL_INERT || positions[k].w != 0);
    }
    UNROLL for (int k = 0; k < CANDIDATES_PER_LANE; k++) {
        const int place = team_append(team, keeps[k], &row->waiting);
        if (keeps[k]) {
            work->j_position[place] = (real4)(places[k], positions[k].w);
            work->j_code[place] = codes[k];
        }
    }
}
