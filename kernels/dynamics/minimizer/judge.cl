/* One work-group adds up a trial's rows. One work-item then accepts or rejects it, and plans the next. */

/* A constraint that is off by more was not solved. Single precision holds one to this up to 1,000 nm. */
#define UNSOLVED_MISS REAL(1e-3)
#define MOST_REJECTIONS 12
/* In kJ/mol: what a few pairs add as they cross a cutoff, and kT. */
#define SMALL_JUMP REAL(0.05)
#define LARGE_JUMP REAL(2.5)
/* In kJ/mol for each atom: more than the rounding of the forces can feign. */
#define CLEAR_DROP REAL(1e-4)
/* The share of the move that an atom's own stiffness suggests. Its neighbours move too. */
#define PROBED_SCALE REAL(0.3)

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
        return rise <= trial.rounding || (is_in_clash(search) && search->rejections >= 3);
    /* Near a minimum the forces at both ends tell the drop better than the energies do, which are rounded and
     * jump at a cutoff. A rise that outlasts two shorter trials is such a jump. */
    const real jump = search->rejections < 2 ? SMALL_JUMP : LARGE_JUMP + fmax(search->gain, (real)0) / 100;
    const mixed noise = trial.rounding + jump;
    const real slope = trial.sums[SLOPE_BEFORE], least_drop = REAL(1e-4) * slope;
    const bool slopes_descend = (slope + trial.sums[SLOPE_AFTER]) / 2 > least_drop;
    return slope > 0 && (slopes_descend ? rise <= noise : rise < -noise - least_drop);
}

INLINE void accept_move(__local Search *search, MinimizerWork work, Measures trial) {
    __local const real *sums = trial.sums;
    const bool was_wild = is_wild(search), was_whole = search->rejections == 0;
    const bool is_still_steep = sums[SLOPE_AFTER] > sums[SLOPE_BEFORE] / 2;
    const bool was_cut = sums[LONGEST_MOVE] > REAL(0.9) * search->trial.reach;
    if (was_whole && was_cut && is_still_steep && !is_in_clash(search))
        search->trial.reach *= 2;
    const bool has_curvature = !was_wild && remember_move(&search->history, &search->trial, sums);
    search->stretch = has_curvature || was_wild || !was_whole ? 1 : fmin(4 * search->stretch, REAL(1e15));
    if (search->largest_force < CLASH_FORCE && sums[LARGEST_FORCE] < CLASH_FORCE)
        search->gain += (real)(search->progress.values[PROGRESS_ENERGY] - trial.energy);
    search->travelled += sums[LONGEST_MOVE];
    search->progress.iterations += isfinite(trial.energy) != 0;
    /* A clash between fixed atoms can hide all progress in the energy's rounding. */
    const real drop = (sums[SLOPE_BEFORE] + sums[SLOPE_AFTER]) / 2;
    if (!was_wild && drop < trial.rounding && drop > CLEAR_DROP * (real)work.mobile_count)
        search->last_record = search->progress.iterations;
    make_base(search, trial);
}

INLINE void reject_move(__local Search *search, Measures trial) {
    __local Trial *next = &search->trial;
    const real before = trial.sums[SLOPE_BEFORE], after = trial.sums[SLOPE_AFTER];
    const bool is_hopeless = ++search->rejections >= MOST_REJECTIONS || (!is_wild(search) && !(before > 0));
    if (is_hopeless && next->move_count > 0) {
        forget_history(search, first_scale(search));
        search->rejections = 0;
    } else if (search->rejections >= MOST_REJECTIONS) {
        search->progress.outcome = OUTCOME_STALLED;
    } else if (trial.sums[LONGEST_MOVE] == 0 && next->fraction == 1) {
        forget_history(search, 100 * search->history.scale); /* rounding swallowed the move */
    } else if (!is_in_clash(search) || !is_sound(search, trial)) {
        /* To where the slope would vanish, if it changed evenly. */
        next->fraction *= after < 0 ? clamp(before / (before - after), REAL(0.1), REAL(0.5)) : REAL(0.3);
        next->reach = fmax(next->reach / 2, LEAST_REACH);
    }
}

/* Where all atoms are about as stiff, as in flexible water, mobilities would add only the probes' noise. */
INLINE bool reweighs(__local Trial *plan, MinimizerWork work, Measures probe) {
    const real mean = probe.sums[STIFFNESSES] / (real)work.mobile_count;
    const real spread = mean * probe.sums[INVERSE_STIFFNESSES] / (real)work.mobile_count;
    if (plan->mean_stiffness == 0 && spread < REAL(1.25) && probe.sums[LARGEST_STIFFNESS] < 3 * mean)
        return false;
    plan->mean_stiffness = isnormal(mean) ? mean : 0;
    plan->kind = TRIAL_REWEIGH;
    return true;
}

/* Returns whether the next trial is to be planned afresh. */
INLINE bool judge(__local Search *search, MinimizerWork work, Measures trial) {
    __local Trial *plan = &search->trial;
    if (plan->kind == TRIAL_MOVE) {
        const bool accepts = is_better(search, trial);
        accepts ? accept_move(search, work, trial) : reject_move(search, trial);
        return accepts;
    }
    if (plan->kind == TRIAL_PROBE)
        return ++plan->probe == plan->probe_count && !reweighs(plan, work, trial);
    if (plan->kind == TRIAL_START) {
        search->first_energy = trial.energy;
        search->next_probe = FIRST_PROBE;
        plan->reach = LEAST_REACH;
    }
    if (plan->kind != TRIAL_KICK || is_sound(search, trial))
        make_base(search, trial);
    const bool is_probed = plan->kind == TRIAL_REWEIGH && plan->mean_stiffness > 0;
    forget_history(search, is_probed ? PROBED_SCALE / plan->mean_stiffness : first_scale(search));
    return true;
}

KERNEL(GROUP_SIZE) judge_trial(MinimizerWork work, __global Search *search) {
    __local union {
        Search search;
        int words[sizeof(Search) / sizeof(int)];
    } copy;
    __local real parts[GROUP_SIZE], sums[ROW_LENGTH];
    __local mixed scratch[GROUP_SIZE];
    if (search->progress.outcome != SEARCHING)
        return;
    const int first = (int)get_local_id(0), word_count = sizeof copy / sizeof(int);
    for (int k = first; k < word_count; k += GROUP_SIZE)
        copy.words[k] = ((__global const int *)search)[k];
    mixed energy = 0;
    for (int k = first; k < work.row_count; k += GROUP_SIZE)
        energy += RUN(const mixed, row_energies, 0)[k];
    COMBINE_ROWS(RUN(const real, rows, 0), work.row_count, parts, sums);
    energy = group_sum(energy, scratch, GROUP_SIZE);
    if (first == 0) {
        const mixed rounding = 8 * REAL_EPSILON * (fabs(energy) + fabs(work.host_energy));
        copy.search.progress.evaluations++;
        if (judge(&copy.search, work, (Measures){energy + work.host_energy, rounding, sums}))
            go_on_from_base(&copy.search, work);
        handle_trouble(&copy.search);
        find_shares(&copy.search.history, &copy.search.trial, copy.search.stretch);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int k = first; k < word_count; k += GROUP_SIZE)
        ((__global int *)search)[k] = copy.words[k];
}
