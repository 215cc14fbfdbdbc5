#include "evaluation/forces.h"

#include "model/method.h"
#include "pairs/groups.h"
#include "terms/custom.h"

#include <stdlib.h>

/* Forces share a list while the shortest cutoff is this share of the longest. In a shared traversal, a term
 * then computes at most twice the pairs that it needs. */
#define LIKE_CUTOFFS 0.8
/* In nm. With several cutoffs, the lists' buffer is that of the one nearest to this: it suits the motion of
 * atoms. */
#define USUAL_CUTOFF 1.0
/* In atoms, and in atoms for each nm^3. */
enum { SMALL_SOLUTE = 1024, PROTEIN_DENSITY = 100 };

cp_status cp_forces_check(const cp_force *models, int count, cp_error *error) {
    REQUIRE(count > 0 && models != NULL, "an engine needs at least one force");
    for (int k = 0; k < count; k++) {
        const cp_force model = models[k];
        REQUIRE((model.nonbonded == NULL) != (model.custom == NULL), "force %d must have exactly one model",
                k);
        TRY(model.nonbonded != NULL ? cp_model_check(model.nonbonded, error)
                                    : cp_custom_model_check(model.custom, error));
        REQUIRE(particle_count_of(model) == particle_count_of(models[0]),
                "force %d has %d particles, but the first has %d", k, particle_count_of(model),
                particle_count_of(models[0]));
        REQUIRE(geometry_of(model) == geometry_of(models[0]),
                "force %d and the first disagree on whether there is a cutoff or a periodic box", k);
    }
    return CP_OK;
}

static cp_status join_list(Forces *forces, Force *force, cp_error *error) {
    Term *term = force->term;
    for (List *list = forces->lists; list < forces->lists + forces->list_count; list++) {
        const double shortest = fmin(list->shortest_cutoff, term->cutoff),
                     longest = fmax(list->longest_cutoff, term->cutoff);
        bool are_alike = shortest >= LIKE_CUTOFFS * longest;
        if (are_alike && !term->ignores_exclusions)
            TRY(cp_links_compare(list->exclusions, &term->links, &are_alike, error));
        if (are_alike) {
            list->shortest_cutoff = shortest;
            list->longest_cutoff = longest;
            force->list = list;
            return CP_OK;
        }
    }
    force->list = &forces->lists[forces->list_count++];
    *force->list =
        (List){.shortest_cutoff = term->cutoff, .longest_cutoff = term->cutoff, .exclusions = &term->links};
    return CP_OK;
}

static void join_traversal(Forces *forces, Force *force) {
    for (int traversal = 0; force->nonbonded == NULL && traversal < forces->traversal_count; traversal++) {
        int members = 0;
        for (int k = 0; k < forces->count; k++)
            members += forces->items[k].list == force->list && forces->items[k].traversal == traversal;
        if (members > 0 && members < MAX_ROW_TERMS) {
            force->traversal = traversal;
            return;
        }
    }
    force->traversal = forces->traversal_count++;
    if (force->nonbonded == NULL && force->term->inert.column >= 0)
        force->term->points = claim_points(&forces->atoms);
}

static cp_status create_force(const Queue *queue, cp_force model, const cp_options *options, cp_fft fft,
                              Atoms *atoms, Force *force) {
    force->traversal = -1;
    if (model.custom != NULL)
        return cp_custom_create(queue->runtime, model.custom, atoms, &force->term);
    TRY(cp_nonbonded_create(queue, model.nonbonded, atoms, &force->nonbonded));
    force->term = &force->nonbonded->term;
    return options->part == 0
               ? cp_reciprocal_create(queue, force->nonbonded, options, fft, &force->reciprocal)
               : CP_OK;
}

/* A nonbonded force needs a traversal of its own, so those come first. Those that suit any list come last. */
static int turn_of(const Force *force) {
    return force->nonbonded != NULL ? 0 : force->term->ignores_exclusions ? 2 : 1;
}

