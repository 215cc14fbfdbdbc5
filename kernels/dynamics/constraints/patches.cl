/* One work-group solves a patch of coupled constraints.
 *
 * Each round measures the misses in `mixed`, and solves the linear problem J M^-1 J^T x = misses roughly, in
 * `real`, by conjugate residuals. That method needs one sum an iteration and no estimate of the spectrum, and
 * stays stable when constraints are redundant.
 *
 * A program holds this file twice: first for local memory, then for a whole network in global memory. In the
 * first, a work-item has at most one atom and one constraint. What only it reads of them stays in its
 * registers, because an iteration's time is that of its chain of dependent loads. */
#ifndef SPACE
#define SPACE __local
#define FENCE CLK_LOCAL_MEM_FENCE
#define NAMED(name) name##_in_local
#define OWNED(type, name) type name[1]
#define OWN(name, index) (solver->name[0])
#define FOR_EACH(index, count) for (int index = (int)get_local_id(0); index < (count); index = INT_MAX)

#define MAX_ROUNDS 60
/* Of a round's squared residual. For lengths, the linearisation itself errs by about this much. */
#define LENGTHS_REDUCTION REAL(1e-3)
#define VELOCITIES_REDUCTION REAL(1e-8)
/* Constraints that contradict each other are as close as they get once a round changes each miss by less than
 * this share. */
#define LEAST_PROGRESS REAL(1e-3)
/* Nearly redundant constraints, such as a straight triangle's, can make a round overshoot. It is then taken
 * back, and the later ones add a damping to the matrix's diagonal. */
#define FIRST_DAMPING REAL(1e-4)
#define DAMPING_GROWTH 8

/* A constraint's. */
typedef struct {
    mixed4 span; /* from tail to head before the step; w is the length */
    Ends ends;
    real residual, search, solution;
    real product, image; /* the matrix times the residual, and times the search */
    real excess;         /* as the last round found it */
} Tie;

/* An atom's. */
typedef struct {
    int near_links[NEAR_LINKS]; /* the first few, or -1 */
    int next_link, end_link;    /* where the others are */
    real inverse_mass;
} Knot;

/* A straight chain takes as many iterations as it has constraints. */
INLINE int most_iterations(Patch patch) {
    return 1000 + 4 * patch.constraint_count;
}
#else
#undef SPACE
#undef FENCE
#undef NAMED
#undef OWNED
#undef OWN
#undef FOR_EACH
#define SPACE __global
#define FENCE (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define NAMED(name) name##_in_global
#define OWNED(type, name) __global type *name
#define OWN(name, index) (solver->name[index])
#define FOR_EACH(index, count) for (int index = (int)get_local_id(0); index < (count); index += PATCH_SIZE)
#endif

typedef struct {
    Patch patch;
    __local SumSpace *sums;
    SPACE mixed4 *values; /* by atom */
    SPACE real4 *pushes;  /* by atom */
    SPACE real4 *axes;    /* the span, scaled to make the matrix's diagonal 1; w is an impulse along it */
    OWNED(Knot, knots);
    OWNED(Tie, ties);
} NAMED(Solver);

INLINE real3 NAMED(impulse_through)(const NAMED(Solver) * solver, int link) {
    const real4 axis = solver->axes[max(link, 0) >> 1];
    return link < 0 ? 0 : axis.xyz * (link & 1 ? axis.w : -axis.w);
}

INLINE void NAMED(push_atoms)(const Step *step, const NAMED(Solver) * solver) {
    FOR_EACH(i, solver->patch.atom_count) {
        const Knot knot = OWN(knots, i);
        real3 sum = 0;
        UNROLL for (int k = 0; k < NEAR_LINKS; k++) {
            sum += NAMED(impulse_through)(solver, knot.near_links[k]);
        }
        for (int place = knot.next_link; place < knot.end_link; place++)
            sum += NAMED(impulse_through)(solver, TABLE(const int, step, links)[place]);
        solver->pushes[i] = (real4)(sum * knot.inverse_mass, 0);
    }
}

/* Like push_atoms, but in `mixed`, so that the momentum is kept. */
INLINE void NAMED(correct_values)(const Step *step, const NAMED(Solver) * solver) {
    FOR_EACH(i, solver->patch.atom_count) {
        const Knot knot = OWN(knots, i);
        mixed3 sum = 0;
        UNROLL for (int k = 0; k < NEAR_LINKS; k++) {
            sum += convert_mixed3(NAMED(impulse_through)(solver, knot.near_links[k]));
        }
        for (int place = knot.next_link; place < knot.end_link; place++)
            sum += convert_mixed3(NAMED(impulse_through)(solver, TABLE(const int, step, links)[place]));
        const mixed4 value = solver->values[i];
        solver->values[i] = (mixed4)(value.xyz + sum * value.w, value.w);
    }
}

