/* The pair kernel. A team's job is a share of one i cluster's row, or a team's worth of exception tasks. */

INLINE void evaluate_row(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                         Row *row, int2 span, Output output) {
    start_row(team, physics, list, work, row);
    while (span.x < span.y) {
        const int near_count = keep_near_clusters(team, physics, list, work, row, &span);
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
    if (output.wants_forces) {
        const real3 force = reduce_i_forces(team, row);
        if (team.lane < CLUSTER_SIZE)
            add_force(output.sums, row->cluster * CLUSTER_SIZE + team.lane, force);
    }
}

/* One of 2^split_bits shares. */
INLINE int2 share_of(int2 span, int job, int split_bits) {
    const int length = ((span.y - span.x - 1) >> split_bits) + 1, part = job & ((1 << split_bits) - 1);
    return min(span.x + (int2)(part, part + 1) * length, (int2)span.y);
}

/* The exceptions come last, where their short jobs fill the gaps between the last rows. */
TEAM_KERNEL
pairs(PairWork all, Potential potential, Fits fits, __global const real2 *restrict coulomb_table,
      __global const real4 *restrict type_table, __global const real4 *restrict positions,
      __global const uint *restrict entries, __global const real4 *restrict host_positions,
      __global const real4 *restrict host_lj, __global const int *restrict link_starts, Box box,
      __global const int *restrict slot_of_atom, __global long *force_planes,
      __global mixed *restrict tallies, __global const int *restrict atom_of_slot,
      __global int2 *restrict recorded, __global ulong *restrict recorded_count, ulong recorded_capacity,
      ulong pass, __global const ulong *restrict status) {
    DECLARE_TEAM(team);
    __local Workspace work;
    __local mixed tally_scratch[TEAM_SIZE];
    if (status[STATUS_HALT] == pass)
        return;

    const Physics physics = {potential, fits, coulomb_table, type_table, all.type_count};
    const bool has_forces = TALLY == TALLY_NOTHING || (TALLY == TALLY_ENERGY && all.wants_forces);
    const Output output = {{force_planes, all.stride, pass},
                           has_forces,
                           atom_of_slot,
                           recorded,
                           recorded_count,
                           recorded_capacity};
    const int job = (int)get_group_id(0);
    const int row_jobs = (all.end_cluster - all.first_cluster) << all.split_bits;
    const int task_number = max(job - row_jobs, 0) * TEAM_SIZE + team.lane;
    Row row = {all.first_cluster + (job >> all.split_bits)};
    if (job < row_jobs) {
        const PairList list = {positions,
                               SECTION(const real4, positions, all.cluster_sections.lj),
                               SECTION(const real4, positions, all.cluster_sections.shifts),
                               SECTION(const Bounds, positions, all.cluster_sections.bounds),
                               entries,
                               SECTION(const ulong, entries, all.list_sections.masks),
                               (int2)(all.first_cluster, all.end_cluster),
                               all.in_region != 0};
        const int2 span = SECTION(const int2, entries, all.list_sections.rows)[row.cluster];
        evaluate_row(team, &physics, &list, &work, &row, share_of(span, job, all.split_bits), output);
    } else if (task_number < all.task_count) {
        const Exceptions exceptions = {host_positions,
                                       SECTION(const real, host_lj, all.parameter_sections.charges),
                                       host_lj,
                                       link_starts,
                                       SECTION(const int2, link_starts, all.link_sections.links),
                                       SECTION(const real4, host_lj, all.parameter_sections.exceptions),
                                       box,
                                       all.periodic_box != 0,
                                       all.periodic_exceptions != 0,
                                       all.feel_reaction_field != 0};
        const int2 task = SECTION(const int2, link_starts, all.link_sections.tasks)[task_number];
        const real3 force = exception_task_force(&physics, &exceptions, task, &row.tally);
        if (output.wants_forces)
            add_force(output.sums, slot_of_atom[task.x], force);
    }
    write_tally(row.tally, TALLY, tallies, all.first_tally_row + job, tally_scratch, TEAM_SIZE);
}
