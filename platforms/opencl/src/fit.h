/* Polynomial fits of the smooth parts that the meshes remove from the pair potentials. */
#ifndef CLUSTERPAIR_FIT_H
#define CLUSTERPAIR_FIT_H

#include <stdbool.h>

/* As in terms.cl: the energy, and -(dV/dr)/r. */
typedef struct {
    double force, energy;
} Term;

typedef Term (*SmoothPart)(double alpha, double r_squared);

Term cp_coulomb_mesh_removal(double alpha, double r_squared);    /* -erf(alpha r) / r */
Term cp_dispersion_mesh_removal(double alpha, double r_squared); /* (1 - g(r)) / r^6 */

/* Writes the shortest polynomials in r^2 - cutoff^2 / 2 that are right to the precision's rounding up to the
 * cutoff: the force's, then the energy's, highest power first. Returns the terms in each, or 0 if
 * MAX_FIT_TERMS are too few. */
int cp_fit(SmoothPart part, double alpha, double cutoff, bool in_double, double *coefficients);

#endif
