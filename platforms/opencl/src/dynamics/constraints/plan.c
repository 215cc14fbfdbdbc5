#include "dynamics/constraints/plan.h"

#include "dynamics/constraints/cohorts.h"
#include "dynamics/constraints/graph.h"
#include "dynamics/sites/bunches.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* This leaves a protein's piece a halo of about 13 bonds either way, and each bond damps an error fourfold.
 */
enum { CORE_SIZE = 48 };

/* A flatter triangle is nearly redundant, which Newton's method takes badly. */
#define MIN_TRIANGLE_SLACK 0.01

typedef struct {
    Pool *pool;
    Plan *plan;
    cp_error *error;
    Graph graph;
    Component component;
    bool *is_seen;
    int *ordered;
    int *places; /* of each atom in the patch being made, plus one; otherwise zero */
    int *owners; /* for an atom of a network: the piece that moves it, and its entry there */
    int *owner_entries;
    Root *roots;
    int root_count;
} Planner;

#define APPEND(planner, table, type, ...)                                                                    \
    append(planner, &(planner)->plan->table, &(type){__VA_ARGS__}, sizeof(type))

cp_status cp_table_append(Pool *pool, Table *table, const void *item, size_t bytes, cp_error *error) {
    if (table->bytes + bytes > table->capacity) {
        const size_t capacity = 2 * (table->bytes + bytes);
        void *grown = cp_pool_resize(pool, table->items, capacity);
        if (grown == NULL)
            return OUT_OF_MEMORY(error);
        table->items = grown;
        table->capacity = capacity;
    }
    memcpy((char *)table->items + table->bytes, item, bytes);
    table->bytes += bytes;
    return CP_OK;
}

static cp_status append(const Planner *planner, Table *table, const void *item, size_t bytes) {
    return cp_table_append(planner->pool, table, item, bytes, planner->error);
}

static double length_between(const Graph *graph, int a, int b) {
    return cp_graph_find(graph, a, b)->length;
}

static bool is_triangle(const Graph *graph, const Component *component) {
    if (component->atom_count != 3 || component->constraint_count != 3)
        return false;
    const int *atoms = component->atoms;
    const double a = length_between(graph, atoms[0], atoms[1]), b = length_between(graph, atoms[0], atoms[2]),
                 c = length_between(graph, atoms[1], atoms[2]), longest = fmax(a, fmax(b, c));
    return a + b + c - 2 * longest > MIN_TRIANGLE_SLACK * longest;
}

/* The centre of a star, or -1. */
static int find_centre(const Graph *graph, const Component *component) {
    if (component->atom_count > SMALL_ATOMS || component->constraint_count != component->atom_count - 1)
        return -1;
    for (int i = 0; i < component->atom_count; i++)
        if (degree_of(graph, component->atoms[i]) == component->constraint_count)
            return component->atoms[i];
    return -1;
}

static SetKind kind_of(const Graph *graph, const Component *component) {
    if (component->atom_count == 1)
        return LOOSE_ATOM;
    if (is_triangle(graph, component))
        return TRIANGLE;
    if (find_centre(graph, component) >= 0)
        return STAR;
    return larger(component->atom_count, component->constraint_count) <= PATCH_SIZE ? PATCH : NETWORK;
}

static cp_status add_loose_atom(Planner *planner) {
    planner->plan->counts.loose_atoms++;
    return APPEND(planner, loose_atoms, int, planner->component.atoms[0]);
}

static cp_status add_triangle(Planner *planner) {
    const int *atoms = planner->component.atoms;
    planner->plan->counts.triangles++;
    for (int k = 0; k < SMALL_CONSTRAINTS; k++)
        TRY(APPEND(planner, shape_lengths, double,
                   length_between(&planner->graph, atoms[k / 2], atoms[smaller(k + 1, 2)])));
    return APPEND(planner, shapes, SmallShape, {atoms[0], atoms[1], atoms[2], -1});
}

