/* From afar, what one sphere adds to another's Born radius is r^-4 times a series in r^-2. Its closed form is
 * a small difference of inverses and a logarithm. So in single precision a cubic that is fitted to each
 * atom's series is closer to the truth than that formula, in fewer instructions. */
#ifndef CLUSTERPAIR_TERMS_FAR_FIT_H
#define CLUSTERPAIR_TERMS_FAR_FIT_H

#include "device/pool.h"
#include "formula/formula.h"

enum { FAR_FIT_TERMS = 4, KNOWN_FITS = 64 };

/* In the place of the first coefficient, for an atom that an update has left without a good fit. */
#define NO_FAR_FIT 1e35

/* A zeroed one is not used. */
typedef struct {
    double start; /* in nm */
    const Formula *formula;
    int summands[2];
    int *nodes, node_count; /* that those need */
    double *values;
    struct {
        uint64_t key;
        double coefficients[FAR_FIT_TERMS];
    } known[KNOWN_FITS];
} FarFit;

/* Takes the summands' far forms. Leaves the fit unused unless it suits all the model's particles. */
cp_status cp_far_fit_create(Pool *pool, Formula *formula, const int summands[2], const cp_custom_model *model,
                            FarFit *fit, cp_error *error);

/* Of the rising powers, for the atom with these parameters. Returns whether the fit is good. */
bool cp_far_fit_coefficients(FarFit *fit, const double *parameters, double coefficients[FAR_FIT_TERMS]);

#endif
