#include "geometry.h"

#include <string.h>

double cell_volume(const cell *box) {
    return box->row[0][0] * box->row[1][1] * box->row[2][2];
}

void cell_point(const cell *box, const vec3 fraction, vec3 point) {
    for (int axis = 0; axis < 3; axis++)
        point[axis] = dot(fraction, (vec3){box->row[0][axis], box->row[1][axis], box->row[2][axis]});
}

cell cell_reciprocal(const cell *box) {
    cell reciprocal;
    for (int row = 0; row < 3; row++) {
        const double *u = box->row[(row + 1) % 3], *v = box->row[(row + 2) % 3];
        for (int axis = 0; axis < 3; axis++) {
            int next = (axis + 1) % 3, last = (axis + 2) % 3;
            reciprocal.row[row][axis] = (u[next] * v[last] - u[last] * v[next]) / cell_volume(box);
        }
    }
    return reciprocal;
}

/* Rows below `axis` leave that component alone, so it bounds the multiples of this row that can help. */
static bool search_images(const cell *box, int axis, const vec3 apart, double *radius, vec3 image) {
    const double *row = box->row[axis];
    bool found = false;
    for (long n = lrint(ceil((-*radius - apart[axis]) / row[axis]));
         apart[axis] + (double)n * row[axis] < *radius; n++) {
        vec3 moved = {apart[0] + (double)n * row[0], apart[1] + (double)n * row[1],
                      apart[2] + (double)n * row[2]};
        if (axis > 0) {
            found |= search_images(box, axis - 1, moved, radius, image);
        } else if (length(moved) < *radius) {
            *radius = length(moved);
            memcpy(image, moved, sizeof moved);
            found = true;
        }
    }
    return found;
}

bool image_within(const cell *box, const vec3 apart, double radius, vec3 image) {
    return search_images(box, 2, apart, &radius, image);
}

bool pair_within(const sample *s, int i, int j, double radius, vec3 image) {
    vec3 apart;
    subtract(s->positions[i], s->positions[j], apart);
    if (is_periodic(&s->model))
        return image_within(&s->box, apart, radius, image);
    memcpy(image, apart, sizeof apart);
    return length(apart) < radius;
}

double sample_extent(const sample *s) {
    double extent = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (is_periodic(&s->model))
            extent = fmax(extent, s->box.row[axis][axis]);
        for (int i = 0; i < s->model.particle_count; i++)
            extent = fmax(extent, fabs(s->positions[i][axis]));
    }
    return extent;
}
