/* Vectors and periodic images, in double precision. */
#ifndef TESTS_GEOMETRY_H
#define TESTS_GEOMETRY_H

#include "sample.h"

#include <math.h>

static inline double dot(const vec3 a, const vec3 b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double length(const vec3 a) {
    return sqrt(dot(a, a));
}

static inline void subtract(const vec3 a, const vec3 b, vec3 difference) {
    for (int axis = 0; axis < 3; axis++)
        difference[axis] = a[axis] - b[axis];
}

static inline bool is_periodic(const cp_model *model) {
    return model->method >= CP_CUTOFF_PERIODIC;
}

double cell_volume(const cell *box);
void cell_point(const cell *box, const vec3 fraction, vec3 point);
cell cell_reciprocal(const cell *box); /* its row a times the box's row b is 1 if a == b, else 0 */

/* Tries every image of `apart` that could be shorter than `radius`, and gives the shortest one that is. */
bool image_within(const cell *box, const vec3 apart, double radius, vec3 image);

/* The same for the vector from atom j to atom i, which has no other images if the model is not periodic. */
bool pair_within(const sample *s, int i, int j, double radius, vec3 image);

/* The largest coordinate or box edge: it sets the size of a position's rounding error. */
double sample_extent(const sample *s);

#endif
