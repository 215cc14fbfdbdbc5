/* The pair kernel. A team's job is a share of one atom's pairs in an interaction group, a share of one i
 * cluster's row, or a team's worth of exception tasks. */

INLINE PairList list_of(const PairScalars *in, ListSections sections, __global const real4 *slots,
                        __global const uint *entries) {
    return (PairList){.positions = SECTION(const real4, slots, in->points),
                      .shifts = SECTION(const real4, slots, in->sections.shifts),
                      .bounds = SECTION(const Bounds, slots, in->sections.bounds),
                      .entries = entries,
                      .masks = SECTION(const ulong, entries, sections.masks),
                      .rows = SECTION(const int, entries, sections.rows),
                      .region = (int2)(in->first_cluster, in->end_cluster),
                      .in_region = in->in_region != 0,
                      .atom_count = in->atom_count,
                      .cutoff = in->cutoff,
                      .cutoff_squared = in->cutoff_squared};
}

/* The groups come first, since their jobs wait long for memory. The exceptions come last, where their short
 * jobs fill the gaps between the last rows of a list. The jobs of other rows are shorter still. */
INLINE int choose_job(int row_jobs) {
    const int group = (int)get_group_id(0), others = (int)get_num_groups(0) - row_jobs;
    return HAS_LIST || HAS_GROUPS || !HAS_COULOMB ? group
           : group < others                       ? group + row_jobs
                                                  : group - others;
}

TEAM_KERNEL
pairs(COMMON PairScalars in, COMMON Fits fits, ListSections list,
      __global const real2 *restrict coulomb_table, __global const real4 *restrict type_table,
      __global const real *restrict constants,
#if RENEWS_SLOTS
      __global real4 *restrict slots,
#else
      __global const real4 *restrict slots,
#endif
      __global const uint *restrict entries, __global const int *restrict groups,
      __global const real4 *restrict host_positions, __global const real4 *restrict columns,
      __global const int *restrict link_starts, __global const int *restrict atom_of_slot,
      __global long *force_planes, __global mixed *restrict tallies, __global ulong *restrict recording,
      __global const ulong *restrict status) {
    DECLARE_TEAM(team);
    __local Workspace work;
    __local mixed tally_scratch[TEAM_SIZE];
    if ((HAS_LIST || HAS_GROUPS) && is_raised(status, STATUS_HALT))
        return;

    const Physics physics = {.potential = in.potential,
                             .fits = fits,
                             .coulomb_table = coulomb_table,
                             .type_table = type_table,
                             .values = SECTION(const real4, slots, in.sections.values),
                             .constants = constants,
                             .type_count = in.type_count,
                             .stride = in.stride,
                             .host_positions = host_positions,
                             .atom_of_slot = atom_of_slot,
                             .force_planes = force_planes};
    Output output = {.sums = {force_planes, in.stride},
                     .wants_forces = SWEEP != SWEEP_SUMS && (TALLY == TALLY_NOTHING || in.wants_forces),
                     .atom_of_slot = atom_of_slot,
                     .recording = recording,
                     .recording_capacity = in.recording_capacity};
    const int row_jobs = (in.end_cluster - in.first_cluster) * in.row_jobs;
    const int job = choose_job(row_jobs);
    const int row_job = job - (HAS_GROUPS ? in.group_job_count : 0);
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
        PairList own = list_of(&in, list, slots, entries);
#if RENEWS_SLOTS
        own.positions = host_positions;
        own.slots = slots;
        own.scalars = SECTION(const real, columns, in.point_scalars);
#endif
        if (!take_row_job(team, &in, &physics, &own, &work, row_job, &output))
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
