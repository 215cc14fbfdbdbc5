/* What a lane holds of its j atom, and of one of that atom's pairs. */

/* One term's part of a j atom. Its code also leaves out the pairs in which either atom is inert: they are
 * zero, but would be NaN if the atoms coincide. */
typedef struct {
    uint code;
    real energy;
} Share;

#define DECLARE_J_VALUES(term, column, joins, may_be_inert, has_derivatives)                                 \
    term##_Second term;                                                                                      \
    Share term##_share;
#define DECLARE_MANY_BODY_J(term, first_sum)                                                                 \
    term##_Second term;                                                                                      \
    real term##_sum;
typedef struct {
    real4 position;
    uint code;
    Share coulomb;
    uint joined_code; /* of Coulomb and the term that joins it */
    FOR_EACH_ROW_TERM(DECLARE_J_VALUES)
    FOR_EACH_MANY_BODY_TERM(DECLARE_MANY_BODY_J)
    uint unpaired; /* the code without the exclusions */
    real many_body_energy;
    real3 reaction; /* minus its force */
    real derivatives[DERIVATIVE_ROOM];
} JAtom;

/* A term with Coulomb's cutoff joins it, and the two are counted with one test. */
typedef struct {
    Distance r;
    uint bit; /* of its i atom in a code, or 0 where no code can leave it out */
    Interaction joined;
    real other_force;
} Pair;

/* `value` if the pair is inside the cutoff and its `bit` of the code is clear, and otherwise zero. */
INLINE real if_counted(real value, real r_squared, real cutoff_squared, uint code, uint bit) {
#if HAS_LIST && TEAM_USES_PTX && !REAL_IS_DOUBLE
    /* The compiler would combine the two conditions as integers, at twice the cost. */
    __asm__("{ .reg .pred p; setp.eq.u32 p, %3, 0; setp.lt.and.f32 p, %1, %2, p; selp.f32 %0, %0, 0.0, p; }"
            : "+f"(value)
            : "f"(r_squared), "f"(cutoff_squared), "r"(code & bit));
    return value;
#else
    return (!HAS_CUTOFF || r_squared < cutoff_squared) && (code & bit) == 0 ? value : 0;
#endif
}

/* Where one test counts a pair's whole force, the sums can go under it, which spares the selection. */
#define PUSHES_BY_PREDICATE                                                                                  \
    (HAS_LIST && TEAM_USES_PTX && !REAL_IS_DOUBLE && HAS_COULOMB && !HAS_CUSTOM_ROWS &&                      \
     TALLY != TALLY_DETAILS)

#if PUSHES_BY_PREDICATE
INLINE void push_if_counted(real3 *first, real3 *second, real force, real3 separation, real r_squared,
                            real cutoff_squared, uint left_out) {
    real a = first->x, b = first->y, c = first->z, d = second->x, e = second->y, f = second->z;
    __asm__("{ .reg .pred p; setp.eq.u32 p, %12, 0; setp.lt.and.f32 p, %10, %11, p;"
            "@p fma.rn.f32 %0, %6, %7, %0; @p fma.rn.f32 %1, %6, %8, %1; @p fma.rn.f32 %2, %6, %9, %2;"
            "@p fma.rn.f32 %3, %6, %7, %3; @p fma.rn.f32 %4, %6, %8, %4; @p fma.rn.f32 %5, %6, %9, %5; }"
            : "+f"(a), "+f"(b), "+f"(c), "+f"(d), "+f"(e), "+f"(f)
            : "f"(force), "f"(separation.x), "f"(separation.y), "f"(separation.z), "f"(r_squared),
              "f"(cutoff_squared), "r"(left_out));
    *first = (real3)(a, b, c);
    *second = (real3)(d, e, f);
}
#endif

/* The i atoms that are no partners of this slot, whatever the exclusions: the padding and, within one cluster
 * or block, those from the slot on. */
INLINE uint unpaired_code(const Row *row, int slot, int atom_count) {
    const int first = row->cluster * CLUSTER_SIZE;
    const bool is_beside = (uint)(slot ^ first) < (HAS_LIST ? CLUSTER_SIZE : TEAM_SIZE);
    const int end = slot >= atom_count ? 0 : is_beside ? slot : atom_count;
    const int partners = clamp(end - first, 0, CLUSTER_SIZE);
    return (uint)(UCHAR_MAX << partners) << INDEX_BITS;
}

/* Each exchange halves the atoms that a lane holds, until lane l has the sum for atom l % CLUSTER_SIZE. */
INLINE real reduce_over_lanes(Team team, real *values) {
    UNROLL for (int level = 2; level >= 0; level--) {
        const int distance = 1 << level;
        const bool upper = (team.lane & distance) != 0;
        UNROLL for (int i = 0; i < CLUSTER_SIZE / 2; i++) {
            if (i < distance) {
                const real low = values[i], high = values[i + distance];
                values[i] = (upper ? high : low) + team_exchange(team, upper ? low : high, distance);
            }
        }
    }
    real sum = values[0];
    UNROLL for (int distance = CLUSTER_SIZE; distance < TEAM_SIZE; distance *= 2) {
        sum += team_exchange(team, sum, distance);
    }
    return sum;
}
