/* The particles' parameter offsets, as the CPU checks and sums them. */
#ifndef CLUSTERPAIR_TERMS_CPU_OFFSETS_H
#define CLUSTERPAIR_TERMS_CPU_OFFSETS_H

#include "clusterpair/model.h"

/* As cp_model_particles_at(), but it writes only the offsets' targets. */
cp_status cp_offset_particles(const cp_model *model, const double *globals, cp_particle *current,
                              cp_error *error);

#endif
