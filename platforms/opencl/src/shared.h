/* The kernels' layout as the host sees it, and the constants and arithmetic that many files need. */
#ifndef CLUSTERPAIR_SHARED_H
#define CLUSTERPAIR_SHARED_H

#include <stddef.h>
#include <stdint.h>

typedef double real;
typedef uint64_t Offset;
#include "layout.h"

#define PI 3.14159265358979323846
#define SQRT_PI 1.77245385090551602730
#define COULOMB_CONSTANT 138.93545764438198 /* 1 / (4 pi epsilon_0) in kJ nm / mol e^2, CODATA 2018 */

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline int divide_up(int count, int size) {
    return count / size + (count % size != 0);
}

static inline int smaller(int a, int b) {
    return a < b ? a : b;
}

static inline int larger(int a, int b) {
    return a > b ? a : b;
}

static inline double square(double x) {
    return x * x;
}

static inline double cube(double x) {
    return x * x * x;
}

static inline double binomial(int n, int k) {
    double value = 1;
    for (int i = 0; i < k; i++)
        value = value * (n - i) / (i + 1);
    return value;
}

#endif
