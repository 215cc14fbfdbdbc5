/* Applies parameter offsets. Each function rewrites only the offsets' targets in `current`, which starts as a
 * copy of the model's array. */
#ifndef CLUSTERPAIR_OFFSETS_H
#define CLUSTERPAIR_OFFSETS_H

#include "clusterpair/model.h"

/* Refuses a sigma or epsilon that comes out negative. */
cp_status cp_offset_particles(const cp_model *model, const double *globals, cp_particle *current,
                              cp_error *error);

void cp_offset_exceptions(const cp_model *model, const double *globals, cp_exception *current);

#endif