static cp_status add_star(Planner *planner) {
    const Graph *graph = &planner->graph;
    const int centre = find_centre(graph, &planner->component);
    SmallShape shape = {{centre}};
    planner->plan->counts.stars++;
    for (int k = 0; k < SMALL_CONSTRAINTS; k++) {
        const Neighbour arm =
            k < degree_of(graph, centre) ? neighbours_of(graph, centre)[k] : (Neighbour){-1, 0};
        shape.atoms[k + 1] = arm.atom;
        TRY(APPEND(planner, shape_lengths, double, arm.length));
    }
    return append(planner, &planner->plan->shapes, &shape, sizeof shape);
}

static cp_status add_constraint(Planner *planner, int tail, int head, double length) {
    TRY(APPEND(planner, ends, Ends, tail, head));
    return APPEND(planner, lengths, double, length);
}

/* Adds the entries of a patch whose constraints are in the table, and links the two. */
static cp_status add_entries(Planner *planner, const int *atoms, Patch patch) {
    Plan *plan = planner->plan;
    for (int i = 0; i < patch.atom_count; i++) {
        const int first_link = COUNT_IN(plan->links, int);
        TRY(APPEND(planner, entries, PatchEntry, atoms[i], first_link));
        for (int k = 0; k < degree_of(&planner->graph, atoms[i]); k++)
            if (planner->places[neighbours_of(&planner->graph, atoms[i])[k].atom] != 0)
                TRY(APPEND(planner, links, int, 0));
    }
    int *filled = NULL;
    TRY(ALLOCATE(planner->error, filled, patch.atom_count));
    const PatchEntry *entries = (const PatchEntry *)plan->entries.items + patch.first_entry;
    for (int k = 0; k < patch.constraint_count; k++) {
        const Ends ends = ((const Ends *)plan->ends.items)[patch.first_constraint + k];
        int *links = plan->links.items;
        links[entries[ends.tail].first_link + filled[ends.tail]++] = 2 * k;
        links[entries[ends.head].first_link + filled[ends.head]++] = 2 * k + 1;
    }
    free(filled);
    return CP_OK;
}

/* A patch of these atoms, with every constraint between two of them. */
static cp_status add_patch(Planner *planner, const int *atoms, int count, int core_count, int network) {
    Plan *plan = planner->plan;
    Patch patch = {COUNT_IN(plan->entries, PatchEntry), count, core_count,
                   COUNT_IN(plan->ends, Ends),          0,     network};
    for (int i = 0; i < count; i++)
        planner->places[atoms[i]] = i + 1;
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < degree_of(&planner->graph, atoms[i]); k++) {
            const Neighbour next = neighbours_of(&planner->graph, atoms[i])[k];
            if (planner->places[next.atom] - 1 > i)
                TRY(add_constraint(planner, i, planner->places[next.atom] - 1, next.length));
        }
    }
    patch.constraint_count = COUNT_IN(plan->ends, Ends) - patch.first_constraint;
    TRY(add_entries(planner, atoms, patch));
    for (int i = 0; i < count; i++)
        planner->places[atoms[i]] = 0;
    return append(planner, &plan->patches, &patch, sizeof patch);
}

typedef struct {
    int atoms[PATCH_SIZE];
    int atom_count, constraint_count;
} Draft;

/* False if the atom's constraints with the draft's atoms do not fit. */
static bool admit(Planner *planner, Draft *draft, int atom) {
    int constraint_count = draft->constraint_count;
    for (int k = 0; k < degree_of(&planner->graph, atom); k++)
        constraint_count += planner->places[neighbours_of(&planner->graph, atom)[k].atom] != 0;
    if (draft->atom_count == PATCH_SIZE || constraint_count > PATCH_SIZE)
        return false;
    draft->constraint_count = constraint_count;
    draft->atoms[draft->atom_count++] = atom;
    planner->places[atom] = draft->atom_count;
    return true;
}

static void grow_halo(Planner *planner, Draft *draft) {
    for (int i = 0; i < draft->atom_count; i++) {
        for (int k = 0; k < degree_of(&planner->graph, draft->atoms[i]); k++) {
            const int next = neighbours_of(&planner->graph, draft->atoms[i])[k].atom;
            if (planner->places[next] == 0 && !admit(planner, draft, next))
                return;
        }
    }
}

