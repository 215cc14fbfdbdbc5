/* What the minimizer's kernels share. The buffer `pulls` serves the constraint solver as velocities, with
 * each atom's mobility for its inverse mass. The solver leaves there the mobility times the force along the
 * free directions. */

/* In nm along each axis: far above the rounding of a position, and far below a bond's length. */
#define PROBE_MOVE REAL(5e-4)

#define RUN(type, name, run) (SECTION(type, search, work.sections.name) + (size_t)(run) * work.atom_count)

INLINE int slot_of(int newest_slot, int age) {
    return (newest_slot + HISTORY_SLOTS - age) % HISTORY_SLOTS;
}

INLINE int spare_slot(int newest_slot) {
    return slot_of(newest_slot, HISTORY);
}

/* Infinite for NaN, so that a maximum keeps it. */
INLINE real size_of(real3 v) {
    return fmin(sqrt(squared_length(v)), (real)INFINITY);
}

INLINE real combined(int column, real a, real b) {
    return column < MAXIMA ? fmax(a, b) : a + b;
}

/* A work-item for each column of each part of the rows, then one for each column. It is a macro because the
 * rows may be in either address space. */
#define LOADS_IN_FLIGHT 8
#define ROW_PARTS (GROUP_SIZE / ROW_LENGTH)
#define COMBINE_ROWS(rows, count, parts, totals)                                                             \
    do {                                                                                                     \
        const int item = (int)get_local_id(0), column = item % ROW_LENGTH;                                   \
        real total = 0;                                                                                      \
        const int stride = ROW_PARTS * ROW_LENGTH, end = item < stride ? (count) * ROW_LENGTH : 0;           \
        for (int start = item; start < end; start += LOADS_IN_FLIGHT * stride) {                             \
            UNROLL for (int load = 0; load < LOADS_IN_FLIGHT; load++) {                                      \
                const int k = start + load * stride;                                                         \
                total = combined(column, total, k < end ? (rows)[k] : 0);                                    \
            }                                                                                                \
        }                                                                                                    \
        (parts)[item] = total;                                                                               \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
        if (item < ROW_LENGTH) {                                                                             \
            for (int part = 1; part < ROW_PARTS; part++)                                                     \
                total = combined(column, total, (parts)[part * ROW_LENGTH + item]);                          \
            (totals)[item] = total;                                                                          \
        }                                                                                                    \
    } while (0)
