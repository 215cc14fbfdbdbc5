/* What a sample's energies, forces and virial should be, from the formulas of docs/theory.md and with no call
 * into the engine. Each value comes with the error that a given arithmetic may make in it. */
#ifndef TESTS_ORACLE_H
#define TESTS_ORACLE_H

#include "clusterpair/engine.h"
#include "sample.h"

#include <math.h>

#define COULOMB_CONSTANT 138.93545764438

typedef enum { DIRECT_GROUP = 1, RECIPROCAL_GROUP = 2, BOTH_GROUPS = 3 } force_groups;

/* Rounding errors are independent and add as squares. Errors that may share a sign add as they are. */
typedef struct {
    double squares, sum;
} allowance;

static inline double allowed(allowance error) {
    return sqrt(error.squares) + error.sum;
}

typedef struct {
    cp_precision precision;
    force_groups groups;
    double extent;     /* see sample_extent; 0 takes the sample's own */
    bool exact_meshes; /* converged sums over wave vectors, in place of a model of PME on the same grid */
    bool adds_cutoff_steps; /* to the forces and the virial, as the pressure does */
} oracle_options;

typedef struct {
    int count;
    vec3 *forces;
    double terms[CP_TERM_COUNT], energy;
    double virial[3][3];
    allowance *force_errors, term_errors[CP_TERM_COUNT], virial_error;
    double energy_error;
} expectation;

expectation oracle_evaluate(const sample *s, oracle_options options);

/* The dispersion correction times the volume, by quadrature. */
double oracle_dispersion_correction(const cp_model *model);

/* The stages of Coulomb PME, each on a full nx * ny * nz grid: the charges times sqrt(f), spread; and the
 * factor by which the solve multiplies their transform. */
double *oracle_spread_charges(const sample *s);
double *oracle_coulomb_influence(const sample *s);

/* The relative error of one operation, and how far from the cutoff a pair may fall on the wrong side. */
double oracle_rounding(cp_precision precision);
double oracle_position_error(cp_precision precision, double extent);

/* For each atom i, the atoms that share an exception with it: partner[start[i]] to partner[start[i + 1] - 1].
 */
typedef struct {
    int *start, *partner;
} exclusion_table;

exclusion_table oracle_exclusions(const cp_model *model);
bool oracle_is_excluded(exclusion_table table, int i, int j);

#endif
