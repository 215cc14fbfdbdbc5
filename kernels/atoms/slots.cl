/* What a pass does for each slot before it adds anything up. */

/* Fills each point column. `first_scalar` is the atom's in the first, which the caller can load early. */
INLINE void write_points(__global real4 *slots, __global const real *scalars, int column_count, size_t stride,
                         int slot, int atom, real3 position, real first_scalar) {
    slots[slot] = (real4)(position, first_scalar);
    for (size_t column = 1; column < (size_t)column_count; column++)
        slots[column * stride + slot] = (real4)(position, scalars[column * stride + atom]);
}

INLINE void clear_planes(__global long *planes, int count, int stride, int slot) {
    for (int plane = 0; plane < count; plane++)
        planes[plane * stride + slot] = 0;
}

/* Without a cutoff, no pair depends on the padding. */
INLINE real cutoff_to_pad(real cutoff) {
    return cutoff < MAX_COORDINATE ? cutoff : 0;
}
