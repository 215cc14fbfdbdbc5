#include "dynamics/sites/lineage.h"

#include "clusterpair/partition.h"
#include "dynamics/constraints/graph.h"
#include "model/check.h"

static bool are_finite(const double numbers[3]) {
    return isfinite(numbers[0]) && isfinite(numbers[1]) && isfinite(numbers[2]);
}

static cp_status check_parents(const cp_topology *topology, const cp_site *site, cp_error *error) {
    REQUIRE(site->first_parent >= 0 &&
                is_within(site->parent_count, 1, topology->site_parent_count - site->first_parent),
            "virtual site %d has no parents, or they are not among the topology's %d", site->atom,
            topology->site_parent_count);
    for (int k = 0; k < site->parent_count; k++) {
        const cp_site_parent *parent = &parents_of(topology, site)[k];
        REQUIRE(is_within(parent->atom, 0, topology->atom_count - 1),
                "virtual site %d depends on particle %d, but there are %d particles", site->atom,
                parent->atom, topology->atom_count);
        REQUIRE(are_finite(parent->weights), "virtual site %d has a weight that is not finite", site->atom);
    }
    return CP_OK;
}

static cp_status enter_site(Lineage *lineage, int index, cp_error *error) {
    const cp_topology *topology = lineage->topology;
    const cp_site *site = &topology->sites[index];
    REQUIRE(is_within(site->atom, 0, topology->atom_count - 1),
            "particle %d cannot be a virtual site, since there are %d particles", site->atom,
            topology->atom_count);
    REQUIRE(lineage->site_of_atom[site->atom] < 0, "particle %d is a virtual site twice", site->atom);
    REQUIRE(topology->masses[site->atom] == 0, "virtual site %d must have no mass, but it has %g", site->atom,
            topology->masses[site->atom]);
    REQUIRE((unsigned)site->kind <= CP_SITE_BOX_SYMMETRY, "virtual site %d is of an unknown kind, %d",
            site->atom, (int)site->kind);
    REQUIRE(are_finite(site->offset) && are_finite(site->rotation[0]) && are_finite(site->rotation[1]) &&
                are_finite(site->rotation[2]),
            "virtual site %d has an offset or a rotation that is not finite", site->atom);
    lineage->site_of_atom[site->atom] = index;
    lineage->levels[index] = -1;
    return check_parents(topology, site, error);
}

static cp_status check_constraints(const Lineage *lineage, cp_error *error) {
    for (int i = 0; i < lineage->topology->constraint_count; i++) {
        const cp_constraint *constraint = &lineage->topology->constraints[i];
        for (int end = 0; end < 2 && can_move(lineage->topology, constraint); end++)
            REQUIRE(lineage->site_of_atom[constraint->atoms[end]] < 0,
                    "constraint %d holds particle %d, which is a virtual site", i, constraint->atoms[end]);
    }
    return CP_OK;
}

/* -1 while a parent's is not known. It also joins the site to its tree. */
static int find_level(Lineage *lineage, int *partition, int index) {
    const cp_site *site = &lineage->topology->sites[index];
    int level = 0;
    for (int k = 0; k < site->parent_count; k++) {
        const int parent = lineage->site_of_atom[parents_of(lineage->topology, site)[k].atom];
        if (parent < 0)
            continue;
        if (lineage->levels[parent] < 0)
            return -1;
        join_sets(partition, index, parent);
        level = level > lineage->levels[parent] ? level : lineage->levels[parent] + 1;
    }
    return level;
}

static cp_status find_levels(Lineage *lineage, int *partition, cp_error *error) {
    const cp_topology *topology = lineage->topology;
    for (int left = topology->site_count; left > 0;) {
        const int left_before = left;
        int waiting = 0;
        for (int i = 0; i < topology->site_count; i++) {
            if (lineage->levels[i] >= 0)
                continue;
            lineage->levels[i] = find_level(lineage, partition, i);
            left -= lineage->levels[i] >= 0;
            waiting = i;
        }
        REQUIRE(left < left_before, "virtual site %d depends on a circle of sites",
                topology->sites[waiting].atom);
    }
    return CP_OK;
}

cp_status cp_lineage_create(Pool *pool, const cp_topology *topology, Lineage *lineage, cp_error *error) {
    REQUIRE(is_within(topology->site_count, 0, topology->atom_count) && topology->sites != NULL &&
                topology->site_parent_count >= 0 && topology->site_parents != NULL,
            "the topology lacks its virtual sites or their parents, or has more sites than particles");
    int *partition;
    lineage->topology = topology;
    TRY(ALLOCATE_IN(pool, error, lineage->site_of_atom, topology->atom_count));
    TRY(ALLOCATE_IN(pool, error, lineage->levels, topology->site_count));
    TRY(ALLOCATE_IN(pool, error, lineage->trees, topology->site_count));
    TRY(ALLOCATE_IN(pool, error, partition, topology->site_count));
    for (int atom = 0; atom < topology->atom_count; atom++)
        lineage->site_of_atom[atom] = -1;
    for (int i = 0; i < topology->site_count; i++)
        TRY(enter_site(lineage, i, error));
    TRY(check_constraints(lineage, error));
    TRY(find_levels(lineage, partition, error));
    for (int i = 0; i < topology->site_count; i++)
        lineage->trees[i] = least_in_set(partition, i);
    return CP_OK;
}
