/* One work-item solves a triangle or a star, by Newton's method on its three multipliers. The misses are
 * computed in `mixed`, so the cheaper Jacobian limits only the rate of convergence. */
#define MAX_NEWTON_STEPS 40
/* What one step leaves of a linear problem's miss, at most. */
#define JACOBIAN_ERROR (100 * REAL_EPSILON)

typedef struct {
    mixed3 spans[SMALL_CONSTRAINTS]; /* from tail to head before the step; zero if absent */
    mixed lengths[SMALL_CONSTRAINTS];
} Shape;

INLINE int tail_of(bool is_triangle, int constraint) {
    return is_triangle && constraint == 2 ? 1 : 0;
}

INLINE int head_of(bool is_triangle, int constraint) {
    return is_triangle && constraint == 2 ? 2 : constraint + 1;
}

/* How far an impulse along constraint l moves the ends of constraint k apart. */
INLINE real shape_coupling(bool is_triangle, const mixed4 *values, int k, int l) {
    if (k == l)
        return (real)values[tail_of(is_triangle, k)].w + (real)values[head_of(is_triangle, k)].w;
    if (!is_triangle || k + l == 1)
        return (real)values[0].w;
    return k + l == 2 ? -(real)values[1].w : (real)values[2].w;
}

/* The matrix is close to a positive definite one, so it needs no pivoting. The solution replaces `right`. */
INLINE void eliminate(real matrix[SMALL_CONSTRAINTS][SMALL_CONSTRAINTS], real *right) {
    UNROLL for (int pivot = 0; pivot < SMALL_CONSTRAINTS; pivot++) {
        const real inverse = 1 / matrix[pivot][pivot];
        right[pivot] *= inverse;
        UNROLL for (int column = pivot + 1; column < SMALL_CONSTRAINTS; column++) {
            matrix[pivot][column] *= inverse;
        }
        UNROLL for (int row = 0; row < SMALL_CONSTRAINTS; row++) {
            if (row == pivot)
                continue;
            right[row] -= matrix[row][pivot] * right[pivot];
            UNROLL for (int column = pivot + 1; column < SMALL_CONSTRAINTS; column++) {
                matrix[row][column] -= matrix[row][pivot] * matrix[pivot][column];
            }
        }
    }
}

/* Corrects the values, which are displacements if `on_lengths` and otherwise velocities. */
INLINE bool solve_shape(const StepWork *work, bool is_triangle, const Shape *shape, bool on_lengths,
                        mixed4 *values) {
    const real last_miss = (real)(on_lengths ? work->last_miss : work->rate_tolerance * (1 / JACOBIAN_ERROR));
    for (int round = 0; round < MAX_NEWTON_STEPS; round++) {
        real jacobian[SMALL_CONSTRAINTS][SMALL_CONSTRAINTS], multipliers[SMALL_CONSTRAINTS];
        real excess = 0;
        UNROLL for (int k = 0; k < SMALL_CONSTRAINTS; k++) {
            const mixed3 span = shape->spans[k];
            const mixed3 change = values[head_of(is_triangle, k)].xyz - values[tail_of(is_triangle, k)].xyz;
            const mixed3 normal = on_lengths ? span + change : span;
            const mixed target = shape->lengths[k] * shape->lengths[k];
            const mixed miss = on_lengths ? (target - inner(normal, normal)) * 0.5F : -inner(span, change);
            const bool is_present = is_triangle || shape->lengths[k] > 0;
            multipliers[k] = is_present ? (real)miss : 0;
            const real over = fabs(multipliers[k]) - last_miss * (real)target;
            excess += over < 0 ? 0 : over; /* unlike fmax, this keeps a NaN */
            UNROLL for (int l = 0; l < SMALL_CONSTRAINTS; l++) {
                const real overlap = dot(convert_real3(normal), convert_real3(shape->spans[l]));
                jacobian[k][l] = is_present ? shape_coupling(is_triangle, values, k, l) * overlap : k == l;
            }
        }
        if (!isfinite(excess))
            return round == 0;
        if (IS_ROUGH(*work) && round == 1)
            return true;
        eliminate(jacobian, multipliers);
        UNROLL for (int k = 0; k < SMALL_CONSTRAINTS; k++) {
            mixed4 *head = &values[head_of(is_triangle, k)], *tail = &values[tail_of(is_triangle, k)];
            head->xyz += shape->spans[k] * (multipliers[k] * head->w);
            tail->xyz -= shape->spans[k] * (multipliers[k] * tail->w);
        }
        /* Three steps take a linear problem to its rounding, whatever the tolerance. */
        if (excess == 0 || (!on_lengths && round == 2))
            return true;
    }
    return false;
}

