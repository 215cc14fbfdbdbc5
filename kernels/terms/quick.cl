/* The functions of a quick formula. A GPU has an instruction for each, which is right to a unit or two in the
 * last place, and for a logarithm near zero to 2^-22. The library's are several times as long. */
#if TEAM_USES_PTX && !REAL_IS_DOUBLE

#define QUICK(name, instruction)                                                                             \
    INLINE float name(float x) {                                                                             \
        float result;                                                                                        \
        __asm__(instruction ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));                              \
        return result;                                                                                       \
    }
QUICK(quick_inverse, "rcp")
QUICK(quick_root, "sqrt")
QUICK(quick_inverse_root, "rsqrt")
QUICK(quick_exp2, "ex2")
QUICK(quick_log2, "lg2")
#define quick_exp(x) quick_exp2((x) * M_LOG2E_F)
#define quick_log(x) (quick_log2(x) * M_LN2_F)

#elif TEAM_USES_WAVE && !REAL_IS_DOUBLE

#define quick_inverse native_recip
#define quick_root native_sqrt
#define quick_inverse_root native_rsqrt
#define quick_exp native_exp
#define quick_log native_log

#else

#define quick_inverse(x) (1 / (x))
#define quick_root sqrt
#define quick_inverse_root rsqrt
#define quick_exp exp
#define quick_log log

#endif
