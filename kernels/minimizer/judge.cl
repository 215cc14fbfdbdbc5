/* One work-group adds up a trial's rows. One work-item then accepts or rejects it, and plans the next. */

/* In nm. It is well under a bond's length, so that no atom jumps past its neighbours. */
#define LEAST_REACH REAL(0.03)
/* In nm. The atom with the largest force tries this while no curvature is known. */
#define FIRST_MOVE REAL(0.002)
/* A sum of longest moves, in nm, that only an energy without a minimum needs. */
#define FARTHEST REAL(1e5)

/* While a force is larger, the curvature changes too fast to be learnt, and atoms go straight downhill. */
#define CLASH_FORCE REAL(1e5)
/* In nm for each kJ/mol/nm. It is stable for a force field's stiffest bonds. */
#define CLASH_SCALE REAL(5e-7)
/* A clash yields in far fewer. A force that lasts belongs to a stiff potential, which needs the history. */
#define CLASH_ITERATIONS 100
#define MOST_INFINITE_TRIALS 50
/* A clash can press a hydrogen without a radius onto an opposite charge, where the energy has no bottom. They
 * are kicked apart, unless they keep coming back. */
#define MOST_KICKS 8

/* The stiffnesses are measured after this many iterations without a clash, and then ever more seldom. */
#define FIRST_PROBE 6
#define PROBE_SPACING 8
/* One atom whose probes happen to miss its stiffness slows all. A long search can afford more of them. */
#define FEWEST_PROBES 8
#define MOST_PROBES 32
#define PROBE_SHARE 8
/* The share of the move that an atom's own stiffness suggests. Its neighbours move too. */
#define FIRST_SCALE REAL(0.3)

/* At the tolerance itself the energy would be higher than where OpenMM's stiff springs leave it. */
#define MARGIN REAL(0.4)

/* A constraint that is off by more was not solved. Single precision holds one to this up to 1,000 nm. */
#define UNSOLVED_MISS REAL(1e-3)
#define MOST_REJECTIONS 12
/* In kJ/mol: what a few pairs add as they cross a cutoff, and kT. */
#define SMALL_JUMP REAL(0.05)
#define LARGE_JUMP REAL(2.5)

typedef struct {
    mixed energy;
    mixed rounding; /* of the energy */
    __local const real *sums;
} Measures;

INLINE bool is_wild(__local const Search *search) {
    return !(search->largest_force < WILD_FORCE);
}

INLINE bool may_clash(__local const Search *search) {
    return search->progress.iterations < CLASH_ITERATIONS;
}

INLINE bool is_sound(__local const Search *search, Measures trial) {
    return isfinite(trial.energy) && trial.sums[WORST_MISS] <= fmax(UNSOLVED_MISS, 2 * search->least_miss);
}

INLINE bool is_better(__local const Search *search, Measures trial) {
    const mixed rise = trial.energy - search->progress.values[PROGRESS_ENERGY];
    if (!isfinite(search->progress.values[PROGRESS_ENERGY]))
        return true;
    if (!is_sound(search, trial))
        return false;
    /* Atoms that are wedged get out only by going uphill. */
    if (is_wild(search))
        return rise <= trial.rounding || (may_clash(search) && search->rejections >= 3);
    /* Near a minimum the forces at both ends tell the drop better than the energies do, which are rounded and
     * jump at a cutoff. A rise that outlasts two shorter trials is such a jump. */
    const mixed noise =
        trial.rounding +
        (search->rejections < 2 ? SMALL_JUMP : LARGE_JUMP + fmax(search->gain, (real)0) / 100);
    const real slope = trial.sums[SLOPE_BEFORE], least_drop = REAL(1e-4) * slope;
    const bool slopes_descend = (slope + trial.sums[SLOPE_AFTER]) / 2 > least_drop;
    return slope > 0 && (slopes_descend ? rise <= noise : rise < -noise - least_drop);
}

