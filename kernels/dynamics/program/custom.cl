/* A launch of a custom step. The generated source before this has its stages of computations. Between two
 * stages lies a solve, for the lengths or for the velocities. A work-item takes a small shape or a lone atom
 * through all of them. */

#define SOLVES (STAGE_COUNT > 1)

typedef struct {
    long3 momentum;
    mixed sums[SUM_COUNT + 1];
} Totals;

INLINE Atom take_up(const Custom *custom, int place) {
    const Step *step = &custom->step;
    Atom atom = {place, load_atom(step, place), step->velocities[place],
                 LOADS_DISPLACEMENTS ? step->displacements[place].xyz : 0};
    atom.velocity.xyz -= step->drift;
    load_variables(custom, &atom);
    return atom;
}

INLINE void put_down(const Custom *custom, const Atom *atom, Totals *totals) {
    const Step *step = &custom->step;
    if (STORES_DISPLACEMENTS)
        step->displacements[atom->place] = (mixed4)(atom->displacement, 0);
    if (STORES_VELOCITIES || step->work.removes_drift)
        step->velocities[atom->place] = atom->velocity;
    if (custom->work.leaves_momentum)
        totals->momentum += momentum_of(step, atom->place, atom->velocity);
    for (int axis = 0; step->work.clears_forces && axis < 3; axis++)
        step->forces[atom->place + axis * step->work.force_stride] = 0;
    if (atom->velocity.w == 0)
        return;
    if (STORES_POSITIONS)
        store_atom(step, atom->place, atom->position);
    store_variables(custom, atom);
}

INLINE void solve_held_shape(const Step *step, bool is_triangle, Shape *shape, bool on_lengths, Atom *atoms) {
    const int count = is_triangle ? 3 : SMALL_ATOMS;
    mixed4 values[SMALL_ATOMS];
    UNROLL for (int i = 0; i < count; i++) {
        values[i] = on_lengths ? (mixed4)(atoms[i].displacement, atoms[i].velocity.w) : atoms[i].velocity;
    }
    UNROLL for (int k = 0; k < SMALL_CONSTRAINTS; k++) {
        const mixed4 span = atoms[head_of(is_triangle, k)].position - atoms[tail_of(is_triangle, k)].position;
        shape->spans[k] = is_triangle || shape->lengths[k] > 0 ? span.xyz : 0;
    }
    constrain_shape(step, is_triangle, shape, on_lengths, atoms[0].place, values);
    UNROLL for (int i = 0; i < count; i++) {
        if (on_lengths)
            atoms[i].displacement = values[i].xyz;
        else
            atoms[i].velocity = values[i];
    }
}

INLINE void take_shape(const Custom *custom, bool is_triangle, int index, Totals *totals) {
    const Step *step = &custom->step;
    const int count = is_triangle ? 3 : SMALL_ATOMS;
    const int4 listed = TABLE(const int4, step, shapes)[index];
    if (IS_GAP(listed.x))
        return;
    const int places[SMALL_ATOMS] = {listed.x, listed.y, listed.z, listed.w};
    Atom atoms[SMALL_ATOMS];
    /* The centre stands in for an absent atom, so that no load waits for a branch. */
    UNROLL for (int i = 0; i < count; i++) {
        atoms[i] = take_up(custom, places[i] < 0 ? places[0] : places[i]);
    }
    Shape shape;
    UNROLL for (int k = 0; k < SMALL_CONSTRAINTS; k++) {
        shape.lengths[k] = TABLE(const mixed, step, shape_lengths)[SMALL_CONSTRAINTS * index + k];
    }

    /* A loop, so that the program holds each solver once. */
    _Pragma("unroll 1") for (int stage = 0; stage < STAGE_COUNT; stage++) {
        UNROLL for (int i = 0; i < count; i++) {
            run_stage(custom, stage, &atoms[i], is_triangle || places[i] >= 0, totals->sums);
        }
        if (LENGTH_SOLVES != 0 && (LENGTH_SOLVES >> stage & 1))
            solve_held_shape(step, is_triangle, &shape, true, atoms);
        if (VELOCITY_SOLVES != 0 && (VELOCITY_SOLVES >> stage & 1))
            solve_held_shape(step, is_triangle, &shape, false, atoms);
    }
    UNROLL for (int i = 0; i < count; i++) {
        if (is_triangle || places[i] >= 0)
            put_down(custom, &atoms[i], totals);
    }
}

INLINE void take_lone_atom(const Custom *custom, int place, Totals *totals) {
    if (IS_GAP(place))
        return;
    Atom atom = take_up(custom, place);
    UNROLL for (int stage = 0; stage < STAGE_COUNT; stage++) {
        run_stage(custom, stage, &atom, true, totals->sums);
    }
    put_down(custom, &atom, totals);
}

INLINE void take_own_atoms(const Custom *custom, int item, Totals *totals) {
    const StepCounts counts = custom->step.work.counts;
    const int star = item - in_whole_groups(counts.triangles), loose = star - in_whole_groups(counts.stars);
    if (HAS_TRIANGLES && item < counts.triangles)
        take_shape(custom, true, item, totals);
    else if (HAS_STARS && star >= 0 && star < counts.stars)
        take_shape(custom, false, counts.triangles + star, totals);
    else if (loose >= 0 && loose < counts.loose_atoms)
        take_lone_atom(custom, TABLE(const int, &custom->step, loose_atoms)[loose], totals);
}

/* Each work-group writes a row of SUM_COUNT parts. */
KERNEL(STEP_GROUP_SIZE)
run_tasks(StepWork step_work, CustomWork work, __global StepStatus *status, __global real4 *positions,
          __global real4 *corrections, __global mixed4 *velocities, __global mixed4 *displacements,
          __global long *cleared_forces, __global const float4 *random, __global const int *order,
          __global mixed *variables, __global long *latest_forces, __global const long *kept_forces,
          __global mixed *parts, __global StateBlock *state) {
    __local mixed scratch[STEP_GROUP_SIZE];
    __local MomentumSpace space;
#if SITE_KINDS && SOLVES
    const Bunch bunch = bunch_of(&step_work, (int)get_group_id(0), status, positions, corrections, state);
#endif
    if (is_halted(state))
        return;
    Custom custom = {{.work = step_work,
                      .status = status,
                      .positions = positions,
                      .corrections = corrections,
                      .velocities = velocities,
                      .displacements = displacements,
                      .forces = cleared_forces,
                      .random = random},
                     work,
                     order,
                     variables,
                     latest_forces,
                     kept_forces};
    custom.step.drift = load_drift(&custom.step);
    const int item = (int)get_global_id(0);
    Totals totals = {0};
#if SITE_KINDS && SOLVES
    if (step_work.spreads_sites)
        spread_bunch(&bunch, latest_forces, step_work.force_stride);
    FOR_OWN_SITES(i, bunch) {
        take_lone_atom(&custom, bunch.sites[i].atom, &totals);
    }
#endif
    if (SOLVES)
        take_own_atoms(&custom, item, &totals);
    else if (item < step_work.atom_count)
        take_lone_atom(&custom, item, &totals);
#if SITE_KINDS && SOLVES
    if (step_work.places_sites)
        place_bunch(&bunch);
#endif
    UNROLL for (int k = 0; k < SUM_COUNT; k++) {
        const mixed part = group_sum(totals.sums[k], scratch, STEP_GROUP_SIZE);
        if (get_local_id(0) == 0)
            parts[get_group_id(0) * SUM_COUNT + k] = part;
    }
    if (work.leaves_momentum)
        leave_momentum(status, step_work.momentum_slot, totals.momentum, &space);
}
