/* The discrete Fourier transform from its definition, one axis at a time. */
#ifndef TESTS_DFT_H
#define TESTS_DFT_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

static inline size_t grid_points(const int size[3]) {
    return (size_t)size[0] * size[1] * size[2];
}

static inline size_t spectrum_points(const int size[3]) {
    return (size_t)size[0] * size[1] * (size[2] / 2 + 1);
}

/* In place on grid[nx][ny][nz], unnormalised; forward has the negative exponent. At most CP_MAX_GRID_SIZE
 * points along an axis. */
void dft(double complex *grid, const int size[3], bool forward);

#endif