INLINE void make_base(__local Search *search, Measures trial) {
    __local Progress *progress = &search->progress;
    const real force = sqrt(trial.sums[FORCE_SQUARES]), miss = trial.sums[WORST_MISS];
    const bool is_move = search->trial.kind == TRIAL_MOVE && !is_wild(search);
    if (!is_move || trial.energy < search->least_energy || force < search->least_force)
        search->last_record = search->trial.kind == TRIAL_START ? 0 : progress->iterations;
    search->least_energy = is_move ? fmin(search->least_energy, trial.energy) : trial.energy;
    search->least_force = is_move ? fmin(search->least_force, force) : force;
    search->least_miss = is_move ? fmin(search->least_miss, miss) : miss;
    const bool surges = is_move && trial.sums[LARGEST_FORCE] > fmax(CLASH_FORCE, 2 * search->largest_force);
    search->surges = surges ? search->surges + 1 : 0;
    search->largest_force = trial.sums[LARGEST_FORCE];
    search->rejections = 0;
    progress->base = 1 - progress->base;
    progress->values[PROGRESS_ENERGY] = trial.energy;
    progress->values[PROGRESS_FORCE] = force;
    progress->values[PROGRESS_MISS] = miss;
}

INLINE void forget_history(__local Search *search, real scale) {
    search->trial.move_count = 0;
    search->history.scale = scale;
    search->stretch = 1;
}

INLINE real first_scale(__local const Search *search) {
    return FIRST_MOVE / search->largest_force;
}

INLINE void plan_move(__local Search *search) {
    search->trial.kind = TRIAL_MOVE;
    search->trial.fraction = 1;
    find_shares(&search->history, &search->trial, search->stretch);
}

INLINE void kick_if_allowed(__local Search *search) {
    if (search->largest_force > CLASH_FORCE && search->kicks < MOST_KICKS) {
        search->kicks++;
        search->trial.kind = TRIAL_KICK;
        search->progress.outcome = SEARCHING;
    }
}

INLINE int outcome_at_base(__local const Search *search, MinimizerWork work) {
    __local const Progress *progress = &search->progress;
    if (!isfinite(progress->values[PROGRESS_ENERGY]) || isinf(progress->values[PROGRESS_MISS]))
        return isfinite(progress->values[PROGRESS_MISS]) && search->largest_force > CLASH_FORCE &&
                       progress->evaluations < MOST_INFINITE_TRIALS
                   ? SEARCHING
                   : OUTCOME_NOT_FINITE;
    const int idle_iterations = progress->iterations - search->last_record;
    const bool seeks_margin = progress->evaluations > 1 && idle_iterations < 10;
    const mixed goal = work.tolerance * (seeks_margin ? MARGIN : 1);
    if (progress->values[PROGRESS_FORCE] <= goal && !is_wild(search))
        return OUTCOME_CONVERGED;
    if (search->travelled > FARTHEST)
        return OUTCOME_UNBOUNDED;
    if (work.max_iterations > 0 && progress->iterations >= work.max_iterations)
        return OUTCOME_STOPPED;
    /* In rounding noise, records of the energy and of the force get ever rarer. */
    return idle_iterations > 50 + progress->iterations / 8 ? OUTCOME_STALLED : SEARCHING;
}

INLINE void go_on_from_base(__local Search *search, MinimizerWork work) {
    __local Progress *progress = &search->progress;
    progress->outcome = outcome_at_base(search, work);
    if (progress->outcome == OUTCOME_NOT_FINITE || progress->outcome == OUTCOME_UNBOUNDED)
        progress->base = ORIGIN;
    if (is_wild(search) || (may_clash(search) && search->largest_force > CLASH_FORCE)) {
        forget_history(search, CLASH_SCALE);
        search->next_probe = max(search->next_probe, progress->iterations + FIRST_PROBE);
    }
    plan_move(search);
    if (progress->iterations >= search->next_probe) {
        search->trial.kind = TRIAL_PROBE;
        search->trial.probe = 0;
        search->trial.probe_count = min(FEWEST_PROBES + progress->iterations / PROBE_SHARE, MOST_PROBES);
        search->next_probe = min(progress->iterations, INT_MAX / PROBE_SPACING) * PROBE_SPACING;
    }
    if (progress->outcome == OUTCOME_STALLED || (progress->outcome == SEARCHING && search->surges >= 2))
        kick_if_allowed(search);
}

