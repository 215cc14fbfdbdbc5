#include "dynamics/sites/batches.h"

#include "kernels/dynamics/sites/layout.h"

#include <string.h>

_Static_assert(CP_SITE_AVERAGE == SITE_AVERAGE && CP_SITE_OUT_OF_PLANE == SITE_OUT_OF_PLANE &&
                   CP_SITE_LOCAL_FRAME == SITE_LOCAL_FRAME && CP_SITE_SYMMETRY == SITE_SYMMETRY &&
                   CP_SITE_BOX_SYMMETRY == SITE_BOX_SYMMETRY,
               "the interface and the kernels must agree");

/* Batches are counted from one here, so that a zeroed array has none. */
enum { NO_BATCH = 0, STRAY = -1 };

/* A site is compared with so many of the latest rules. That finds a solvent's. */
enum { RECENT_RULES = 8 };

typedef struct {
    Pool *pool;
    cp_error *error;
    const Lineage *lineage;
    Plan *plan;
    int *batch_of_atom, *batch_of_tree;
    int recent_rules[RECENT_RULES], rule_count;
} Batcher;

/* Notes the work-groups of `count` work-items that each have `width` atoms, and returns the next group. */
static int note_items(Batcher *batcher, const int *atoms, int count, int width, int first_group) {
    const int size = step_group_size(batcher->plan->counts);
    for (int i = 0; i < count * width; i++)
        if (atoms[i] >= 0)
            batcher->batch_of_atom[atoms[i]] = 1 + first_group + i / width / size;
    return first_group + divide_up(count, size);
}

/* A piece's atoms get none: other pieces read their forces, and a later launch moves them. */
static void note_groups(Batcher *batcher) {
    const Plan *plan = batcher->plan;
    const StepCounts counts = plan->counts;
    int group = counts.pieces;
    for (; group < counts.pieces + counts.patches; group++) {
        const Patch patch = ((const Patch *)plan->patches.items)[counts.networks + group];
        for (int i = 0; i < patch.atom_count; i++)
            batcher->batch_of_atom[((const PatchEntry *)plan->entries.items)[patch.first_entry + i].atom] =
                1 + group;
    }
    const int *shapes = plan->shapes.items;
    group = note_items(batcher, shapes, counts.triangles, SMALL_ATOMS, group);
    if (counts.stars > 0)
        group =
            note_items(batcher, shapes + SMALL_ATOMS * counts.triangles, counts.stars, SMALL_ATOMS, group);
    note_items(batcher, plan->loose_atoms.items, counts.loose_atoms, 1, group);
}

static void follow_parents(Batcher *batcher, int index) {
    const Lineage *lineage = batcher->lineage;
    const cp_site *site = &lineage->topology->sites[index];
    int *batch = &batcher->batch_of_tree[lineage->trees[index]];
    for (int k = 0; k < site->parent_count; k++) {
        const int atom = parents_of(lineage->topology, site)[k].atom, own = batcher->batch_of_atom[atom];
        if (lineage->site_of_atom[atom] < 0)
            *batch = own != NO_BATCH && (*batch == NO_BATCH || *batch == own) ? own : STRAY;
    }
}

static cp_status gather_strays(Batcher *batcher) {
    const Lineage *lineage = batcher->lineage;
    StepCounts *counts = &batcher->plan->counts;
    for (int i = 0; i < lineage->topology->site_count; i++) {
        if (batcher->batch_of_tree[lineage->trees[i]] != STRAY)
            continue;
        counts->loose_atoms++;
        TRY(cp_table_append(batcher->pool, &batcher->plan->loose_atoms, &lineage->topology->sites[i].atom,
                            sizeof(int), batcher->error));
    }
    int trees = 0;
    for (int i = 0; i < lineage->topology->site_count; i++)
        if (batcher->batch_of_tree[i] == STRAY)
            batcher->batch_of_tree[i] = 1 + step_groups(*counts) + trees++ / SHAPE_GROUP_SIZE;
    counts->stray_batches = divide_up(trees, SHAPE_GROUP_SIZE);
    return CP_OK;
}

static cp_status append(Batcher *batcher, Table *table, const void *item, size_t bytes) {
    return cp_table_append(batcher->pool, table, item, bytes, batcher->error);
}

