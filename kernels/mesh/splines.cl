/* Where an atom sits on the mesh, and its weights there. The window is the quartic B-spline plus
 * `curvature` times its second derivative. */

typedef struct {
    int3 cell; /* the first grid point that it touches, not yet wrapped */
    real3 value[SPLINE_ORDER], slope[SPLINE_ORDER];
} Stencil;

/* The weights of point `k` and of its mirror image. The B-spline's piece there is the quartic with the
 * coefficients a0 to a4 in `s`, the offset from the cell's middle. The two share its even and odd parts. */
INLINE void weigh_pair(Stencil *stencil, int k, real3 s, real curvature, real a0, real a1, real a2, real a3,
                       real a4) {
    const real b0 = a0 + 2 * a2 * curvature, b1 = a1 + 6 * a3 * curvature, b2 = a2 + 12 * a4 * curvature;
    const real3 square = s * s, even = b0 + square * (b2 + square * a4);
    const real3 even_slope_by_s = 2 * b2 + square * (4 * a4);
    if (2 * k == SPLINE_ORDER - 1) {
        stencil->value[k] = even;
        stencil->slope[k] = s * even_slope_by_s;
        return;
    }
    const real3 odd_by_s = b1 + square * a3, odd_slope = b1 + square * (3 * a3);
    stencil->value[k] = even + s * odd_by_s;
    stencil->slope[k] = s * even_slope_by_s + odd_slope;
    stencil->value[SPLINE_ORDER - 1 - k] = even - s * odd_by_s;
    stencil->slope[SPLINE_ORDER - 1 - k] = s * even_slope_by_s - odd_slope;
}

INLINE Stencil stencil_at(real3 position, Box box, int3 size, real curvature) {
    const real3 scaled = transform(position, box.inverse) * convert_real3(size), corner = floor(scaled);
    const real3 s = scaled - corner - REAL(0.5);
    const real unit = 1 / (real)384;
    Stencil stencil;
    stencil.cell = convert_int3(corner);
    weigh_pair(&stencil, 4, s, curvature, unit, 8 * unit, 24 * unit, 32 * unit, 16 * unit);
    weigh_pair(&stencil, 3, s, curvature, 76 * unit, 176 * unit, 96 * unit, -64 * unit, -64 * unit);
    weigh_pair(&stencil, 2, s, curvature, 230 * unit, 0, -240 * unit, 0, 96 * unit);
    return stencil;
}

/* Selecting would make the compiler index the stencil, and so keep it in memory. PoCL miscompiles a loop. */
INLINE real z_of(const real3 *weights, int k) {
    return (real)(k == 0) * weights[0].z + (real)(k == 1) * weights[1].z + (real)(k == 2) * weights[2].z +
           (real)(k == 3) * weights[3].z + (real)(k == 4) * weights[4].z;
}

/* Exact for cells within a million of the grid, which is far more than the box and the list allow. */
INLINE int3 wrapped(int3 cell, int3 size) {
    const float3 periods = floor((convert_float3(cell) + 0.5F) / convert_float3(size));
    return clamp(cell - convert_int3(periods) * size, (int3)0, size - 1);
}

/* For a point less than one period past the grid's end. */
INLINE int wrapped_once(int point, int size) {
    return point < size ? point : point - size;
}

/* What the atom puts on the mesh: its charge, or one power of its dispersion weight. */
INLINE real mesh_weight(Weights weights, __global const real4 *slots, int slot, real4 position) {
    if (weights.power == WEIGHT_IS_CHARGE)
        return position.w;
    const real4 own = SECTION(const real4, slots, weights.lj)[slot];
    real weight = own.z;
    for (int k = 0; k < weights.power; k++)
        weight *= own.w;
    return weight;
}
