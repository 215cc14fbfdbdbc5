/* Sums whose result does not depend on scheduling: fixed-point forces, and energies in a fixed order. */

/* Forces in sorted order are six planes of `stride` longs, one flag and the pass's number. Ordinary
 * contributions go to the three fine planes. Those of a clash go to the coarse planes, so that no sum wraps
 * round. */
#define FINE_SCALE REAL(4294967296.0)
#define FINE_LIMIT REAL(262144.0)
#define COARSE_SCALE REAL(64.0)
#define COARSE_LIMIT REAL(68719476736.0)

typedef struct {
    __global long *planes;
    int stride;
} ForceSums;

INLINE __global ulong *coarse_flag(ForceSums sums) {
    return (__global ulong *)sums.planes + 6 * sums.stride;
}

INLINE __global ulong *pass_number(ForceSums sums) {
    return coarse_flag(sums) + 1;
}

INLINE void add_to_planes(__global long *planes, int stride, real3 scaled) {
    add_long(planes, (long)scaled.x);
    add_long(planes + stride, (long)scaled.y);
    add_long(planes + 2 * stride, (long)scaled.z);
}

/* An integer has no NaN. It becomes the limit, which nobody can take for a right force. */
#define SATURATED(force, limit) fmax(fmin(force, (real)(limit)), (real)(-(limit)))

INLINE bool is_ordinary(real3 force) {
    return fabs(force.x) + fabs(force.y) + fabs(force.z) < FINE_LIMIT;
}

INLINE void add_force(ForceSums sums, int slot, real3 force) {
    if (is_ordinary(force)) {
        add_to_planes(sums.planes + slot, sums.stride, force * FINE_SCALE);
        return;
    }
    force = SATURATED(force, COARSE_LIMIT);
    const real3 coarse = trunc(force * COARSE_SCALE);
    add_to_planes(sums.planes + 3 * sums.stride + slot, sums.stride, coarse);
    if (REAL_IS_DOUBLE)
        add_to_planes(sums.planes + slot, sums.stride, (force - coarse / COARSE_SCALE) * FINE_SCALE);
    raise_flag(coarse_flag(sums), *pass_number(sums));
}

INLINE long3 read_planes(__global const long *planes, int stride) {
    return (long3)(planes[0], planes[stride], planes[2 * stride]);
}

/* `fine` is what the slot has in the fine planes. */
INLINE void deliver_force(ForceSums sums, int slot, long3 fine, real3 from_mesh, __global long *host_force,
                          int host_stride) {
    long3 coarse = 0, total;
    if (*coarse_flag(sums) == *pass_number(sums))
        coarse = read_planes(sums.planes + 3 * sums.stride + slot, sums.stride);
    if (all(coarse == (long3)0) && is_ordinary(from_mesh)) {
        total = fine + convert_long3(from_mesh * FINE_SCALE);
    } else {
        real3 force = convert_real3(fine) / FINE_SCALE + convert_real3(coarse) / COARSE_SCALE +
                      SATURATED(from_mesh, COARSE_LIMIT);
        force *= fmin((real)1, (real)SATURATED_FORCE / largest_magnitude(force));
        total = convert_long3(force * FINE_SCALE);
    }
    add_long(host_force, total.x);
    add_long(host_force + host_stride, total.y);
    add_long(host_force + 2 * host_stride, total.z);
}

/* Every work-item gets the sum. `size` is the work-group's, a power of two. */
INLINE mixed group_sum(mixed value, __local mixed *scratch, int size) {
    const int item = (int)get_local_id(0);
    scratch[item] = value;
    for (int step = size / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < step)
            scratch[item] += scratch[item + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const mixed sum = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

typedef struct {
    mixed column[COLUMN_COUNT];
} Tally;

/* Adds scale * v (x) v + isotropic * I. */
INLINE void tally_virial(Tally *tally, real3 v, real scale, real isotropic) {
    mixed *virial = tally->column + COLUMN_VIRIAL;
    virial[0] += scale * v.x * v.x + isotropic;
    virial[1] += scale * v.y * v.y + isotropic;
    virial[2] += scale * v.z * v.z + isotropic;
    virial[3] += scale * v.x * v.y;
    virial[4] += scale * v.x * v.z;
    virial[5] += scale * v.y * v.z;
}

INLINE int tally_columns(int kind) {
    return kind == TALLY_DETAILS ? COLUMN_COUNT : kind == TALLY_ENERGY ? 1 : 0;
}

/* What a work-item adds to one column of a row. */
INLINE mixed tally_cell(const Tally *tally, int kind, int column) {
    const mixed *own = tally->column;
    if (kind != TALLY_DETAILS)
        return own[COLUMN_LJ] + own[COLUMN_COULOMB] + own[COLUMN_LJ_14] + own[COLUMN_COULOMB_14] +
               own[COLUMN_CUSTOM];
    /* Indexing by the column would keep the tally in memory. */
    mixed value = 0;
    UNROLL for (int k = 0; k < COLUMN_COUNT; k++) {
        value += k == column ? own[k] : 0;
    }
    return value;
}

/* Sums the work-group's tallies into one row. */
INLINE void write_tally(Tally tally, int kind, __global mixed *rows, int row, __local mixed *scratch,
                        int size) {
    const int columns = tally_columns(kind);
    for (int column = 0; column < columns; column++) {
        const mixed sum = group_sum(tally_cell(&tally, kind, column), scratch, size);
        if (get_local_id(0) == 0)
            rows[row * columns + column] = sum;
    }
}
