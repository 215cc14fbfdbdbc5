/* The step's kernels. `advance` gives its work-groups, slowest first, the pieces, patches, triangles, stars
 * and loose atoms. It leaves the pieces' atoms in place, for `settle_pieces` to check and move. Each
 * work-group also serves its bunch of virtual sites. */
#define STEP_PARAMETERS                                                                                      \
    StepWork work, __global StepStatus *status, __global real4 *positions, __global real4 *corrections,      \
        __global mixed4 *velocities, __global char *extra, __global long *forces,                            \
        __global const float4 *random, __global StateBlock *state

#define DECLARE_STEP(step)                                                                                   \
    if (is_halted(state))                                                                                    \
        return;                                                                                              \
    Heat heat = {0};                                                                                         \
    Step step = {.work = work,                                                                               \
                 .status = status,                                                                           \
                 .positions = positions,                                                                     \
                 .corrections = corrections,                                                                 \
                 .velocities = velocities,                                                                   \
                 .displacements = (__global mixed4 *)extra,                                                  \
                 .forces = forces,                                                                           \
                 .random = random,                                                                           \
                 .thermostat = &state->thermostat,                                                           \
                 .extra = extra,                                                                             \
                 .heat = &heat};                                                                             \
    step.drift = load_drift(&step)

KERNEL(STEP_GROUP_SIZE)
measure_momentum(StepWork work, __global StepStatus *status, __global const mixed4 *velocities,
                 __global StateBlock *state) {
    __local MomentumSpace space;
    if (is_halted(state))
        return;
    const int atom = (int)get_global_id(0);
    const Step step = {.work = work, .status = status};
    const long3 momentum = atom < work.atom_count ? momentum_of(&step, atom, velocities[atom]) : 0;
    leave_momentum(status, work.momentum_slot, momentum, &space);
}

#if HAS_PATCHES

typedef struct {
    mixed4 values[PATCH_SIZE];
    real4 pushes[PATCH_SIZE], axes[PATCH_SIZE];
} PatchSpace;

/* Each work-item reads back the outcomes that it wrote, or those of an earlier launch. */
INLINE long3 commit_patch(const Step *step, Patch patch) {
    long3 momentum = 0;
    FOR_EACH(i, patch.core_count) {
        momentum += commit(step, entries_of(step, patch)[i].atom,
                           TABLE(const Outcome, step, outcomes)[patch.first_entry + i]);
    }
    return momentum;
}

#endif
#if HAS_NETWORKS

INLINE Patch work_out_whole(const Step *step, int network, __local SumSpace *sums) {
    const Patch whole = TABLE(const Patch, step, patches)[network];
    const int entry = whole.first_entry, constraint = whole.first_constraint;
    work_out_patch_in_global(
        step, (Solver_in_global){whole, sums, TABLE(mixed4, step, values) + entry,
                                 TABLE(real4, step, pushes) + entry, TABLE(real4, step, axes) + constraint,
                                 TABLE(Knot, step, knots) + entry, TABLE(Tie, step, ties) + constraint});
    if (get_local_id(0) == 0)
        atomic_inc(&step->status->whole_solves);
    return whole;
}

/* All the pieces of a network reach the same verdict on its seams. If they do not hold, the first piece's
 * work-group starts again on the whole network. */
KERNEL(PATCH_SIZE) settle_pieces(STEP_PARAMETERS) {
    __local MomentumSpace space;
    __local SumSpace sums;
#if SCHEME == SCHEME_CHAIN_KICK
    __local mixed heat_space[HEAT_SPACE];
#endif
    DECLARE_STEP(step);
    const int piece = (int)get_group_id(0);
    Patch patch = TABLE(const Patch, &step, patches)[work.counts.networks + piece];
    const Network network = TABLE(const Network, &step, networks)[patch.network];
    if (!seams_hold(&step, network, &sums))
        patch = piece == network.first_piece ? work_out_whole(&step, patch.network, &sums) : (Patch){0};
    const long3 momentum = commit_patch(&step, patch);
#if SCHEME == SCHEME_CHAIN_KICK
    leave_heat(&step, heat_space); /* in the row that `advance` has left empty */
#endif
    if (IS_DYNAMICS && work.removes_drift)
        leave_momentum(status, work.momentum_slot, momentum, &space);
}

#endif

