/* A nonbonded force's reciprocal potentials at chosen atoms. Each is a plane of numbers: first Coulomb's,
 * then one for each power of the dispersion weight that the force's grid has. */
#ifndef CLUSTERPAIR_QUERIES_POTENTIALS_H
#define CLUSTERPAIR_QUERIES_POTENTIALS_H

#include "queries/queries.h"

enum { MAX_PLANES = 1 + GRID_POWERS };

typedef struct {
    Queue *queue; /* the main one, unless the potentials are left */
    const Buffer *words;
    Offset atoms; /* their place among the words */
    int count, plane_count;
    const Buffer *output; /* which has room */
    Offset results;       /* their place there */
} Targets;

static inline int plane_count(const Nonbonded *force) {
    const int grid = force->flavour.grid;
    return grid == GRID_NONE ? 1 : grid == GRID_GEOMETRIC ? 2 : MAX_PLANES;
}

/* Whether the evaluation before has left all these planes, so that they need only be read. */
bool cp_potentials_are_left(const View *view, const Force *force, int plane_count);

/* Those of all atoms. They reuse what the evaluation before has left. */
cp_status cp_potentials_of_all(Queries *queries, Force *force, Targets targets);

/* Those of the atoms whose label in `list` is `group`. */
cp_status cp_potentials_of_group(Queries *queries, Force *force, int list, int group, Targets targets);

#endif
