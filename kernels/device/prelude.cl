/* Starts every program: the floating-point types that REAL_IS_DOUBLE and MIXED_IS_DOUBLE choose. */
#if MIXED_IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double mixed;
#define MIXED(literal) (literal)
#else
typedef float mixed;
#define MIXED(literal) (literal##F)
#endif

#if REAL_IS_DOUBLE
typedef double real;
typedef double2 real2;
typedef double3 real3;
typedef double4 real4;
#define REAL_EPSILON DBL_EPSILON
#define REAL(literal) (literal)
#define convert_real3 convert_double3
#else
typedef float real;
typedef float2 real2;
typedef float3 real3;
typedef float4 real4;
#define REAL_EPSILON FLT_EPSILON
#define REAL(literal) (literal##F)
#define convert_real3 convert_float3
#endif

/* The stages' sources then leave out their own kernels; see evaluation/joint.cl. */
#ifndef IS_JOINT
#define IS_JOINT 0
#endif

typedef ulong Offset;

#define PI REAL(3.14159265358979323846)
#define SQRT_PI REAL(1.77245385090551602730)

#define INLINE static inline __attribute__((always_inline))
#ifdef UNSTATED_GROUP_SIZE /* see device/draft.h */
#define KERNEL(size) __kernel void
#else
#define KERNEL(size) __kernel __attribute__((reqd_work_group_size(size, 1, 1))) void
#endif
#define COMMON /* to the seats in a launch of a batch; see device/launch.h */
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define SECTION(type, buffer, offset) ((__global type *)((__global char *)(buffer) + (offset)))

#define INT3(size) ((int3)((size).x, (size).y, (size).z))

INLINE real squared_length(real3 v) {
    return v.x * v.x + v.y * v.y + v.z * v.z;
}

INLINE real largest_magnitude(real3 v) {
    return fmax(fmax(fabs(v.x), fabs(v.y)), fabs(v.z));
}