INLINE long3 move_loose_atom(const Step *step, int atom) {
    return IS_GAP(atom) || rides(step, atom) ? 0 : commit(step, atom, free_outcome(step, atom));
}

#if SITE_KINDS

/* A work-item without a shape gets a value that it never uses. If the table is empty, that is from the next.
 */
INLINE int4 own_shape(const Step *step, int item) {
    const StepCounts counts = step->work.counts;
    const int star = item - in_whole_groups(counts.triangles),
              index = star < 0 ? item : counts.triangles + star;
    return TABLE(const int4, step, shapes)[max(min(index, counts.triangles + counts.stars - 1), 0)];
}

/* A site takes its step here and not among the loose atoms, whose work-groups might clear its force before it
 * is spread. Its loads then also overlap those of its parents. */
INLINE void move_bunch(const Step *step, const Bunch *bunch) {
    for (int level = 0; level < bunch->level_count; level++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        FOR_OWN_SITES(i, *bunch) {
            const Site site = bunch->sites[i];
            if (site.level == level) {
                const Outcome outcome = free_outcome(step, site.atom);
                place_site(bunch, &site);
                commit(step, site.atom, outcome);
            }
        }
    }
}

#endif

INLINE long3 move_own_atoms(const Step *step, int item, int4 shape) {
    const StepCounts counts = step->work.counts;
    const int star = item - in_whole_groups(counts.triangles), loose = star - in_whole_groups(counts.stars);
    if (star < 0)
        return item < counts.triangles ? move_shape(step, true, item, shape) : 0;
    if (loose < 0)
        return star < counts.stars ? move_shape(step, false, counts.triangles + star, shape) : 0;
    return loose < counts.loose_atoms ? move_loose_atom(step, TABLE(const int, step, loose_atoms)[loose]) : 0;
}

INLINE void clear_words(__global int *words, int count) {
    for (int i = (int)get_global_id(0); i < count; i += (int)get_global_size(0))
        words[i] = 0;
}

KERNEL(STEP_GROUP_SIZE)
advance(STEP_PARAMETERS, __global int *cleared0, __global int *cleared1, __global int *cleared2) {
    /* The momentum is summed when the solver is done. */
    __local union {
        MomentumSpace momentum;
#if HAS_PATCHES
        PatchSpace patch;
#endif
    } space;
#if HAS_PATCHES
    __local SumSpace sums;
#endif
#if HAS_CHAINS
    __local mixed heat_space[HEAT_SPACE];
#endif
#if SITE_KINDS
    const Bunch bunch = bunch_of(&work, (int)get_group_id(0), status, positions, corrections, state);
#endif
    DECLARE_STEP(step);
#if SCHEME == SCHEME_CHAIN_MOVE
    if (work.bath.is_propagated_by_each)
        propagate_subsystem(&step, 0, get_group_id(0) == 0, heat_space);
#endif
    const int group = (int)get_group_id(0), patch_groups = work.counts.pieces + work.counts.patches;
    const int item = (int)get_global_id(0) - patch_groups * STEP_GROUP_SIZE;
#if SITE_KINDS
    const int4 shape = own_shape(&step, item); /* it arrives while the forces are spread */
    if (work.spreads_sites)
        spread_bunch(&bunch, forces, work.force_stride);
#else
    const int4 shape = 0;
#endif
    long3 momentum = 0;
    if (group >= patch_groups)
        momentum = move_own_atoms(&step, item, shape);
#if HAS_PATCHES
    if (group < patch_groups) {
        const Patch patch = TABLE(const Patch, &step, patches)[work.counts.networks + group];
        work_out_patch_in_local(
            &step, (Solver_in_local){patch, &sums, space.patch.values, space.patch.pushes, space.patch.axes});
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (group >= work.counts.pieces)
            momentum = commit_patch(&step, patch);
    }
#endif
#if SCHEME == SCHEME_CHAIN_KICK
    leave_heat(&step, heat_space);
    copy_beads(&step);
#endif
    if (!IS_DYNAMICS)
        return;
#if SITE_KINDS
    move_bunch(&step, &bunch);
#endif
    clear_words(cleared0, work.cleared_words[0]);
    clear_words(cleared1, work.cleared_words[1]);
    clear_words(cleared2, work.cleared_words[2]);
    if (work.removes_drift)
        leave_momentum(status, work.momentum_slot, momentum, &space.momentum);
}