static cp_status share_work(const Queue *queue, const cp_force *models, const cp_options *options,
                            Forces *forces, GroupWords *words) {
    for (int turn = 0; turn < 3; turn++) {
        for (int k = 0; k < forces->count; k++) {
            Force *force = &forces->items[k];
            if (turn_of(force) != turn)
                continue;
            if (force->nonbonded != NULL || models[k].custom->group_count == 0) {
                TRY(join_list(forces, force, queue->runtime->error));
                join_traversal(forces, force);
            } else if (options->part == 0) {
                TRY(cp_groups_add(queue->runtime, words, models[k].custom, &force->term->links,
                                  &force->group_jobs));
            }
        }
    }
    return cp_groups_upload(queue, words, &forces->groups);
}

/* A many-body term would prune its list three times in each evaluation. That does not pay for a solute that
 * is small, or that would fit into the sphere of its cutoff. */
static bool needs_no_list(const Forces *forces) {
    const Atoms *atoms = &forces->atoms;
    const double in_sphere = PROTEIN_DENSITY * 4 * PI / 3 * cube(atoms->shortest_cutoff);
    return atoms->sum_planes > 0 && !atoms->periodic && atoms->count <= fmax(SMALL_SOLUTE, in_sphere);
}

/* Interaction groups need no list, so they set the buffer only if nothing else does. */
static void choose_cutoffs(Forces *forces) {
    Atoms *atoms = &forces->atoms;
    double shortest = INFINITY, longest = 0;
    for (int k = 0; k < forces->count; k++)
        atoms->longest_cutoff = fmax(atoms->longest_cutoff, forces->items[k].term->cutoff);
    for (int k = 0; k < forces->list_count; k++) {
        shortest = fmin(shortest, forces->lists[k].longest_cutoff);
        longest = fmax(longest, forces->lists[k].longest_cutoff);
    }
    atoms->shortest_cutoff = fmin(shortest, atoms->longest_cutoff);
    atoms->reference_cutoff = needs_no_list(forces)
                                  ? pair_cutoff(CP_NO_CUTOFF, 0)
                                  : fmax(atoms->shortest_cutoff, fmin(longest, USUAL_CUTOFF));
}

static cp_status allocate(const Queue *queue, const cp_options *options, Forces *forces) {
    size_t constant_count = 0;
    TRY(cp_atoms_allocate(queue, &forces->atoms));
    for (int k = 0; k < forces->list_count; k++)
        TRY(cp_list_allocate(queue, &forces->lists[k], &forces->atoms, options));
    for (int k = 0; k < forces->count; k++) {
        Term *term = forces->items[k].term;
        cp_links_free_cpu_copy(&term->links);
        term->first_constant = constant_count;
        constant_count += term->constant_count;
    }
    return cp_buffer_reserve(queue->runtime, &forces->constants, constant_count * queue->runtime->real_size);
}

/* A many-body term needs all of an atom's pairs on one device, so the first then takes every row. */
static Atoms plan_atoms(const cp_force *models, int count, const cp_options *options) {
    Atoms atoms =
        cp_atoms_plan(particle_count_of(models[0]), geometry_of(models[0]) == CP_CUTOFF_PERIODIC, options);
    for (int k = 0; k < count; k++) {
        if (is_many_body(models[k]))
            atoms.region = (cl_int2){{0, options->part == 0 ? atoms.cluster_count : 0}};
    }
    return atoms;
}

cp_status cp_forces_create(const Queue *queue, const cp_force *models, int count, const cp_options *options,
                           cp_fft fft, Forces *forces) {
    forces->atoms = plan_atoms(models, count, options);
    TRY(ALLOCATE_FOR(queue->runtime, forces->items, count));
    TRY(ALLOCATE_FOR(queue->runtime, forces->lists, count));
    TRY(ALLOCATE_FOR(queue->runtime, forces->bundles, SWEEP_COUNT * count));
    forces->count = count;
    for (int k = 0; k < count; k++)
        TRY(create_force(queue, models[k], options, fft, &forces->atoms, &forces->items[k]));
    GroupWords words = {0};
    const cp_status status = share_work(queue, models, options, forces, &words);
    free(words.items);
    TRY(status);
    choose_cutoffs(forces);
    return allocate(queue, options, forces);
}

cp_status cp_forces_add_constants(const Forces *forces, Constants *sum, cp_error *error) {
    for (int k = 0; k < forces->count; k++) {
        const Force *force = &forces->items[k];
        if (is_selected(force))
            TRY(force->term->kind->add_constants(force->term, force->selection, sum, error));
    }
    return CP_OK;
}
