/* Periodic boxes. */
#ifndef CLUSTERPAIR_MODEL_BOX_H
#define CLUSTERPAIR_MODEL_BOX_H

#include "clusterpair/model.h"
#include "device/shared.h"

/* Checks the vectors against the cutoff. Without periodicity the box is the unit cube. */
cp_status cp_box_from_vectors(bool periodic, double cutoff, const double vectors[3][3], Box *box,
                              cp_error *error);

static inline double box_volume(const Box *box) {
    return box->vectors.ax * box->vectors.by * box->vectors.cz;
}

#endif
