/* Orders the atoms along a Hilbert curve, which gives compact clusters at any density.
 * Keys end in the atom's index, so they are unique and the order is reproducible. */

/* J. Skilling, "Programming the Hilbert curve", AIP Conf. Proc. 707, 381 (2004). */
INLINE ulong curve_position(uint3 cell) {
    uint axis[3] = {cell.x, cell.y, cell.z};
    ulong code = 0;
    for (int bit = CURVE_BITS - 1; bit >= 0; bit--) {
        const uint lower = (1U << bit) - 1;
        UNROLL for (int k = 0; k < 3; k++) {
            const uint set = (axis[k] >> bit) & 1;
            const uint swapped = set ? 0 : (axis[0] ^ axis[k]) & lower;
            axis[k] ^= swapped;
            axis[0] ^= set ? lower : swapped;
            code = code << 1 | set;
        }
    }
    for (int step = 1; step < 64; step *= 2)
        code ^= code >> step;
    return code;
}

/* The curve's cells are near cubes, and each edge of the box holds a power of two of them. */
INLINE real3 cells_per_nm_in(Box box) {
    const real3 inverse = (real3)(box.inverse.ax, box.inverse.by, box.inverse.cz);
    const int3 halvings = convert_int3(rint(log2(largest_magnitude(brick_size(box)) * inverse)));
    return inverse * convert_real3((int3)(1 << CURVE_BITS) >> clamp(halvings, 0, CURVE_BITS));
}

INLINE ulong sort_key(int atom, real3 p, Box box, int periodic, real3 cells_per_nm) {
    const real last_cell = (1 << CURVE_BITS) - 1;
    if (!is_usable(p))
        p = (real3)0;
    real3 cell;
    if (periodic) {
        /* Half a cell inside the brick, since the curve may fill only part of its cube. */
        const real3 top = brick_size(box) * cells_per_nm - REAL(0.5);
        cell = fmin(image_in_brick(p, box) * cells_per_nm, top);
    } else {
        /* The curve repeats, which costs only speed. The offset keeps its seams away from the origin. */
        cell = p * cells_per_nm / (last_cell + 1) + REAL(0.333);
        cell = (cell - floor(cell)) * (last_cell + 1);
    }
    return curve_position(convert_uint3(clamp(cell, (real3)0, (real3)last_cell))) << INDEX_BITS | (ulong)atom;
}

/* Makes the keys, and sorts each run of SORT_RUN with a bitonic network. */
KERNEL(SUPER_SIZE)
sort_runs(SortScalars in, __global const real4 *restrict positions, __global ulong *restrict keys,
          __global StateBlock *restrict state) {
    __local ulong run[SORT_RUN];
    const Box box = state->box;
    const int item = (int)get_local_id(0), first = (int)get_group_id(0) * SORT_RUN;
    const real3 cells_per_nm = in.periodic ? cells_per_nm_in(box) : (real3)in.cells_per_nm;
    for (int k = item; k < SORT_RUN; k += SUPER_SIZE) {
        const int atom = first + k;
        run[k] = atom < in.atom_count ? sort_key(atom, positions[atom].xyz, box, in.periodic, cells_per_nm)
                                      : ULONG_MAX;
    }
    for (int length = 2; length <= SORT_RUN; length *= 2) {
        for (int step = length / 2; step > 0; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = item; k < SORT_RUN / 2; k += SUPER_SIZE) {
                const int low = 2 * k - (k & (step - 1));
                const ulong a = run[low], b = run[low + step];
                if ((a > b) == ((low & length) == 0)) {
                    run[low] = b;
                    run[low + step] = a;
                }
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = item; k < SORT_RUN && first + k < in.atom_count; k += SUPER_SIZE)
        keys[first + k] = run[k];
}

/* Merges MERGE_WAYS runs, whose length is a power of two: a key's place is the number of smaller keys. */
KERNEL(GROUP_SIZE)
merge_runs(MergeScalars in, __global const ulong *restrict keys, __global ulong *restrict merged) {
    const int index = (int)get_global_id(0), count = in.key_count, length = in.run_length;
    if (index >= count)
        return;
    const ulong key = keys[index];
    const int first = index & ~(MERGE_WAYS * length - 1);
    int smaller[MERGE_WAYS] = {0};
    for (int step = length; step > 0; step /= 2) {
        UNROLL for (int way = 0; way < MERGE_WAYS; way++) {
            const int trial = smaller[way] + step, probe = first + way * length + trial - 1;
            const bool is_smaller = keys[min(probe, count - 1)] < key;
            smaller[way] = trial <= length && probe < count && is_smaller ? trial : smaller[way];
        }
    }
    int place = first;
    UNROLL for (int way = 0; way < MERGE_WAYS; way++) {
        place += smaller[way];
    }
    merged[place] = key;
}
