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
INLINE int choose_job(int number, int count, int row_jobs) {
    const int others = count - row_jobs;
    return HAS_LIST || HAS_GROUPS || !HAS_COULOMB ? number
           : number < others                      ? number + row_jobs
                                                  : number - others;
}

/* Fills the job's row of the tallies, and that of the derivatives. */
INLINE void write_output(Team team, const Output *output, __global mixed *tallies, Offset derivatives,
                         int row, __local mixed *scratch) {
    for (int column = 0; column < tally_columns(TALLY); column++)
        write_team_sum(team, tally_cell(&output->tally, TALLY, column),
                       tallies + row * tally_columns(TALLY) + column, scratch);
    FOR_EACH_DERIVATIVE(k) {
        write_team_sum(team, output->derivatives[k],
                       SECTION(mixed, tallies, derivatives) + (size_t)row * DERIVATIVE_COUNT + k, scratch);
    }
}

typedef struct {
    Workspace work;
    mixed tally_scratch[TALLY != TALLY_NOTHING || DERIVATIVE_COUNT > 0 ? TEAM_SIZE : 1];
} PairSpace;

typedef struct {
    __global const real2 *coulomb_table;
    __global const real4 *type_table;
    __global const real *constants;
    __global const real4 *slots;
    __global const uint *entries;
    __global const int *groups;
    __global const real4 *host_positions, *columns;
    __global const int *link_starts, *atom_of_slot;
    __global long *force_planes;
    __global mixed *tallies;
    __global ulong *recording;
} PairMemory;

/* From a kernel's parameters of these names. */
#define PAIR_MEMORY                                                                                          \
    (PairMemory) {                                                                                           \
        coulomb_table, type_table, constants, slots, entries, groups, host_positions, columns, link_starts,  \
            atom_of_slot, force_planes, tallies                                                              \
    }

INLINE void take_pair_job(Team team, int number, int count, const PairScalars *in, Fits fits,
                          ListSections list, PairMemory memory, __local PairSpace *space) {
    __local Workspace *work = &space->work;
    const Physics physics = {.potential = in->potential,
                             .fits = fits,
                             .coulomb_table = memory.coulomb_table,
                             .type_table = memory.type_table,
                             .values = SECTION(const real4, memory.slots, in->sections.values),
                             .constants = memory.constants,
                             .type_count = in->type_count,
                             .stride = in->stride,
                             .host_positions = memory.host_positions,
                             .atom_of_slot = memory.atom_of_slot,
                             .force_planes = memory.force_planes};
    Output output = {.sums = {memory.force_planes, in->stride},
                     .wants_forces = SWEEP != SWEEP_SUMS && (TALLY == TALLY_NOTHING || in->wants_forces),
                     .atom_of_slot = memory.atom_of_slot,
                     .recording = memory.recording,
                     .recording_capacity = in->recording_capacity};
    const int row_jobs = (in->end_cluster - in->first_cluster) * in->row_jobs;
    const int job = choose_job(number, count, row_jobs);
    const int row_job = job - (HAS_GROUPS ? in->group_job_count : 0);
    if (HAS_GROUPS && row_job < 0) {
#if HAS_GROUPS
#if NEAR_CAPACITY < SUPERS_ENOUGH + DISTRICT_SUPERS || 2 * NEAR_CAPACITY < SHIFT_COUNT
#error "the workspace is too small for the scan"
#endif
        /* The rows' lists of indices serve the scan too. */
        const ScanRoom room = {(__local int *)work->near_masks, (__local int *)work->near,
                               (__local int *)work->j_code};
        take_group_job(team, in, &physics, memory.slots, memory.groups, room, job, &output);
#endif
    } else if (HAS_ROWS && row_job < row_jobs) {
        PairList own = list_of(in, list, memory.slots, memory.entries);
#if RENEWS_SLOTS
        own.positions = memory.host_positions;
        own.slots = (__global real4 *)memory.slots;
        own.scalars = SECTION(const real, memory.columns, in->point_scalars);
#endif
        if (!take_row_job(team, in, &physics, &own, work, row_job, &output))
            return;
    } else {
#if HAS_COULOMB
        const int task = (row_job - row_jobs) * TEAM_SIZE + team.lane;
        if (task < in->task_count)
            take_exception_task(in, &physics, memory.slots, memory.host_positions, memory.columns,
                                memory.link_starts, task, &output);
#endif
    }
    write_output(team, &output, memory.tallies, in->derivatives, in->first_tally_row + job,
                 space->tally_scratch);
}

#if !IS_JOINT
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
    __local PairSpace space;
    if ((HAS_LIST || HAS_GROUPS) && is_raised(status, STATUS_HALT))
        return;
    PairMemory memory = PAIR_MEMORY;
    memory.recording = recording;
    take_pair_job(team, (int)get_group_id(0), (int)get_num_groups(0), &in, fits, list, memory, &space);
}
#endif
