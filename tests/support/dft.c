#include "dft.h"

#include "clusterpair/model.h"

#include <math.h>

static void transform_line(double complex *line, size_t stride, int count, const double complex *roots) {
    double complex input[CP_MAX_GRID_SIZE];
    for (int j = 0; j < count; j++)
        input[j] = line[j * stride];
    for (int k = 0; k < count; k++) {
        double complex sum = 0;
        for (int j = 0, power = 0; j < count; j++) {
            sum += input[j] * roots[power];
            power += power + k < count ? k : k - count;
        }
        line[k * stride] = sum;
    }
}

void dft(double complex *grid, const int size[3], bool forward) {
    size_t stride = 1;
    for (int axis = 2; axis >= 0; axis--) {
        int count = size[axis];
        double complex roots[CP_MAX_GRID_SIZE];
        for (int j = 0; j < count; j++)
            roots[j] = cexp((forward ? -2 : 2) * M_PI * I * j / count);
        for (size_t outer = 0; outer < grid_points(size); outer += stride * count)
            for (size_t inner = 0; inner < stride; inner++)
                transform_line(grid + outer + inner, stride, count, roots);
        stride *= count;
    }
}