/* An arm that swings aside by more than its length has no solution. OpenMM goes on with a wrong length, and a
 * hot hydrogen in a rough start often cools down after that. So a swing is cut short, unless it is so wild
 * that the system has blown up. */
#define WIDEST_SWING REAL(0.9)
#define WILD_SWING REAL(4.0)

INLINE void limit_swings(const Step *step, const Shape *shape, int centre, mixed4 *values) {
    UNROLL for (int k = 0; k < SMALL_CONSTRAINTS; k++) {
        const real3 span = convert_real3(shape->spans[k]);
        const real3 change = convert_real3(values[k + 1].xyz - values[0].xyz);
        const real length = (real)shape->lengths[k], widest = WIDEST_SWING * length;
        if (length == 0 || !(squared_length(change) > widest * widest))
            continue;
        const real3 sideways = change - span * (dot(change, span) / dot(span, span));
        const real swing = sqrt(squared_length(sideways));
        if (!(swing > widest && swing < WILD_SWING * length))
            continue;
        const mixed3 impulse =
            convert_mixed3(sideways * ((widest / swing - 1) / (real)(values[0].w + values[k + 1].w)));
        values[k + 1].xyz += impulse * values[k + 1].w;
        values[0].xyz -= impulse * values[0].w;
        report(step, REPORT_STRAINED, centre);
    }
}

/* Like solve_shape, and deals with a failure. */
INLINE void constrain_shape(const Step *step, bool is_triangle, const Shape *shape, bool on_lengths,
                            int first_atom, mixed4 *values) {
    if (on_lengths && !is_triangle)
        limit_swings(step, shape, first_atom, values);
    if (solve_shape(&step->work, is_triangle, shape, on_lengths, values))
        return;
    report(step, REPORT_BROKEN, first_atom);
    UNROLL for (int i = 0; i < (is_triangle ? 3 : SMALL_ATOMS); i++) {
        values[i] = broken_value(step, values[i]);
    }
}

/* With virtual sites, the caller has the shape's atoms already. */
INLINE long3 move_shape(const Step *step, bool is_triangle, int index, int4 loaded) {
    const int count = is_triangle ? 3 : SMALL_ATOMS;
    const int4 listed = SITE_KINDS != 0 ? loaded : TABLE(const int4, step, shapes)[index];
    if (IS_GAP(listed.x))
        return 0;
    const int atoms[SMALL_ATOMS] = {listed.x, listed.y, listed.z, listed.w};
    mixed4 positions[SMALL_ATOMS], values[SMALL_ATOMS];
    mixed3 rests[SMALL_ATOMS];
    /* The centre stands in for an absent atom, so that no load waits for a branch. */
    UNROLL for (int i = 0; i < count; i++) {
        positions[i] = load_atom(step, atoms[i] < 0 ? atoms[0] : atoms[i]);
        values[i] = first_value(step, atoms[i] < 0 ? atoms[0] : atoms[i]);
    }
    Shape shape;
    UNROLL for (int k = 0; k < SMALL_CONSTRAINTS; k++) {
        shape.spans[k] = positions[head_of(is_triangle, k)].xyz - positions[tail_of(is_triangle, k)].xyz;
        shape.lengths[k] = TABLE(const mixed, step, shape_lengths)[SMALL_CONSTRAINTS * index + k];
    }

    if (SOLVES_VELOCITIES)
        constrain_shape(step, is_triangle, &shape, false, atoms[0], values);
    UNROLL for (int i = 0; i < count; i++) {
        rests[i] = displace(step, atoms[i] < 0 ? atoms[0] : atoms[i], &values[i]);
    }
    if (SOLVES_LENGTHS)
        constrain_shape(step, is_triangle, &shape, true, atoms[0], values);

    long3 momentum = 0;
    UNROLL for (int i = 0; i < count; i++) {
        if (is_triangle || atoms[i] >= 0)
            momentum += commit(step, atoms[i], (Outcome){positions[i], values[i], rests[i]});
    }
    return momentum;
}

/* Triangles, stars and loose atoms each start a work-group, so that neighbours take the same path. */
INLINE int in_whole_groups(int count) {
    return (count + STEP_GROUP_SIZE - 1) / STEP_GROUP_SIZE * STEP_GROUP_SIZE;
}
