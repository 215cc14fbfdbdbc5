/* The dispersion correction, from sums over the particles that an update can amend. */
#ifndef CLUSTERPAIR_TERMS_CORRECTION_H
#define CLUSTERPAIR_TERMS_CORRECTION_H

#include "clusterpair/model.h"
#include "device/pool.h"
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
} CorrectionSums;

/* The particles are at the defaults. Does nothing for a model without the correction. */
cp_status cp_correction_sum(Pool *pool, const cp_model *model, const cp_particle *particles,
                            CorrectionSums *sums, cp_error *error);

/* `count` is 1 for a particle that comes, and -1 for one that goes. */
void cp_correction_amend(const cp_model *model, CorrectionSums *sums, const cp_particle *particle,
                         double count);

/* The energy times the volume. */
double cp_correction_energy(const cp_model *model, const CorrectionSums *sums);

#endif
