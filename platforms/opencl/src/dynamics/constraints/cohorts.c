#include "dynamics/constraints/cohorts.h"

#include "clusterpair/partition.h"
#include "dynamics/constraints/graph.h"
#include "dynamics/constraints/plan.h"

static int compare_roots(const void *one, const void *other) {
    const Root *a = one, *b = other;
    return a->cohort != b->cohort ? a->cohort - b->cohort : a->atom - b->atom;
}

/* A loose atom can stand as a star without arms, and any set but a network can be part of a patch. */
static void unite(Root *members, int count) {
    Root whole = {.atom = members[0].atom, .kind = LOOSE_ATOM, .sets = count};
    int triangles = 0;
    for (int i = 0; i < count; i++) {
        whole.kind = members[i].kind < whole.kind ? members[i].kind : whole.kind;
        whole.atoms += members[i].atoms;
        whole.constraints += members[i].constraints;
        triangles += members[i].kind == TRIANGLE;
    }
    if (count > SHAPE_GROUP_SIZE || (triangles > 0 && triangles < count))
        whole.kind = PATCH;
    if (whole.kind <= PATCH && larger(whole.atoms, whole.constraints) > PATCH_SIZE)
        return;
    members[0] = whole;
    for (int i = 1; i < count; i++)
        members[i] = (Root){.atom = members[i].atom, .kind = whole.kind};
}

cp_status cp_gather_cohorts(Pool *pool, const Lineage *lineage, Root *roots, int *count, cp_error *error) {
    const cp_topology *topology = lineage->topology;
    int *partition, kept = 0;
    TRY(ALLOCATE_IN(pool, error, partition, topology->atom_count));
    for (int i = 0; i < topology->constraint_count; i++)
        if (can_move(topology, &topology->constraints[i]))
            join_sets(partition, topology->constraints[i].atoms[0], topology->constraints[i].atoms[1]);
    for (const cp_site *site = topology->sites; site < topology->sites + topology->site_count; site++)
        for (int k = 0; k < site->parent_count; k++)
            join_sets(partition, site->atom, parents_of(topology, site)[k].atom);

    for (int i = 0; i < *count; i++) {
        roots[i].cohort = least_in_set(partition, roots[i].atom);
        if (lineage->site_of_atom[roots[i].atom] < 0)
            roots[kept++] = roots[i];
    }
    *count = kept;
    qsort(roots, (size_t)kept, sizeof *roots, compare_roots);
    for (int first = 0, end = 0; first < kept; first = end) {
        while (end < kept && roots[end].cohort == roots[first].cohort)
            end++;
        unite(roots + first, end - first);
    }
    return CP_OK;
}
