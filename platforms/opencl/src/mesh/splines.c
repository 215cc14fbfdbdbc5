#include "mesh/splines.h"

#include "device/shared.h"

/* The quartic B-spline is (1, 11, 11, 1) / 24 at the integers. */
static double modulus(int index, int size) {
    const double angle = PI * index / size;
    return square((cos(3 * angle) + 11 * cos(angle)) / 12);
}

double cp_spline_deconvolution(int index, int size) {
    /* The modulus vanishes at the Nyquist index, where OpenMM takes its neighbours' mean. */
    const double own = modulus(index, size), mean = (modulus(index - 1, size) + modulus(index + 1, size)) / 2;
    return 1 / (own < 1e-7 ? mean : own);
}
