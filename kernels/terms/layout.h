/* What the CPU and the built-in terms share. */
#ifndef CLUSTERPAIR_TERMS_LAYOUT_H
#define CLUSTERPAIR_TERMS_LAYOUT_H

#define MAX_FIT_TERMS 22

#define COULOMB_PLAIN 0
#define COULOMB_REACTION_FIELD 1
#define COULOMB_EWALD 2
#define COULOMB_EWALD_TABLE 3

#define RULE_LORENTZ_BERTHELOT 0
#define RULE_GEOMETRIC 1
#define RULE_TABLE 2

#define GRID_NONE 0
#define GRID_GEOMETRIC 1
#define GRID_LORENTZ_BERTHELOT 2

/* The traversals of a many-body term, in their order. Other terms take part in the second alone. */
#define SWEEP_SUMS 0
#define SWEEP_ENERGY 1
#define SWEEP_CHAIN 2
#define SWEEP_COUNT 3

/* Offsets that cancel a parameter can leave it this far below zero, in nm or kJ/mol: a lambda that was summed
 * in single precision ends a little past 1. */
#define OFFSET_ROUNDING 1e-5F

/* How one power of r is modified: `shift` is added to it; a and b belong to the force switches. */
typedef struct {
    real shift, a, b;
} PowerModifier;

typedef struct {
    real cutoff, cutoff_squared, lj_cutoff_squared;
    real field_k, coulomb_shift, alpha, table_density;
    real switch_start, switch_inverse_width;
    PowerModifier power12, power6, power4;
    real dispersion_alpha, grid_shift;
    real fit_centre; /* fits are polynomials in r^2 - fit_centre */
} PairConstants;

/* The offsets' buffer has the globals, then these. Rows are sorted by target; the exceptions follow the
 * atoms. */
typedef struct {
    Offset targets; /* an int2 for each row: its target and its global */
    Offset amounts; /* six numbers for each row: the target's own three parameters, then the scales */
    Offset charges, lj, exceptions; /* where the results go */
    int row_count, atom_count, rule, grid;
} OffsetScalars;

#endif