INLINE void accept_move(__local Search *search, MinimizerWork work, Measures trial) {
    __local const real *sums = trial.sums;
    const bool was_wild = is_wild(search), was_whole = search->rejections == 0;
    const bool is_still_steep = sums[SLOPE_AFTER] > sums[SLOPE_BEFORE] / 2;
    const bool was_cut = sums[LONGEST_MOVE] > REAL(0.9) * search->trial.reach;
    if (was_whole && was_cut && is_still_steep && (!was_wild || !may_clash(search)))
        search->trial.reach *= 2;
    const bool has_curvature = !was_wild && remember_move(&search->history, &search->trial, sums);
    search->stretch = has_curvature || was_wild || !was_whole ? 1 : fmin(4 * search->stretch, REAL(1e15));
    if (search->largest_force < CLASH_FORCE && sums[LARGEST_FORCE] < CLASH_FORCE)
        search->gain += (real)(search->progress.values[PROGRESS_ENERGY] - trial.energy);
    search->travelled += sums[LONGEST_MOVE];
    search->progress.iterations += isfinite(trial.energy) != 0;
    make_base(search, trial);
    go_on_from_base(search, work);
}

INLINE void reject_move(__local Search *search, Measures trial) {
    __local Trial *next = &search->trial;
    const real before = trial.sums[SLOPE_BEFORE], after = trial.sums[SLOPE_AFTER];
    const bool is_hopeless = ++search->rejections >= MOST_REJECTIONS || (!is_wild(search) && !(before > 0));
    if (is_hopeless && next->move_count > 0) {
        forget_history(search, first_scale(search));
        search->rejections = 0;
        plan_move(search);
    } else if (search->rejections >= MOST_REJECTIONS) {
        search->progress.outcome = OUTCOME_STALLED;
        kick_if_allowed(search);
    } else if (trial.sums[LONGEST_MOVE] == 0 && next->fraction == 1) {
        forget_history(search, 100 * search->history.scale); /* rounding swallowed the move */
        plan_move(search);
    } else if (!is_wild(search) || !may_clash(search) || !is_sound(search, trial)) {
        /* To where the slope would vanish, if it changed evenly. */
        next->fraction *= after < 0 ? clamp(before / (before - after), REAL(0.1), REAL(0.5)) : REAL(0.3);
        next->reach = fmax(next->reach / 2, LEAST_REACH);
    }
}

INLINE void judge(__local Search *search, MinimizerWork work, Measures trial) {
    search->progress.evaluations++;
    switch (search->trial.kind) {
    case TRIAL_START:
        make_base(search, trial);
        forget_history(search, first_scale(search));
        search->trial.reach = LEAST_REACH;
        search->next_probe = FIRST_PROBE;
        search->travelled = search->gain = 0;
        search->kicks = 0;
        go_on_from_base(search, work);
        break;
    case TRIAL_MOVE:
        if (is_better(search, trial))
            accept_move(search, work, trial);
        else
            reject_move(search, trial);
        break;
    case TRIAL_KICK:
        if (is_sound(search, trial))
            make_base(search, trial);
        forget_history(search, first_scale(search));
        go_on_from_base(search, work);
        break;
    case TRIAL_PROBE: {
        const real mean = trial.sums[STIFFNESSES] / (real)work.mobile_count;
        search->trial.mean_stiffness = isnormal(mean) ? mean : 0;
        search->trial.kind = ++search->trial.probe < search->trial.probe_count ? TRIAL_PROBE : TRIAL_REWEIGH;
        break;
    }
    default: {
        const real mean = search->trial.mean_stiffness;
        make_base(search, trial);
        forget_history(search, mean > 0 ? FIRST_SCALE / mean : first_scale(search));
        go_on_from_base(search, work);
    }
    }
}

KERNEL(GROUP_SIZE) judge_trial(MinimizerWork work, __global Search *search) {
    __local union {
        Search search;
        int words[sizeof(Search) / sizeof(int)];
    } copy;
    __local real parts[GROUP_SIZE], sums[ROW_LENGTH];
    __local mixed scratch[GROUP_SIZE];
    const int first = (int)get_local_id(0), word_count = sizeof copy / sizeof(int);
    for (int k = first; k < word_count; k += GROUP_SIZE)
        copy.words[k] = ((__global const int *)search)[k];
    mixed energy = 0;
    for (int k = first; k < work.row_count; k += GROUP_SIZE)
        energy += RUN(const mixed, row_energies, 0)[k];
    COMBINE_ROWS(RUN(const real, rows, 0), work.row_count, parts, sums);
    energy = group_sum(energy, scratch, GROUP_SIZE);
    const mixed rounding = 8 * REAL_EPSILON * (fabs(energy) + fabs(work.host_energy));
    if (first == 0 && copy.search.progress.outcome == SEARCHING)
        judge(&copy.search, work, (Measures){energy + work.host_energy, rounding, sums});
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = first; k < word_count; k += GROUP_SIZE)
        ((__global int *)search)[k] = copy.words[k];
}
