#include "mesh/splines.h"

#include "device/shared.h"

/* The quartic B-spline is (1, 11, 11, 1) / 24 at the integers. */
static double modulus(int index, int size) {
    const double angle = PI * index / size;
    return square((cos(3 * angle) + 11 * cos(angle)) / 12);
}

static double interpolating_factor(int index, int size) {
    /* The modulus vanishes at the Nyquist index, where OpenMM takes its neighbours' mean. */
    const double own = modulus(index, size), mean = (modulus(index - 1, size) + modulus(index + 1, size)) / 2;
    return 1 / (own < 1e-7 ? mean : own);
}

/* The window's Fourier transform, at `frequency` periods for each grid spacing. */
static double transform(double frequency, double curvature) {
    const double angle = PI * frequency, sinc = angle == 0 ? 1 : sin(angle) / angle;
    return sinc * square(square(sinc)) * (1 - curvature * square(2 * angle));
}

/* Fits each wave in the mean over a cell, where OpenMM's factor is exact at one place in it. */
static double least_squares_factor(int index, int size, double curvature) {
    enum { ALIASES = 40 }; /* their power falls with the sixth power of their number */
    const double frequency = (double)(2 * index < size ? index : index - size) / size;
    double power = 0;
    for (int alias = -ALIASES; alias <= ALIASES; alias++)
        power += square(transform(frequency + alias, curvature));
    return square(transform(frequency, curvature) / power);
}

double cp_spline_deconvolution(int index, int size, double curvature) {
    return curvature == 0 ? interpolating_factor(index, size) : least_squares_factor(index, size, curvature);
}