/* Takes a core from the start of `atoms`, and says how many those were. */
static cp_status add_piece(Planner *planner, const int *atoms, int count, int network, int *core_count) {
    Draft draft = {0};
    const int first_entry = COUNT_IN(planner->plan->entries, PatchEntry);
    while (draft.atom_count < smaller(count, CORE_SIZE) && draft.constraint_count < CORE_SIZE &&
           admit(planner, &draft, atoms[draft.atom_count])) {
    }
    *core_count = draft.atom_count;
    for (int i = 0; i < draft.atom_count; i++) {
        planner->owners[atoms[i]] = planner->plan->counts.pieces;
        planner->owner_entries[atoms[i]] = first_entry + i;
    }
    grow_halo(planner, &draft);
    planner->plan->counts.pieces++;
    return add_patch(planner, draft.atoms, draft.atom_count, *core_count, network);
}

static cp_status add_whole(Planner *planner) {
    const int count = planner->component.atom_count;
    return add_patch(planner, planner->component.atoms, count, count, planner->plan->counts.networks++);
}

static cp_status add_pieces(Planner *planner) {
    Plan *plan = planner->plan;
    const int count = planner->component.atom_count, first_piece = plan->counts.pieces;
    TRY(cp_component_order(&planner->component, planner->ordered, planner->error));
    for (int start = 0, taken = 0; start < count; start += taken)
        TRY(add_piece(planner, planner->ordered + start, count - start, COUNT_IN(plan->networks, Network),
                      &taken));
    const int first_seam = COUNT_IN(plan->ends, Ends);
    for (int i = 0; i < count; i++) {
        const int atom = planner->ordered[i];
        for (int k = 0; k < degree_of(&planner->graph, atom); k++) {
            const Neighbour next = neighbours_of(&planner->graph, atom)[k];
            if (planner->owners[next.atom] > planner->owners[atom])
                TRY(add_constraint(planner, planner->owner_entries[atom], planner->owner_entries[next.atom],
                                   next.length));
        }
    }
    return APPEND(planner, networks, Network, first_piece, first_seam,
                  COUNT_IN(plan->ends, Ends) - first_seam);
}

static void find_roots(Planner *planner) {
    const Component *component = &planner->component;
    for (int atom = 0; atom < planner->graph.atom_count; atom++) {
        if (planner->is_seen[atom])
            continue;
        cp_graph_explore(&planner->graph, atom, planner->is_seen, &planner->component);
        planner->roots[planner->root_count++] = (Root){.atom = atom,
                                                       .kind = kind_of(&planner->graph, component),
                                                       .sets = 1,
                                                       .atoms = component->atom_count,
                                                       .constraints = component->constraint_count};
    }
}

static void forget_seen(Planner *planner) {
    for (int atom = 0; atom < planner->graph.atom_count; atom++)
        planner->is_seen[atom] = false;
}

static cp_status add_gap(Planner *planner, SetKind kind) {
    if (kind == LOOSE_ATOM)
        return APPEND(planner, loose_atoms, int, -1);
    TRY(append(planner, &planner->plan->shape_lengths, (double[SMALL_CONSTRAINTS]){0},
               SMALL_CONSTRAINTS * sizeof(double)));
    return APPEND(planner, shapes, SmallShape, {-1, -1, -1, -1});
}

/* Leaves work-items idle, if the root's cohort would otherwise straddle two work-groups. */
static cp_status make_room(Planner *planner, const Root *root) {
    _Static_assert(PATCH_SIZE % SHAPE_GROUP_SIZE == 0, "this must serve work-groups of both sizes");
    StepCounts *counts = &planner->plan->counts;
    int *count = root->kind == TRIANGLE ? &counts->triangles
                 : root->kind == STAR   ? &counts->stars
                                        : &counts->loose_atoms;
    for (; *count % SHAPE_GROUP_SIZE + root->sets > SHAPE_GROUP_SIZE; ++*count)
        TRY(add_gap(planner, root->kind));
    return CP_OK;
}

