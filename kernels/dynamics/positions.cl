/* The host's positions. In mixed precision each is the sum of a real and its correction. */

#if MIXED_IS_DOUBLE
typedef double2 mixed2;
typedef double3 mixed3;
typedef double4 mixed4;
#define convert_mixed3 convert_double3
#else
typedef float2 mixed2;
typedef float3 mixed3;
typedef float4 mixed4;
#define convert_mixed3 convert_float3
#endif

#define HAS_CORRECTIONS (MIXED_IS_DOUBLE && !REAL_IS_DOUBLE)

INLINE mixed inner(mixed3 a, mixed3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE mixed3 load_position(__global const real4 *positions, __global const real4 *corrections, int atom) {
    const mixed3 rounded = convert_mixed3(positions[atom].xyz);
    return HAS_CORRECTIONS ? rounded + convert_mixed3(corrections[atom].xyz) : rounded;
}

/* The fourth component is the host's charge. */
INLINE void store_position(__global real4 *positions, __global real4 *corrections, int atom, mixed3 value) {
    const real3 rounded = convert_real3(value);
    vstore3(rounded, 0, (__global real *)(positions + atom));
    if (HAS_CORRECTIONS)
        corrections[atom] = (real4)(convert_real3(value - convert_mixed3(rounded)), 0);
}

/* Also if it is NaN. The velocity of an atom without mass has no effect. */
INLINE bool is_too_fast(mixed4 velocity) {
    const real3 size = fabs(convert_real3(velocity.xyz));
    return velocity.w != 0 && !(size.x + size.y + size.z < MAX_SPEED);
}
