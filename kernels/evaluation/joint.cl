/* All of a pass after its refresh, in one launch. A work-group's number gives it a role, and it waits only
 * for work that those before it have, or that is under way. So the mesh's chain of short stages runs beside
 * the pairs, without a launch or a change of queue between them. */

#if TILE_TERMS != GROUP_SIZE
#error "all the roles must have work-groups of one size"
#endif

typedef union {
    PairSpace teams[GROUP_TEAMS];
    BondedSpace bonded;
    GatherSpace gather;
#if HAS_MESH
    SpreadSpace spread;
    LineSpace lines;
    ColumnSpace columns;
#endif
} JointSpace;

typedef struct {
    __global uint *counts, *stalled;
} Progress;

INLINE __global uint *count_of(Progress progress, int kind) {
    return progress.counts + kind * COUNT_SPACING;
}

INLINE void await(Progress progress, int kind, int target) {
    await_count(count_of(progress, kind), target, progress.stalled);
}

#if HAS_MESH
#define LINE_JOBS ((SIZE_X * SIZE_Y + LINES - 1) / LINES)
#define Y_JOBS ((SIZE_X * DEPTH + FFT_SEQUENCES - 1) / FFT_SEQUENCES)
#define X_JOBS ((SIZE_Y * DEPTH + FFT_SEQUENCES - 1) / FFT_SEQUENCES)

/* A work-group that convolves. It draws the jobs of all the stages from one sequence, so however few of them
 * run at once, none waits for another that has not started. */
typedef struct {
    Progress progress;
    __local int *drawn;
    int job;
    int last_kind, last_jobs; /* of the stage before the present one */
} Convolver;

/* By a work-item that need not wait for the first to report. */
INLINE int draw_job(Convolver *self) {
    if (get_local_id(0) == GROUP_SIZE - 1)
        *self->drawn = (int)atomic_inc(count_of(self->progress, CONVOLUTION_JOBS_DRAWN));
    barrier(CLK_LOCAL_MEM_FENCE);
    return *self->drawn;
}

#define RUN_JOBS(kind, count, work)                                                                          \
    if (self.job < first + (count))                                                                          \
        await(self.progress, self.last_kind, self.last_jobs);                                                \
    for (; self.job < first + (count); self.job = draw_job(&self)) {                                         \
        const int job = self.job - first;                                                                    \
        work;                                                                                                \
        report_group(count_of(self.progress, kind));                                                         \
    }                                                                                                        \
    first += self.last_jobs = (count);                                                                       \
    self.last_kind = kind

INLINE void convolve(Convolver self, ConversionScalars conversion, SolveScalars solve, bool wants_forces,
                     __global const real4 *slots, __global long *grid, __global real2 *spectrum,
                     __global real *potential, __global mixed *tallies, __local JointSpace *space) {
    int first = 0;
    solve.tally_kind = TALLY; /* as a constant */
    self.job = draw_job(&self);
    RUN_JOBS(DONE_FORWARD_Z, LINE_JOBS, transform_lines(job, conversion, grid, spectrum, &space->lines));
#if !FUSES_PLANES
    RUN_JOBS(DONE_FORWARD_Y, Y_JOBS, transform_columns(job, true, spectrum, &space->columns));
#endif
    RUN_JOBS(DONE_SOLVE, X_JOBS, convolve_columns(job, solve, slots, spectrum, tallies, &space->columns));
    if (!wants_forces)
        return;
#if !FUSES_PLANES
    RUN_JOBS(DONE_INVERSE_Y, Y_JOBS, transform_columns(job, false, spectrum, &space->columns));
#endif
    RUN_JOBS(DONE_INVERSE_Z, LINE_JOBS, restore_lines(job, spectrum, potential, &space->lines));
}
#endif

typedef struct {
    int role, job;
} Task;

INLINE Task task_of(JointRoles roles, int group) {
    Task task = {0, group};
    UNROLL for (int role = 0; role < TAKES_COLLECTION; role++) {
        if (task.role == role && task.job >= roles.groups[role])
            task = (Task){role + 1, task.job - roles.groups[role]};
    }
    return task;
}

/* A team draws jobs until none is left. So no lane waits for a slower team of its work-group, and it waits
 * for its own sums to arrive only once. */
INLINE void take_pair_jobs(Team team, Progress progress, int count, const PairScalars *in, Fits fits,
                           ListSections list, PairMemory memory, __local PairSpace *space) {
    __global uint *drawn = count_of(progress, PAIR_JOBS_DRAWN);
    int done = 0;
    for (int job = team_draw(team, drawn); job < count; job = team_draw(team, drawn), done++)
        take_pair_job(team, job, count, in, fits, list, memory, space);
    if (team.lane == 0 && !is_echo() && done > 0)
        add_to_count(count_of(progress, DONE_DIRECT), done);
}

