/* The RMSD, in three passes over its atoms: their moments, their distances from the fitted reference, and the
 * forces. The moments alone would give the RMSD too, but as a small difference of large numbers. An atom's
 * weights are its share in the mean, and its place in the reference. */

/* Enough to tell apart any two eigenvalues that the precision can. */
#define MAX_SQUARINGS (MIXED_IS_DOUBLE ? 60 : 30)
#define SQRT_OF_EPSILON (MIXED_IS_DOUBLE ? MIXED(1e-8) : MIXED(3e-4))
#define LOST_IN_ROUNDING (8 * REAL_EPSILON)

/* The reference is centred, and is turned by this unit quaternion. */
typedef struct {
    real3 centre, axis;
    real cosine;
} Fit;

INLINE mixed trace(mixed matrix[4][4]) {
    return matrix[0][0] + matrix[1][1] + matrix[2][2] + matrix[3][3];
}

/* Replaces a symmetric matrix with the square of `scale` times itself. */
INLINE void square_scaled(mixed matrix[4][4], mixed scale) {
    mixed scaled[4][4];
    UNROLL for (int k = 0; k < 16; k++) scaled[k / 4][k % 4] = scale * matrix[k / 4][k % 4];
    UNROLL for (int k = 0; k < 16; k++) {
        const mixed *a = scaled[min(k / 4, k % 4)], *b = scaled[max(k / 4, k % 4)];
        matrix[k / 4][k % 4] = (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
    }
}

/* A unit eigenvector for the largest eigenvalue. Once all eigenvalues are positive, squaring leaves only the
 * projection on that one's space, and any column of it will do. So atoms in a line need no special case. */
INLINE real4 leading_eigenvector(mixed matrix[4][4]) {
    mixed squares = 0;
    UNROLL for (int k = 0; k < 16; k++) squares += matrix[k / 4][k % 4] * matrix[k / 4][k % 4];
    const mixed shift = squares == 0 ? 1 : sqrt(squares);
    UNROLL for (int k = 0; k < 4; k++) matrix[k][k] += shift;
    for (int k = 0; k < MAX_SQUARINGS; k++) {
        square_scaled(matrix, 1 / trace(matrix));
        if (!(trace(matrix) < 1 - SQRT_OF_EPSILON))
            break;
    }
    mixed largest = -1;
    real4 column = 0;
    UNROLL for (int k = 0; k < 4; k++) {
        if (!(matrix[k][k] <= largest)) {
            largest = matrix[k][k];
            column = (real4)(matrix[k][0], matrix[k][1], matrix[k][2], matrix[k][3]);
        }
    }
    return column / sqrt(dot(column, column));
}

/* The overlap of the atoms with the turned reference is a quadratic form in the quaternion. */
INLINE Fit find_fit(const Part *rmsd, Memory memory) {
    mixed sums[MOMENT_COUNT];
    total_rows(memory, rmsd->moments, MOMENT_COUNT, sums);
    const mixed *x = sums + 3, *y = sums + 6, *z = sums + 9;
    mixed overlap[4][4] = {{x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
                           {y[2] - z[1], x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2]},
                           {z[0] - x[2], x[1] + y[0], y[1] - x[0] - z[2], y[2] + z[1]},
                           {x[1] - y[0], z[0] + x[2], y[2] + z[1], z[2] - x[0] - y[1]}};
    const real4 turn = leading_eigenvector(overlap);
    return (Fit){(real3)(sums[0], sums[1], sums[2]), turn.yzw, turn.x};
}

INLINE mixed rmsd_value(const Part *rmsd, Memory memory) {
    mixed squares[2]; /* of the distances, and of the positions */
    total_rows(memory, rmsd->values, 2, squares);
    return squares[0] <= LOST_IN_ROUNDING * LOST_IN_ROUNDING * squares[1] ? 0 : sqrt(squares[0]);
}

/* Measures the RMSD, or applies its forces. The fit is stationary, so the gradient is that at a fixed fit. */
INLINE void compare_with_reference(const Job *job, const Part *rmsd, Memory memory, real slope, mixed *sums) {
    const Fit fit = find_fit(rmsd, memory);
    const real value = job->task == TASK_APPLY ? rmsd_value(rmsd, memory) : 0;
    const real stiffness = value == 0 ? 0 : slope / value;
    for (Walk walk = share_of(job); walk.next < walk.end;) {
        Member members[MEMBERS_AT_ONCE];
        load_members(rmsd, memory, &walk, members);
        UNROLL for (int k = 0; k < MEMBERS_AT_ONCE; k++) {
            const real share = members[k].weights.x;
            const real3 reference = members[k].weights.yzw;
            const real3 turned =
                reference + 2 * cross(fit.axis, cross(fit.axis, reference) + fit.cosine * reference);
            const real3 deviation = members[k].position - fit.centre - turned;
            if (job->task == TASK_APPLY) {
                push_member(memory, members[k], -stiffness * deviation);
            } else {
                sums[0] += share * squared_length(deviation);
                sums[1] += share * squared_length(members[k].position);
            }
        }
    }
}
