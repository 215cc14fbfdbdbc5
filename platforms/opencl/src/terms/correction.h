/* The dispersion correction, from sums over the particles that an update can amend. */
#ifndef CLUSTERPAIR_TERMS_CORRECTION_H
#define CLUSTERPAIR_TERMS_CORRECTION_H

#include "clusterpair/model.h"
#include "device/shared.h"

/* The energy times the volume, from the pairs' summed integrals of V r^2 dr. The mean is OpenMM's. */
static inline double uniform_fluid_energy(double particle_count, double integrals) {
    return 2 * PI * square(particle_count) * integrals / (particle_count * (particle_count + 1) / 2);
}

/* Of the particles at the globals' defaults. */
typedef struct {
    double moments[13], own12, own6; /* under a rule */
    double *members;                 /* of each type, under a table */
    cp_type_pair deficits;           /* for coefficients of 1 */
} Census;

/* The particles are at the defaults. Does nothing for a model without the correction. Free the census after a
 * failure too. */
cp_status cp_census_take(const cp_model *model, const cp_particle *particles, Census *census,
                         cp_error *error);
void cp_census_free(Census *census);

/* `count` is 1 for a particle that comes, and -1 for one that goes. */
void cp_census_amend(const cp_model *model, Census *census, const cp_particle *particle, double count);

/* The energy times the volume. */
double cp_census_correction(const cp_model *model, const Census *census);

#endif
