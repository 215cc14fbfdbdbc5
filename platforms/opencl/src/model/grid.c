/* The choice of a mesh's grid and window. docs/theory.md has the rule, and benchmarks/mesh.py measures it. */
#include "clusterpair/model.h"

#include <math.h>

/* With fewer particles a step's time goes into launches, whatever the grid. */
enum { MIN_PARTICLES = 2000 };

/* A spacing is in units of 1 / alpha. Beyond this one, the waves that a grid lacks make its error, and no
 * window restores them. */
static const double MAX_SPACING = 0.7;

static bool has_only_small_factors(int size) {
    for (int factor = 2; factor <= 7; factor++) {
        while (size % factor == 0)
            size /= factor;
    }
    return size == 1;
}

int cp_fast_grid_size(int minimum) {
    int size = minimum < CP_MIN_GRID_SIZE ? CP_MIN_GRID_SIZE : minimum;
    while (size < CP_MAX_GRID_SIZE && !has_only_small_factors(size))
        size++;
    return size;
}

/* The share of an edge's points that keeps the error. It is larger where the lacking waves begin to count,
 * and on a slanting edge, whose spacing the window is not tuned to. */
static double share_of_points(double spacing, double upright_spacing) {
    return fmin(0.81 + 0.5 * (spacing - fmin(upright_spacing, 0.33)), 0.88);
}

cp_mesh cp_cheaper_mesh(cp_mesh plain, double tolerance, const double box[3][3], int particle_count) {
    const double upright_spacing = 1.5 * pow(tolerance, 0.2);
    /* It balances the error between two charges against a charge's force on itself. The box plays no part, so
     * that Systems with the same grid have the same energies. */
    cp_mesh cheaper = {.alpha = plain.alpha, .curvature = (float)(0.029 + 0.08 * pow(upright_spacing, 2))};
    bool saves_points = false;
    for (int axis = 0; axis < 3; axis++) {
        /* OpenMM counts the points by the box's heights, so they lie farther apart on a slanting edge. */
        const double *edge = box[axis];
        const double spacing = upright_spacing * hypot(hypot(edge[0], edge[1]), edge[2]) / edge[axis];
        if (!(spacing <= MAX_SPACING))
            return plain;
        const double share = share_of_points(spacing, upright_spacing);
        cheaper.size[axis] = cp_fast_grid_size((int)ceil(share * plain.size[axis]));
        saves_points |= cheaper.size[axis] < plain.size[axis];
    }
    return saves_points && particle_count >= MIN_PARTICLES ? cheaper : plain;
}