/* The impulses are the residuals before, and the solution after. Returns the iterations that it took. */
INLINE int NAMED(solve_linear)(const Step *step, NAMED(Solver) * solver, real damping, real reduction,
                               int most) {
    real goal = 0, inverse_image_norm = 0;
    int iteration = 0;
    for (bool is_last = false; !is_last; iteration++) {
        NAMED(push_atoms)(step, solver);
        barrier(FENCE);
        real4 terms = 0;
        FOR_EACH(k, solver->patch.constraint_count) {
            const Tie tie = OWN(ties, k);
            const real3 change = solver->pushes[tie.ends.head].xyz - solver->pushes[tie.ends.tail].xyz;
            const real product = OWN(ties, k).product =
                dot(solver->axes[k].xyz, change) + damping * tie.residual;
            terms += (real4)(tie.residual, tie.residual, product, tie.image) *
                     (real4)(tie.residual, product, product, product);
        }
        const real4 sums = patch_sum(terms, solver->sums, FENCE);
        const real turn = -sums.w * inverse_image_norm, image_norm = sums.z + turn * sums.w;
        inverse_image_norm = image_norm > REAL_EPSILON * REAL_EPSILON * sums.x ? 1 / image_norm : 0;
        const real stride = sums.y * inverse_image_norm, gain = stride * sums.y;
        goal = iteration == 0 ? reduction * sums.x : goal;
        is_last = !(sums.x - gain > goal && gain > REAL_EPSILON * sums.x && iteration + 1 < most);
        FOR_EACH(k, solver->patch.constraint_count) {
            Tie tie = OWN(ties, k);
            tie.search = tie.residual + turn * tie.search;
            tie.image = tie.product + turn * tie.image;
            tie.solution = (iteration == 0 ? 0 : tie.solution) + stride * tie.search;
            tie.residual -= stride * tie.image;
            OWN(ties, k) = tie;
            solver->axes[k].w = is_last ? tie.solution : tie.residual;
        }
        barrier(FENCE);
    }
    return iteration;
}

INLINE void NAMED(reverse_impulses)(NAMED(Solver) * solver) {
    FOR_EACH(k, solver->patch.constraint_count) {
        solver->axes[k].w = -OWN(ties, k).solution;
    }
    barrier(FENCE);
}

INLINE void NAMED(give_up)(const Step *step, const NAMED(Solver) * solver) {
    FOR_EACH(i, solver->patch.atom_count) {
        solver->values[i] = broken_value(step, solver->values[i]);
    }
}

/* Corrects the values, which are displacements if `on_lengths` and otherwise velocities. It reports a
 * failure, and starts with a barrier. */