KERNEL(GROUP_SIZE)
joint(PairScalars in, Fits fits, ListSections list, __global const real2 *restrict coulomb_table,
      __global const real4 *restrict type_table, __global const real *restrict constants,
      __global const real4 *restrict slots, __global const uint *restrict entries,
      __global const int *restrict groups, __global const real4 *restrict host_positions,
      __global const real4 *restrict columns, __global const int *restrict link_starts,
      __global const int *restrict atom_of_slot, __global long *force_planes, __global mixed *tallies,
      JointRoles roles, SpreadScalars spreading, ConversionScalars conversion, SolveScalars solve,
      BondedWork bonded, CollectScalars collection, __global ulong *status, __global uint *counts,
      __global long *grid, __global real2 *spectrum, __global real *potential,
      __global const TileTerm *restrict terms, __global const Strip *restrict strips,
      __global StateBlock *state, __global long *host_forces, __global mixed *host_energies,
      __global mixed *host_derivatives) {
    __local JointSpace space;
#if HAS_MESH
    __local int drawn[1];
#endif
    DECLARE_TEAM(team);
    const int item = (int)get_local_id(0), set = COUNT_KINDS * COUNT_SPACING;
    const Progress progress = {counts + roles.turn * set, (__global uint *)(status + STATUS_STALLED)};
    const Task task = task_of(roles, (int)get_group_id(0));
    int job = task.job;
#if defined(UNSTATED_GROUP_SIZE) && __has_builtin(__builtin_assume)
    __builtin_assume(get_local_id(0) < UNSTATED_GROUP_SIZE);
#endif
    if (get_group_id(0) == 0 && item < COUNT_KINDS)
        counts[(1 - roles.turn) * set + item * COUNT_SPACING] = 0;
    if (is_raised(status, STATUS_HALT))
        return;

#if HAS_MESH
    if (task.role == TAKES_SPREAD) {
        spreading.weights.power = WEIGHT_IS_CHARGE; /* as a constant */
        spread_atoms(job, spreading, slots, grid, &space.spread);
        report_group(count_of(progress, DONE_SPREAD));
        return;
    }
    if (task.role == TAKES_CONVOLUTION) {
        const Convolver self = {progress, drawn, .last_kind = DONE_SPREAD, roles.groups[TAKES_SPREAD]};
        convolve(self, conversion, solve, in.wants_forces, slots, grid, spectrum, potential, tallies, &space);
        return;
    }
#endif

    if (task.role == TAKES_BONDED) {
        const BondedMemory memory = {terms,          strips,
                                     host_positions, &state->box,
                                     host_forces,    host_derivatives + job * bonded.derivative_stride};
        __global mixed *accumulator = host_energies + job;
        const mixed energy = run_bonded_jobs(&job, roles.groups[TAKES_BONDED], bonded, memory, &space.bonded);
        if (TALLY != TALLY_NOTHING)
            add_group_sum(energy, accumulator, space.bonded.scratch);
        report_group(count_of(progress, DONE_DIRECT));
        return;
    }

    if (task.role != TAKES_COLLECTION) {
        take_pair_jobs(team, progress, roles.pair_jobs, &in, fits, list, PAIR_MEMORY,
                       space.teams + team_in_group(team));
        return;
    }

    const int slot = gathered_slot(job);
    const bool delivers = delivers_force(job, collection);
    const int atom = delivers ? atom_of_slot[slot] : 0;
#if HAS_MESH
    if (roles.groups[TAKES_CONVOLUTION] > 0)
        await(progress, in.wants_forces ? DONE_INVERSE_Z : DONE_SOLVE, in.wants_forces ? LINE_JOBS : X_JOBS);
#endif
    const real3 from_mesh = force_of_mesh(job, collection, slots, potential, &space.gather);
    await(progress, DONE_DIRECT, roles.groups[TAKES_BONDED] + roles.pair_jobs);
    /* Until the CPU learns of a stall, nobody must take the results for right ones. */
    const bool has_stalled = *progress.stalled != 0;
    if (delivers)
        deliver_force((ForceSums){force_planes, in.stride}, slot, read_planes(force_planes + slot, in.stride),
                      has_stalled ? (real3)NAN : from_mesh, host_forces + atom, collection.host_stride);
    deliver_tallies(job, collection, (Collection){tallies, host_energies, host_derivatives});
    if (TALLY != TALLY_NOTHING && has_stalled && job == 0 && item == 0)
        *host_energies = NAN;
}
