/* The pair kernel. A team's job is a share of one atom's pairs in an interaction group, a share of one i
 * cluster's row, or a team's worth of exception tasks. */

INLINE void evaluate_row(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                         Row *row, int2 span, Output *output) {
    start_row(team, physics, list, work, row);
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
    if (output->wants_forces) {
        const real3 force = reduce_i_forces(team, row);
        if (team.lane < CLUSTER_SIZE)
            add_force(output->sums, row->cluster * CLUSTER_SIZE + team.lane, force);
    }
}

/* One of 2^split_bits shares. */
INLINE int2 share_of(int2 span, int job, int split_bits) {
    const int length = ((span.y - span.x - 1) >> split_bits) + 1, part = job & ((1 << split_bits) - 1);
    return min(span.x + (int2)(part, part + 1) * length, (int2)span.y);
}

/* Returns false if the job's tally of the last pass still holds. */
INLINE bool take_row_job(Team team, const PairScalars *in, ListSections sections, const Physics *physics,
                         __global const real4 *slots, __global const uint *entries, __local Workspace *work,
                         int job, Output *output) {
    const PairList list = {.positions = SECTION(const real4, slots, in->points),
                           .shifts = SECTION(const real4, slots, in->sections.shifts),
                           .bounds = SECTION(const Bounds, slots, in->sections.bounds),
                           .entries = entries,
                           .masks = SECTION(const ulong, entries, sections.masks),
                           .region = (int2)(in->first_cluster, in->end_cluster),
                           .in_region = in->in_region != 0,
                           .cutoff = in->cutoff,
                           .cutoff_squared = in->cutoff_squared};
    Row row = {.cluster = in->first_cluster + (job >> in->split_bits)};
    const int2 span = share_of(SECTION(const int2, entries, sections.rows)[row.cluster], job, in->split_bits);
    if (TALLY == TALLY_ENERGY && in->keeps_tallies && !meets_change(team, &list, row.cluster, span))
        return false;
    evaluate_row(team, physics, &list, work, &row, span, output);
    return true;
}

/* The groups come first, since their jobs wait long for memory. The exceptions come last, where their short
 * jobs fill the gaps between the last rows. */
TEAM_KERNEL
pairs(COMMON PairScalars in, COMMON Fits fits, ListSections list,
      __global const real2 *restrict coulomb_table, __global const real4 *restrict type_table,
      __global const real *restrict constants, __global const real4 *restrict slots,
      __global const uint *restrict entries, __global const int *restrict groups,
      __global const real4 *restrict host_positions, __global const real4 *restrict columns,
      __global const int *restrict link_starts, __global const int *restrict atom_of_slot,
      __global long *force_planes, __global mixed *restrict tallies, __global ulong *restrict recording,
      __global const ulong *restrict status) {
    DECLARE_TEAM(team);
    __local Workspace work;
    __local mixed tally_scratch[TEAM_SIZE];
    if (is_raised(status, STATUS_HALT))
        return;

    const Physics physics = {.potential = in.potential,
                             .fits = fits,
                             .coulomb_table = coulomb_table,
                             .type_table = type_table,
                             .values = SECTION(const real4, slots, in.sections.values),
                             .constants = constants,
                             .type_count = in.type_count,
                             .stride = in.stride};
    Output output = {.sums = {force_planes, in.stride},
                     .wants_forces = TALLY == TALLY_NOTHING || in.wants_forces,
                     .atom_of_slot = atom_of_slot,
                     .recording = recording,
                     .recording_capacity = in.recording_capacity};
    const int job = (int)get_group_id(0), row_job = job - (HAS_GROUPS ? in.group_job_count : 0);
    const int row_jobs = (in.end_cluster - in.first_cluster) << in.split_bits;
    if (HAS_GROUPS && row_job < 0) {
#if HAS_GROUPS
#if NEAR_CAPACITY < SUPERS_ENOUGH + DISTRICT_SUPERS || 2 * NEAR_CAPACITY < SHIFT_COUNT
#error "the workspace is too small for the scan"
#endif
        /* The rows' lists of indices serve the scan too. */
        const ScanRoom room = {(__local int *)work.near_masks, (__local int *)work.near,
                               (__local int *)work.j_code};
        take_group_job(team, &in, &physics, slots, groups, room, job, &output);
#endif
    } else if (HAS_ROWS && row_job < row_jobs) {
        if (!take_row_job(team, &in, list, &physics, slots, entries, &work, row_job, &output))
            return;
    } else {
#if HAS_COULOMB
        const int task = (row_job - row_jobs) * TEAM_SIZE + team.lane;
        if (task < in.task_count)
            take_exception_task(&in, &physics, slots, host_positions, columns, link_starts, task, &output);
#endif
    }
    const int tally_row = in.first_tally_row + job;
    write_tally(output.tally, TALLY, tallies, tally_row, tally_scratch, TEAM_SIZE);
    write_derivatives(&output, SECTION(mixed, tallies, in.derivatives) + (size_t)tally_row * DERIVATIVE_COUNT,
                      tally_scratch);
}
