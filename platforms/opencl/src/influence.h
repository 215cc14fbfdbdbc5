/* The constants of the two influence functions; see influence.cl. Charges carry the Coulomb constant. */
#ifndef CLUSTERPAIR_INFLUENCE_H
#define CLUSTERPAIR_INFLUENCE_H

#include "box.h"

static inline Influence coulomb_influence(double alpha, const Box *box) {
    return (Influence){1 / (2 * PI * box_volume(box)), square(PI / alpha)};
}

static inline Influence dispersion_influence(double alpha, const Box *box) {
    return (Influence){-PI * SQRT_PI * cube(alpha) / (6 * box_volume(box)), square(PI / alpha)};
}

#endif
