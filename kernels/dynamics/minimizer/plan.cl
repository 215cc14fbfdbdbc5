/* Keeps the base, which is the point that the search has reached, and decides what follows from it. */

/* In nm. It is well under a bond's length, so that no atom jumps past its neighbours. */
#define LEAST_REACH REAL(0.03)
/* In nm. The atom with the largest force tries this while no curvature is known. */
#define FIRST_MOVE REAL(0.002)
/* A sum of longest moves, in nm, that only an energy without a minimum needs. */
#define FARTHEST REAL(1e5)
/* At the tolerance itself the energy would be higher than where OpenMM's stiff springs leave it. */
#define MARGIN REAL(0.4)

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
#define ITERATIONS_PER_PROBE 8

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

INLINE bool is_in_clash(__local const Search *search) {
    return is_wild(search) && may_clash(search);
}

INLINE void make_base(__local Search *search, Measures trial) {
    __local Progress *progress = &search->progress;
    const real force = sqrt(trial.sums[FORCE_SQUARES]), miss = trial.sums[WORST_MISS];
    /* The records start anew after anything that may go uphill. */
    const bool descends = search->trial.kind == TRIAL_MOVE && !is_in_clash(search);
    if (!descends || trial.energy < search->least_energy || force < search->least_force)
        search->last_record = progress->iterations;
    search->least_energy = descends ? fmin(search->least_energy, trial.energy) : trial.energy;
    search->least_force = descends ? fmin(search->least_force, force) : force;
    search->least_miss = descends ? fmin(search->least_miss, miss) : miss;
    const bool surges = descends && trial.sums[LARGEST_FORCE] > fmax(CLASH_FORCE, 2 * search->largest_force);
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
    search->trial.fraction = search->stretch = 1;
    search->history.scale = scale;
}

INLINE real first_scale(__local const Search *search) {
    return FIRST_MOVE / search->largest_force;
}

INLINE int outcome_at_base(__local const Search *search, MinimizerWork work) {
    __local const Progress *progress = &search->progress;
    if (isinf(progress->values[PROGRESS_MISS]))
        return OUTCOME_NOT_FINITE;
    if (!isfinite(progress->values[PROGRESS_ENERGY])) {
        const bool has_hope =
            search->largest_force > CLASH_FORCE && progress->evaluations < MOST_INFINITE_TRIALS;
        return has_hope ? SEARCHING : OUTCOME_NOT_FINITE;
    }
    /* In rounding noise, records of the energy and of the force get ever rarer. */
    const int idle_iterations = progress->iterations - search->last_record;
    const bool seeks_margin = progress->evaluations > 1 && idle_iterations < 10;
    if (progress->values[PROGRESS_FORCE] <= work.tolerance * (seeks_margin ? MARGIN : 1) && !is_wild(search))
        return OUTCOME_CONVERGED;
    if (search->travelled > FARTHEST)
        return OUTCOME_UNBOUNDED;
    if (work.max_iterations > 0 && progress->iterations >= work.max_iterations)
        return OUTCOME_STOPPED;
    return idle_iterations > 50 + progress->iterations / 8 ? OUTCOME_STALLED : SEARCHING;
}

INLINE void go_on_from_base(__local Search *search, MinimizerWork work) {
    const int iterations = search->progress.iterations;
    __local Trial *next = &search->trial;
    search->progress.outcome = outcome_at_base(search, work);
    next->kind = TRIAL_MOVE;
    next->fraction = 1;
    if (is_wild(search) || (may_clash(search) && search->largest_force > CLASH_FORCE)) {
        forget_history(search, CLASH_SCALE);
        search->next_probe = max(search->next_probe, iterations + FIRST_PROBE);
    }
    if (iterations >= search->next_probe) {
        next->kind = TRIAL_PROBE;
        next->probe = 0;
        next->probe_count = min(FEWEST_PROBES + iterations / ITERATIONS_PER_PROBE, MOST_PROBES);
        search->next_probe = min(iterations, INT_MAX / PROBE_SPACING) * PROBE_SPACING;
    }
}

/* A search that is stuck in a clash gets a kick. One that fails leaves the start, unless it has gained. */
INLINE void handle_trouble(__local Search *search) {
    __local Progress *progress = &search->progress;
    const bool has_stalled = progress->outcome == OUTCOME_STALLED;
    const bool collapses = progress->outcome == SEARCHING && search->surges >= 2;
    if ((has_stalled || collapses) && search->largest_force > CLASH_FORCE && search->kicks < MOST_KICKS) {
        search->kicks++;
        search->trial.kind = TRIAL_KICK;
        progress->outcome = SEARCHING;
    } else if (progress->outcome == OUTCOME_NOT_FINITE || progress->outcome == OUTCOME_UNBOUNDED ||
               (has_stalled && search->kicks > 0 &&
                progress->values[PROGRESS_ENERGY] >= search->first_energy)) {
        progress->base = ORIGIN;
    }
}
