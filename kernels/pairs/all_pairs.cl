/* A share of a row without a list: some of its steps through the blocks, which list/layout.h describes. Near
 * blocks cost more and follow one another, so the row's jobs take turns. */

/* These two sweeps spare a steady step its refresh. The first reads the host's positions, fills the slots,
 * and clears what the energy's sweep adds to. The last clears what the next step's first does. */
#define CLEAR_NEXT_SUM(term, first_sum)                                                                      \
    clear_planes(sums.planes + SUM_PLANE(2 * (first_sum + RENEWS_SLOTS), sums.stride), 2, sums.stride, slot);
INLINE void prepare_ahead(Team team, const PairScalars *in, const PairList *list,
                          __local const Workspace *work, const Row *row, ForceSums sums) {
    const int slot = row->cluster * CLUSTER_SIZE + team.lane;
    FOR_EACH_MANY_BODY_TERM(CLEAR_NEXT_SUM)
#if RENEWS_SLOTS
    const int atom = min(slot, list->atom_count - 1);
    write_points(list->slots, list->scalars, in->point_columns, in->stride, slot, atom,
                 work->i_position[team.lane].xyz, list->scalars[atom]);
    clear_planes(sums.planes, 6, sums.stride, slot);
    if (team.lane == 0)
        SECTION(Bounds, list->slots, in->sections.bounds)[row->cluster] = row->bounds;
#endif
}

INLINE bool take_row_job(Team team, const PairScalars *in, const Physics *physics, const PairList *list,
                         __local Workspace *work, int job, Output *output) {
    const uint row_count = (uint)(in->end_cluster - in->first_cluster);
    Row row = {.cluster = in->first_cluster + (int)((uint)job % row_count)};
    const int part = (int)((uint)job / row_count);
    const int block_count = (list->atom_count + TEAM_SIZE - 1) / TEAM_SIZE,
              own_block = row.cluster / CLUSTERS_PER_TEAM;
    int entry = list->rows[row.cluster];
    start_row(team, physics, list, work, &row);
    if (SWEEP != SWEEP_ENERGY && part == 0 && team.lane < CLUSTER_SIZE)
        prepare_ahead(team, in, list, work, &row, output->sums);
    int masked_step = (int)list->entries[entry];
    for (int step = part; step < count_steps(own_block, block_count); step += in->row_jobs) {
        const int block = own_block + step - (own_block + step < block_count ? 0 : block_count);
        const int own = block * TEAM_SIZE + team.lane, slot = min(own, list->atom_count - 1);
        const real4 position = list->positions[slot];
        if (HAS_CUTOFF && team_ballot(team, squared_gap_to(&row, position) <= list->cutoff_squared) == 0)
            continue;
        uint code = (uint)slot;
        while (masked_step < step)
            masked_step = (int)list->entries[++entry];
        if (step == masked_step) {
            const uint excluded =
                ((__global const uchar *)list->masks)[(size_t)entry * TEAM_SIZE + team.lane];
            code |= unpaired_code(&row, own, list->atom_count) | excluded << INDEX_BITS;
        }
        team_sync();
        interact_with(team, physics, list, work, &row, position, code, own == slot, output);
    }
    finish_row(team, physics, list, &row, part == 0, output);
    return true;
}
