/* Periodic boxes and bounding boxes. */

/* centre.w is the size class that decides which cluster of a pair lists the other. half_size.w counts
 * the atoms that refresh_values has changed. */
typedef struct {
    real4 centre, half_size;
} Bounds;

INLINE real3 transform(real3 p, Triangle m) {
    return (real3)(p.x * m.ax + p.y * m.bx + p.z * m.cx, p.y * m.by + p.z * m.cy, p.z * m.cz);
}

INLINE real3 transform_transposed(real3 p, Triangle m) {
    return (real3)(p.x * m.ax, p.x * m.bx + p.y * m.by, p.x * m.cx + p.y * m.cy + p.z * m.cz);
}

INLINE real3 brick_size(Box box) {
    return (real3)(box.vectors.ax, box.vectors.by, box.vectors.cz);
}

/* The image of p in the brick-shaped cell around `centre`. Its bits depend only on which image that is. */
INLINE real3 image_near(real3 p, real3 centre, Box box) {
    const Triangle v = box.vectors;
    p = fma((real3)(-rint((p.z - centre.z) * box.inverse.cz)), (real3)(v.cx, v.cy, v.cz), p);
    p.xy = fma((real2)(-rint((p.y - centre.y) * box.inverse.by)), (real2)(v.bx, v.by), p.xy);
    p.x = fma(-rint((p.x - centre.x) * box.inverse.ax), v.ax, p.x);
    return p;
}

/* Rounding may leave a wrapped atom this far outside the brick, as a share of its edge. */
#define BRICK_MARGIN REAL(0.01)

/* The clamp acts only on atoms so far out that rounding has erased their place in the box. */
INLINE real3 image_in_brick(real3 p, Box box) {
    const real3 size = brick_size(box);
    return clamp(image_near(p, size / 2, box), -BRICK_MARGIN * size, (1 + BRICK_MARGIN) * size);
}

INLINE bool is_usable(real3 p) {
    return fabs(p.x) < MAX_COORDINATE && fabs(p.y) < MAX_COORDINATE && fabs(p.z) < MAX_COORDINATE;
}

/* The squared distance between two boxes, from their centres' separation and their summed half sizes. */
INLINE real squared_gap(real3 separation, real3 half_sizes) {
    return squared_length(fmax(fabs(separation) - half_sizes, (real3)0));
}

/* Padded by more than any later test on it can lose to rounding. */
INLINE Bounds bounds_between(real3 low, real3 high, real cutoff) {
    const real3 centre = (low + high) / 2, half_size = (high - low) / 2;
    const real3 padding = 8 * REAL_EPSILON * (fabs(centre) + half_size + cutoff);
    return (Bounds){(real4)(centre, 0), (real4)(half_size + padding, 0)};
}

INLINE int entry_cluster(uint entry) {
    return (int)(entry & INDEX_MASK);
}

INLINE int entry_shift(uint entry) {
    return (int)((entry & ~ENTRY_HAS_EXCLUSIONS) >> INDEX_BITS);
}