INLINE void NAMED(solve_patch)(const Step *step, NAMED(Solver) * solver, bool on_lengths) {
    const real aim = on_lengths ? FINE_AIM : AIM;
    int iterations_left = most_iterations(solver->patch);
    bool has_held = false;
    real damping = 0, last_squares = INFINITY;
    for (int round = 0;; round++) {
        barrier(FENCE);
        /* The grades, the squared excesses and residuals, and how many misses still change. */
        real4 terms = 0;
        real worst = 0;
        int worst_tail = 0;
        FOR_EACH(k, solver->patch.constraint_count) {
            const Ends ends = OWN(ties, k).ends;
            const mixed4 span = OWN(ties, k).span;
            const Miss miss = find_miss(&step->work, on_lengths, span, solver->values[ends.tail].xyz,
                                        solver->values[ends.head].xyz);
            const real3 before = convert_real3(span.xyz);
            const real residual = miss.along_span * dot(solver->axes[k].xyz, before) / dot(before, before);
            const bool changes = round == 0 || fabs(miss.excess - OWN(ties, k).excess) >
                                                   fmax(FINE_AIM, LEAST_PROGRESS * miss.excess);
            solver->axes[k].w = residual;
            OWN(ties, k) = (Tie){span, ends, residual, 0, OWN(ties, k).solution, 0, 0, miss.excess};
            terms +=
                (real4)(grade_of(miss, aim), miss.excess * miss.excess, residual * residual, (real)changes);
            worst_tail = miss.excess <= worst ? worst_tail : ends.tail;
            worst = miss.excess <= worst ? worst : fmin(miss.excess, (real)INFINITY);
        }
        const real4 sums = patch_sum(terms, solver->sums, FENCE);
        const bool holds = sums.x < 1, is_done = holds && (has_held || sums.x == 0);
        const bool is_stuck = sums.w == 0 || round == MAX_ROUNDS || iterations_left <= 0;
        has_held = has_held || holds;
        if (IS_ROUGH(step->work) && round == 1 && isfinite(sums.y))
            return;
        if (is_done || is_stuck || !isfinite(sums.y)) {
            /* What was NaN from the start is passed on. */
            const bool is_broken = isinf(sums.x) || (round > 0 && !isfinite(sums.y));
            /* The molecules of a patch fail together, but the culprit's misses are above the average. */
            if ((round > 0 || is_broken) && worst > 1 &&
                !(2 * worst * worst * (real)solver->patch.constraint_count < sums.y))
                report(step, is_broken ? REPORT_BROKEN : REPORT_STRAINED,
                       entries_of(step, solver->patch)[worst_tail].atom);
            if (is_broken)
                NAMED(give_up)(step, solver);
            return;
        }
        const bool has_overshot = sums.z > (1 + LEAST_PROGRESS) * last_squares;
        last_squares = has_overshot ? (real)INFINITY : sums.z;
        if (has_overshot) {
            damping = fmax(DAMPING_GROWTH * damping, FIRST_DAMPING);
            NAMED(reverse_impulses)(solver);
        } else {
            const real reduction = fmax(on_lengths ? LENGTHS_REDUCTION : VELOCITIES_REDUCTION,
                                        fmin(aim * aim / sums.y, REAL(0.1)));
            iterations_left -= NAMED(solve_linear)(step, solver, damping, reduction, iterations_left);
        }
        NAMED(correct_values)(step, solver);
    }
}

INLINE void NAMED(load_patch)(const Step *step, NAMED(Solver) * solver) {
    const Patch patch = solver->patch;
    __global const PatchEntry *entries = entries_of(step, patch);
    FOR_EACH(i, patch.atom_count) {
        const mixed4 value = solver->values[i] = first_value(step, entries[i].atom);
        const int first = entries[i].first_link, end = entries[i + 1].first_link;
        Knot knot = {{0}, first + NEAR_LINKS, end, (real)value.w};
        UNROLL for (int k = 0; k < NEAR_LINKS; k++) {
            knot.near_links[k] = first + k < end ? TABLE(const int, step, links)[first + k] : -1;
        }
        OWN(knots, i) = knot;
    }
    FOR_EACH(k, patch.constraint_count) {
        const Ends ends = TABLE(const Ends, step, ends)[patch.first_constraint + k];
        const int tail = entries[ends.tail].atom, head = entries[ends.head].atom;
        const mixed3 span = load_atom(step, head).xyz - load_atom(step, tail).xyz;
        const real3 rounded = convert_real3(span);
        const real mobility = (real)step->velocities[tail].w + (real)step->velocities[head].w;
        OWN(ties, k).ends = ends;
        OWN(ties, k).excess = OWN(ties, k).solution = 0;
        OWN(ties, k).span = (mixed4)(span, TABLE(const mixed, step, lengths)[patch.first_constraint + k]);
        solver->axes[k] = (real4)(rounded * rsqrt(mobility * dot(rounded, rounded)), 0);
    }
}

/* Computes the outcomes of a patch's core, and changes nothing of the host's. */
INLINE void NAMED(work_out_patch)(const Step *step, NAMED(Solver) solver) {
    const Patch patch = solver.patch;
    __global Outcome *outcomes = TABLE(Outcome, step, outcomes) + patch.first_entry;
    NAMED(load_patch)(step, &solver);
    if (SOLVES_VELOCITIES)
        NAMED(solve_patch)(step, &solver, false);
    FOR_EACH(i, patch.atom_count) {
        const int atom = entries_of(step, patch)[i].atom;
        mixed4 value = solver.values[i];
        outcomes[i].position = load_atom(step, atom);
        outcomes[i].rest = displace(step, atom, &value);
        solver.values[i] = value;
    }
    if (SOLVES_LENGTHS)
        NAMED(solve_patch)(step, &solver, true);
    FOR_EACH(i, patch.core_count) {
        outcomes[i].value = solver.values[i];
    }
}
