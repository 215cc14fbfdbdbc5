#include "dynamics/sites/bunches.h"

#include "kernels/dynamics/sites/layout.h"

#include <string.h>

_Static_assert(CP_SITE_AVERAGE == SITE_AVERAGE && CP_SITE_OUT_OF_PLANE == SITE_OUT_OF_PLANE &&
                   CP_SITE_LOCAL_FRAME == SITE_LOCAL_FRAME && CP_SITE_SYMMETRY == SITE_SYMMETRY &&
                   CP_SITE_BOX_SYMMETRY == SITE_BOX_SYMMETRY,
               "the interface and the kernels must agree");

/* Bunches are counted from one here, so that a zeroed array has none. */
enum { NO_BUNCH = 0, STRAY = -1 };

/* A site is compared with so many of the latest rules. That finds a solvent's. */
enum { RECENT_RULES = 8 };

typedef struct {
    Pool *pool;
    cp_error *error;
    const Lineage *lineage;
    Plan *plan;
    int *bunch_of_atom, *bunch_of_tree;
    int recent_rules[RECENT_RULES], rule_count;
} Buncher;

/* Notes the work-groups of `count` work-items that each have `width` atoms, and returns the next group. */
static int note_items(Buncher *buncher, const int *atoms, int count, int width, int first_group) {
    const int size = step_group_size(buncher->plan->counts);
    for (int i = 0; i < count * width; i++)
        if (atoms[i] >= 0)
            buncher->bunch_of_atom[atoms[i]] = 1 + first_group + i / width / size;
    return first_group + divide_up(count, size);
}

/* A piece's atoms get none: other pieces read their forces, and a later launch moves them. */
static void note_groups(Buncher *buncher) {
    const Plan *plan = buncher->plan;
    const StepCounts counts = plan->counts;
    int group = counts.pieces;
    for (; group < counts.pieces + counts.patches; group++) {
        const Patch patch = ((const Patch *)plan->patches.items)[counts.networks + group];
        for (int i = 0; i < patch.atom_count; i++)
            buncher->bunch_of_atom[((const PatchEntry *)plan->entries.items)[patch.first_entry + i].atom] =
                1 + group;
    }
    const int *shapes = plan->shapes.items;
    group = note_items(buncher, shapes, counts.triangles, SMALL_ATOMS, group);
    if (counts.stars > 0)
        group =
            note_items(buncher, shapes + SMALL_ATOMS * counts.triangles, counts.stars, SMALL_ATOMS, group);
    note_items(buncher, plan->loose_atoms.items, counts.loose_atoms, 1, group);
}

static void follow_parents(Buncher *buncher, int index) {
    const Lineage *lineage = buncher->lineage;
    const cp_site *site = &lineage->topology->sites[index];
    int *bunch = &buncher->bunch_of_tree[lineage->trees[index]];
    for (int k = 0; k < site->parent_count; k++) {
        const int atom = parents_of(lineage->topology, site)[k].atom, own = buncher->bunch_of_atom[atom];
        if (lineage->site_of_atom[atom] < 0)
            *bunch = own != NO_BUNCH && (*bunch == NO_BUNCH || *bunch == own) ? own : STRAY;
    }
}

static cp_status gather_strays(Buncher *buncher) {
    const Lineage *lineage = buncher->lineage;
    StepCounts *counts = &buncher->plan->counts;
    for (int i = 0; i < lineage->topology->site_count; i++) {
        if (buncher->bunch_of_tree[lineage->trees[i]] != STRAY)
            continue;
        counts->loose_atoms++;
        TRY(cp_table_append(buncher->pool, &buncher->plan->loose_atoms, &lineage->topology->sites[i].atom,
                            sizeof(int), buncher->error));
    }
    int trees = 0;
    for (int i = 0; i < lineage->topology->site_count; i++)
        if (buncher->bunch_of_tree[i] == STRAY)
            buncher->bunch_of_tree[i] = 1 + step_groups(*counts) + trees++ / SHAPE_GROUP_SIZE;
    counts->stray_bunches = divide_up(trees, SHAPE_GROUP_SIZE);
    return CP_OK;
}

static cp_status append(Buncher *buncher, Table *table, const void *item, size_t bytes) {
    return cp_table_append(buncher->pool, table, item, bytes, buncher->error);
}