/* `rule` gets its place in the table. */
static cp_status add_rule(Batcher *batcher, const cp_site *site, int *rule) {
    const cp_site_parent *parents = parents_of(batcher->lineage->topology, site), absent = {0};
    Table *rules = &batcher->plan->site_rules;
    *rule = COUNT_IN(*rules, double);
    TRY(append(batcher, rules, site->offset, sizeof site->offset));
    TRY(append(batcher, rules, site->rotation, sizeof site->rotation));
    for (int k = 0; k < larger(site->parent_count, NEAR_PARENTS); k++)
        TRY(append(batcher, rules, k < site->parent_count ? parents[k].weights : absent.weights,
                   sizeof absent.weights));
    const double *numbers = rules->items;
    const int length = COUNT_IN(*rules, double) - *rule;
    const size_t bytes = (size_t)length * sizeof *numbers;
    for (int k = 0; k < smaller(batcher->rule_count, RECENT_RULES); k++) {
        const int earlier = batcher->recent_rules[k];
        if (earlier + length <= *rule && memcmp(numbers + earlier, numbers + *rule, bytes) == 0) {
            rules->bytes -= bytes;
            *rule = earlier;
            return CP_OK;
        }
    }
    batcher->recent_rules[batcher->rule_count++ % RECENT_RULES] = *rule;
    return CP_OK;
}

static cp_status fill_site(Batcher *batcher, int index, Site *site) {
    const cp_site *given = &batcher->lineage->topology->sites[index];
    const cp_site_parent *parents = parents_of(batcher->lineage->topology, given);
    Plan *plan = batcher->plan;
    *site = (Site){.first_far_parent = COUNT_IN(plan->far_parents, int),
                   .parent_count = given->parent_count,
                   .atom = given->atom,
                   .kind = (int)given->kind,
                   .level = batcher->lineage->levels[index]};
    for (int k = 0; k < NEAR_PARENTS; k++)
        site->near_parents[k] = parents[k < given->parent_count ? k : 0].atom;
    for (int k = NEAR_PARENTS; k < given->parent_count; k++)
        TRY(append(batcher, &plan->far_parents, &parents[k].atom, sizeof(int)));
    plan->counts.site_kinds |= 1 << site->kind;
    plan->counts.site_levels = larger(plan->counts.site_levels, site->level + 1);
    return add_rule(batcher, given, &site->rule);
}

static cp_status fill_batches(Batcher *batcher) {
    const Lineage *lineage = batcher->lineage;
    Plan *plan = batcher->plan;
    const int count = lineage->topology->site_count;
    const int batches = step_groups(plan->counts) + plan->counts.stray_batches;
    int *starts;
    Site *sites;
    TRY(ALLOCATE_IN(batcher->pool, batcher->error, starts, batches + 2));
    TRY(ALLOCATE_IN(batcher->pool, batcher->error, sites, count));
    plan->batch_starts = (Table){.items = starts, .bytes = (size_t)(batches + 1) * sizeof *starts};
    plan->sites = (Table){.items = sites, .bytes = (size_t)count * sizeof *sites};
    /* Each batch's cursor ends as the start of the next. */
    for (int i = 0; i < count; i++)
        starts[batcher->batch_of_tree[lineage->trees[i]] + 1]++;
    for (int batch = 1; batch <= batches; batch++)
        starts[batch + 1] += starts[batch];
    for (int i = 0; i < count; i++)
        TRY(fill_site(batcher, i, &sites[starts[batcher->batch_of_tree[lineage->trees[i]]]++]));
    return CP_OK;
}

cp_status cp_plan_add_sites(Pool *pool, const Lineage *lineage, Plan *plan, cp_error *error) {
    Batcher batcher = {.pool = pool, .error = error, .lineage = lineage, .plan = plan};
    TRY(ALLOCATE_IN(pool, error, batcher.batch_of_atom, lineage->topology->atom_count));
    TRY(ALLOCATE_IN(pool, error, batcher.batch_of_tree, lineage->topology->site_count));
    note_groups(&batcher);
    for (int i = 0; i < lineage->topology->site_count; i++)
        follow_parents(&batcher, i);
    TRY(gather_strays(&batcher));
    return fill_batches(&batcher);
}
