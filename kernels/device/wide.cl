/* The type of the formulas that OpenMM too evaluates in double precision wherever it can. */
#if WIDE_IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double wide;
typedef double3 wide3;
#define WIDE(literal) (literal)
#define widen convert_double3
#else
typedef float wide;
typedef float3 wide3;
#define WIDE(literal) (literal##F)
#define widen convert_float3
#endif
