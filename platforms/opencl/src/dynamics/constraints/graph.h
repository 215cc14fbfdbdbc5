/* The constraints as a graph over the atoms. */
#ifndef CLUSTERPAIR_DYNAMICS_CONSTRAINTS_GRAPH_H
#define CLUSTERPAIR_DYNAMICS_CONSTRAINTS_GRAPH_H

#include "clusterpair/coordinates.h"
#include "device/pool.h"

#include <math.h>

typedef struct {
    int atom;
    double length;
} Neighbour;

typedef struct {
    int atom_count;
    int *starts; /* of each atom's neighbours, and their end */
    Neighbour *neighbours;
    int bent_atom; /* the middle of a straight triangle that had to be bent, or -1 */
} Graph;

static inline bool is_frozen(double mass) {
    return mass == 0 || isinf(mass);
}

static inline bool can_move(const cp_topology *topology, const cp_constraint *constraint) {
    return !is_frozen(topology->masses[constraint->atoms[0]]) ||
           !is_frozen(topology->masses[constraint->atoms[1]]);
}

/* Checks the topology. */
cp_status cp_graph_create(Pool *pool, const cp_topology *topology, Graph *graph, cp_error *error);

/* NULL if no constraint joins them. */
Neighbour *cp_graph_find(const Graph *graph, int atom, int neighbour);

static inline int degree_of(const Graph *graph, int atom) {
    return graph->starts[atom + 1] - graph->starts[atom];
}

static inline const Neighbour *neighbours_of(const Graph *graph, int atom) {
    return graph->neighbours + graph->starts[atom];
}

/* Atoms that constraints connect, breadth first. `parents` holds places in `atoms`. */
typedef struct {
    int *atoms, *parents;
    int atom_count, constraint_count;
} Component;

/* Fills the component's arrays, from a root that is not yet seen, and marks its atoms as seen. */
void cp_graph_explore(const Graph *graph, int root, bool *is_seen, Component *component);

/* Writes the atoms in an order in which every run is compact: along a chain, each side branch comes before
 * the rest of the chain. */
cp_status cp_component_order(const Component *component, int *ordered, cp_error *error);

#endif