static cp_status add_each(Planner *planner, SetKind kind, cp_status (*add)(Planner *planner)) {
    forget_seen(planner);
    for (const Root *root = planner->roots; root < planner->roots + planner->root_count; root++) {
        if (root->kind != kind)
            continue;
        if (root->sets > 1)
            TRY(make_room(planner, root));
        cp_graph_explore(&planner->graph, root->atom, planner->is_seen, &planner->component);
        TRY(add(planner));
    }
    return CP_OK;
}

static cp_status close_draft(Planner *planner, Draft *draft) {
    const int count = draft->atom_count;
    draft->atom_count = draft->constraint_count = 0;
    planner->plan->counts.patches++;
    return add_patch(planner, draft->atoms, count, count, -1);
}

/* Neighbouring components share a patch, as long as they fit. */
static cp_status pack_patches(Planner *planner) {
    const Component *component = &planner->component;
    Draft draft = {0};
    forget_seen(planner);
    for (const Root *root = planner->roots; root < planner->roots + planner->root_count; root++) {
        if (root->kind != PATCH)
            continue;
        cp_graph_explore(&planner->graph, root->atom, planner->is_seen, &planner->component);
        if (draft.atom_count + root->atoms > PATCH_SIZE ||
            draft.constraint_count + root->constraints > PATCH_SIZE)
            TRY(close_draft(planner, &draft));
        memcpy(draft.atoms + draft.atom_count, component->atoms, (size_t)component->atom_count * sizeof(int));
        draft.atom_count += component->atom_count;
        draft.constraint_count += component->constraint_count;
    }
    return draft.atom_count > 0 ? close_draft(planner, &draft) : CP_OK;
}

static cp_status add_sets(Planner *planner) {
    Plan *plan = planner->plan;
    TRY(add_each(planner, NETWORK, add_whole));
    plan->whole_entries = COUNT_IN(plan->entries, PatchEntry);
    plan->whole_constraints = COUNT_IN(plan->ends, Ends);
    TRY(add_each(planner, NETWORK, add_pieces));
    TRY(pack_patches(planner));
    TRY(APPEND(planner, entries, PatchEntry, -1, COUNT_IN(plan->links, int))); /* ends the last one's links */
    TRY(add_each(planner, TRIANGLE, add_triangle));
    TRY(add_each(planner, STAR, add_star));
    return add_each(planner, LOOSE_ATOM, add_loose_atom);
}

cp_status cp_plan_create(Pool *pool, const cp_topology *topology, Plan *plan, cp_error *error) {
    Planner *planner = &(Planner){.pool = pool, .plan = plan, .error = error};
    TRY(cp_graph_create(pool, topology, &planner->graph, error));
    *plan = (Plan){.bent_atom = planner->graph.bent_atom};
    TRY(ALLOCATE_IN(pool, error, planner->component.atoms, topology->atom_count));
    TRY(ALLOCATE_IN(pool, error, planner->component.parents, topology->atom_count));
    TRY(ALLOCATE_IN(pool, error, planner->is_seen, topology->atom_count));
    TRY(ALLOCATE_IN(pool, error, planner->ordered, topology->atom_count));
    TRY(ALLOCATE_IN(pool, error, planner->places, topology->atom_count));
    TRY(ALLOCATE_IN(pool, error, planner->owners, topology->atom_count));
    TRY(ALLOCATE_IN(pool, error, planner->owner_entries, topology->atom_count));
    TRY(ALLOCATE_IN(pool, error, planner->roots, topology->atom_count));
    find_roots(planner);
    if (topology->site_count == 0)
        return add_sets(planner);
    Lineage lineage;
    TRY(cp_lineage_create(pool, topology, &lineage, error));
    TRY(cp_gather_cohorts(pool, &lineage, planner->roots, &planner->root_count, error));
    TRY(add_sets(planner));
    return cp_plan_add_sites(pool, &lineage, plan, error);
}
