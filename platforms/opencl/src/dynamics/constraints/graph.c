#include "dynamics/constraints/graph.h"

#include "device/shared.h"

#include "kernels/dynamics/constraints/tables.h"

#include <math.h>
#include <stdlib.h>

/* So that the tables' indices, halos included, fit an int. */
enum { MAX_ITEMS = 1 << 26 };

static cp_status check_constraint(const cp_topology *topology, int index, cp_error *error) {
    const cp_constraint *constraint = &topology->constraints[index];
    const int a = constraint->atoms[0], b = constraint->atoms[1];
    REQUIRE(a >= 0 && b >= 0 && a < topology->atom_count && b < topology->atom_count && a != b,
            "constraint %d must join two of the %d particles, but joins %d and %d", index,
            topology->atom_count, a, b);
    REQUIRE(!can_move(topology, constraint) || (isfinite(constraint->length) && constraint->length > 0),
            "the length of constraint %d must be positive and finite, but it is %g", index,
            constraint->length);
    return CP_OK;
}

static cp_status check_topology(const cp_topology *topology, cp_error *error) {
    REQUIRE(topology->atom_count >= 1 && topology->atom_count <= MAX_ITEMS &&
                topology->constraint_count >= 0 && topology->constraint_count <= MAX_ITEMS,
            "a step takes from 1 to %d particles and at most as many constraints, not %d and %d", MAX_ITEMS,
            topology->atom_count, topology->constraint_count);
    REQUIRE(topology->masses != NULL && (topology->constraints != NULL || topology->constraint_count <= 0),
            "the topology's masses or constraints are NULL");
    for (int i = 0; i < topology->atom_count; i++)
        REQUIRE(topology->masses[i] >= 0, "the mass of particle %d must be zero or positive, but it is %g", i,
                topology->masses[i]);
    for (int i = 0; i < topology->constraint_count; i++)
        TRY(check_constraint(topology, i, error));
    return CP_OK;
}

Neighbour *cp_graph_find(const Graph *graph, int atom, int neighbour) {
    for (int k = graph->starts[atom]; k < graph->starts[atom + 1]; k++)
        if (graph->neighbours[k].atom == neighbour)
            return &graph->neighbours[k];
    return NULL;
}

/* No force along the sides holds a triangle straight, and a solver that tries heats it. So the long side is
 * shortened by this share of the other two, which makes an angle of 177 degrees. */
#define LEAST_SLACK 4e-4

static void bend_straight_triangles(Graph *graph) {
    for (int middle = 0; middle < graph->atom_count; middle++) {
        const Neighbour *arms = neighbours_of(graph, middle);
        Neighbour *across =
            degree_of(graph, middle) == 2 ? cp_graph_find(graph, arms[0].atom, arms[1].atom) : NULL;
        if (across == NULL)
            continue;
        const double longest = (arms[0].length + arms[1].length) * (1 - LEAST_SLACK);
        if (across->length > longest && across->length < longest * (1 + BROKEN_MISS)) {
            across->length = cp_graph_find(graph, arms[1].atom, arms[0].atom)->length = longest;
            graph->bent_atom = middle;
        }
    }
}

cp_status cp_graph_create(Pool *pool, const cp_topology *topology, Graph *graph, cp_error *error) {
    *graph = (Graph){.atom_count = topology->atom_count, .bent_atom = -1};
    TRY(check_topology(topology, error));
    TRY(ALLOCATE_IN(pool, error, graph->starts, topology->atom_count + 2));
    TRY(ALLOCATE_IN(pool, error, graph->neighbours, 2 * topology->constraint_count));
    /* Counted two places on, the starts are one place on while they serve as cursors, and then in place. */
    for (int i = 0; i < topology->constraint_count; i++)
        for (int end = 0; end < 2; end++)
            graph->starts[topology->constraints[i].atoms[end] + 2] +=
                can_move(topology, &topology->constraints[i]);
    for (int i = 0; i < topology->atom_count; i++)
        graph->starts[i + 2] += graph->starts[i + 1];
    for (int i = 0; i < topology->constraint_count; i++) {
        const cp_constraint *constraint = &topology->constraints[i];
        for (int end = 0; end < 2 && can_move(topology, constraint); end++)
            graph->neighbours[graph->starts[constraint->atoms[end] + 1]++] =
                (Neighbour){constraint->atoms[1 - end], constraint->length};
    }
    bend_straight_triangles(graph);
    return CP_OK;
}

void cp_graph_explore(const Graph *graph, int root, bool *is_seen, Component *component) {
    int count = 1, ends = 0;
    component->atoms[0] = root;
    is_seen[root] = true;
    for (int place = 0; place < count; place++) {
        const int atom = component->atoms[place];
        ends += degree_of(graph, atom);
        for (int k = 0; k < degree_of(graph, atom); k++) {
            const int next = neighbours_of(graph, atom)[k].atom;
            if (is_seen[next])
                continue;
            is_seen[next] = true;
            component->parents[count] = place;
            component->atoms[count++] = next;
        }
    }
    component->atom_count = count;
    component->constraint_count = ends / 2;
}

/* A preorder of the breadth-first tree, in which each atom's largest branch comes last. */
cp_status cp_component_order(const Component *component, int *ordered, cp_error *error) {
    struct {
        int size, largest_child, next_rank, end_rank;
    } *nodes = NULL;
    TRY(ALLOCATE(error, nodes, component->atom_count));
    for (int place = component->atom_count - 1; place > 0; place--) {
        const int parent = component->parents[place], rival = nodes[parent].largest_child;
        nodes[parent].size += ++nodes[place].size;
        if (rival == 0 || nodes[place].size > nodes[rival].size)
            nodes[parent].largest_child = place;
    }
    ordered[0] = component->atoms[0];
    nodes[0].next_rank = 1;
    nodes[0].end_rank = component->atom_count;
    for (int place = 1; place < component->atom_count; place++) {
        const int parent = component->parents[place], size = nodes[place].size;
        const bool is_last = nodes[parent].largest_child == place;
        const int rank = is_last ? nodes[parent].end_rank - size : nodes[parent].next_rank;
        nodes[parent].next_rank += is_last ? 0 : size;
        nodes[place].next_rank = rank + 1;
        nodes[place].end_rank = rank + size;
        ordered[rank] = component->atoms[place];
    }
    free(nodes);
    return CP_OK;
}
