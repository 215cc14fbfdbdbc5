/* What all pair potentials build on. docs/theory.md has their formulas.
 *
 * A term's source declares these, and the pair kernel gives TERM() a prefix of its own for each term:
 *   TERM(First), TERM(Second)      what it needs of a pair's two atoms
 *   TERM(first), TERM(second)      those of a slot, from its columns, which start at TERM_COLUMN
 *   TERM(presence)                 zero only if every pair of that slot is zero
 *   TERM(cutoff_squared)
 *   TERM(end_squared)              where its potential ends: at the cutoff, or before it
 *   TERM(pair)                     the Interaction; it also sets the derivatives that it has
 * It may be given any distance, and its result counts only inside the cutoff. */

/* The force on i is `force` times (position of i - position of j). */
typedef struct {
    real force, energy;
} Interaction;

typedef struct {
    real squared, inverse, inverse_squared;
} Distance;

/* Polynomials for the smooth long-range parts, highest power first. A count of 0 means no fit. */
typedef struct {
    real coefficient[FIT_VALUES];
} Fits;

typedef struct {
    PairConstants potential;
    Fits fits;
    __global const real2 *coulomb_table; /* value and step to the next */
    __global const real4 *type_table;    /* 12 C12, 6 C6, 4 C4 */
    __global const real4 *values;        /* the atoms' value columns, by slot */
    __global const real *constants;
    int type_count, stride;
    __global const real4 *host_positions; /* these three are for many-body terms */
    __global const int *atom_of_slot;
    __global const long *force_planes;
} Physics;

INLINE real4 atom_value(const Physics *physics, int column, int slot) {
    return (physics->values + (size_t)column * physics->stride)[slot];
}

INLINE Distance distance_from(real squared) {
    const real inverse = quick_inverse_root(squared);
    return (Distance){squared, inverse, inverse * inverse};
}

INLINE real cube(real x) {
    return x * x * x;
}

/* r to a power of at most CP_MAX_DISTANCE_POWER either way, without a division. */
INLINE real distance_power(Distance r, const int power) {
    const int magnitude = power < 0 ? -power : power;
    real base = power < 0 ? r.inverse_squared : r.squared;
    real result = magnitude % 2 == 0 ? 1 : power < 0 ? r.inverse : r.squared * r.inverse;
    UNROLL for (int bit = 1; bit <= 6; bit++) {
        result *= (magnitude >> bit) % 2 != 0 ? base : 1;
        base *= base;
    }
    return result;
}