/* `rule` gets its place in the table. */
static cp_status add_rule(Buncher *buncher, const cp_site *site, int *rule) {
    const cp_site_parent *parents = parents_of(buncher->lineage->topology, site), absent = {0};
    Table *rules = &buncher->plan->site_rules;
    *rule = COUNT_IN(*rules, double);
    TRY(append(buncher, rules, site->offset, sizeof site->offset));
    TRY(append(buncher, rules, site->rotation, sizeof site->rotation));
    for (int k = 0; k < larger(site->parent_count, NEAR_PARENTS); k++)
        TRY(append(buncher, rules, k < site->parent_count ? parents[k].weights : absent.weights,
                   sizeof absent.weights));
    const double *numbers = rules->items;
    const int length = COUNT_IN(*rules, double) - *rule;
    const size_t bytes = (size_t)length * sizeof *numbers;
    for (int k = 0; k < smaller(buncher->rule_count, RECENT_RULES); k++) {
        const int earlier = buncher->recent_rules[k];
        if (earlier + length <= *rule && memcmp(numbers + earlier, numbers + *rule, bytes) == 0) {
            rules->bytes -= bytes;
            *rule = earlier;
            return CP_OK;
        }
    }
    buncher->recent_rules[buncher->rule_count++ % RECENT_RULES] = *rule;
    return CP_OK;
}

static cp_status fill_site(Buncher *buncher, int index, Site *site) {
    const cp_site *given = &buncher->lineage->topology->sites[index];
    const cp_site_parent *parents = parents_of(buncher->lineage->topology, given);
    Plan *plan = buncher->plan;
    *site = (Site){.first_far_parent = COUNT_IN(plan->far_parents, int),
                   .parent_count = given->parent_count,
                   .atom = given->atom,
                   .kind = (int)given->kind,
                   .level = buncher->lineage->levels[index]};
    for (int k = 0; k < NEAR_PARENTS; k++)
        site->near_parents[k] = parents[k < given->parent_count ? k : 0].atom;
    for (int k = NEAR_PARENTS; k < given->parent_count; k++)
        TRY(append(buncher, &plan->far_parents, &parents[k].atom, sizeof(int)));
    plan->counts.site_kinds |= 1 << site->kind;
    plan->counts.site_levels = larger(plan->counts.site_levels, site->level + 1);
    return add_rule(buncher, given, &site->rule);
}

static cp_status fill_bunches(Buncher *buncher) {
    const Lineage *lineage = buncher->lineage;
    Plan *plan = buncher->plan;
    const int count = lineage->topology->site_count;
    const int bunches = step_groups(plan->counts) + plan->counts.stray_bunches;
    int *starts;
    Site *sites;
    TRY(ALLOCATE_IN(buncher->pool, buncher->error, starts, bunches + 2));
    TRY(ALLOCATE_IN(buncher->pool, buncher->error, sites, count));
    plan->bunch_starts = (Table){.items = starts, .bytes = (size_t)(bunches + 1) * sizeof *starts};
    plan->sites = (Table){.items = sites, .bytes = (size_t)count * sizeof *sites};
    /* Each bunch's cursor ends as the start of the next. */
    for (int i = 0; i < count; i++)
        starts[buncher->bunch_of_tree[lineage->trees[i]] + 1]++;
    for (int bunch = 1; bunch <= bunches; bunch++)
        starts[bunch + 1] += starts[bunch];
    for (int i = 0; i < count; i++)
        TRY(fill_site(buncher, i, &sites[starts[buncher->bunch_of_tree[lineage->trees[i]]]++]));
    return CP_OK;
}

cp_status cp_plan_add_sites(Pool *pool, const Lineage *lineage, Plan *plan, cp_error *error) {
    Buncher buncher = {.pool = pool, .error = error, .lineage = lineage, .plan = plan};
    TRY(ALLOCATE_IN(pool, error, buncher.bunch_of_atom, lineage->topology->atom_count));
    TRY(ALLOCATE_IN(pool, error, buncher.bunch_of_tree, lineage->topology->site_count));
    note_groups(&buncher);
    for (int i = 0; i < lineage->topology->site_count; i++)
        follow_parents(&buncher, i);
    TRY(gather_strays(&buncher));
    return fill_bunches(&buncher);
}
