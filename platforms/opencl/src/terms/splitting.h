/* What the Ewald splitting and the reaction field add beside their pairs and meshes. Each energy is linear in
 * its last argument, so it also gives a part of the sum, or a derivative. Charges are in e. smooth.h has the
 * pairs. */
#ifndef CLUSTERPAIR_TERMS_SPLITTING_H
#define CLUSTERPAIR_TERMS_SPLITTING_H

#include "terms/flavour.h"

#include "kernels/terms/packing.h"

/* Takes away what the reciprocal sum gives each charge with itself. */
static inline double ewald_self_energy(const Flavour *flavour, double squared_charges) {
    return -(COULOMB_CONSTANT * flavour->potential.alpha / SQRT_PI * squared_charges);
}

/* Of two total charges with the uniform plasma that neutralises them. A system's own has its charge twice. */
static inline double background_energy(const Flavour *flavour, double volume, double charge,
                                       double other_charge) {
    const double alpha = flavour->potential.alpha;
    return -PI * COULOMB_CONSTANT * ((charge / alpha) * (other_charge / alpha)) / (2 * volume);
}

/* If the exclusions feel the reaction field, so does each charge's pair with itself. */
static inline double field_self_energy(const Flavour *flavour, double squared_charges) {
    return COULOMB_CONSTANT * squared_charges * flavour->potential.coulomb_shift / 2;
}

/* The c6 that an atom has with itself on the dispersion grid, from its packed values. */
static inline double own_grid_c6(const Flavour *flavour, const double lj[4]) {
    return square(lj[2]) * (flavour->grid == GRID_GEOMETRIC ? 1 : cube(square(2 * lj[3])));
}

/* Its derivative, given those of the values. */
static inline double own_grid_c6_rate(const Flavour *flavour, const double lj[4], const double rates[4]) {
    const double z = lj[2], sigma = 2 * lj[3];
    return flavour->grid == GRID_GEOMETRIC
               ? 2 * z * rates[2]
               : 2 * z * rates[2] * pow(sigma, 6) + square(z) * 12 * pow(sigma, 5) * rates[3];
}

static inline double dispersion_self_energy(const Flavour *flavour, double c6) {
    return cube(square(flavour->potential.dispersion_alpha)) * c6 / 12;
}

#endif
