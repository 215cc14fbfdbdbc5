#include "pairs/pairs.h"

#include <string.h>

/* A GPU needs about this many teams in each compute unit to hide their latency. A small system splits its
 * rows. */
enum { TEAMS_PER_UNIT = 16, MAX_SPLIT_BITS = 3 };

enum { BUFFER_ARGUMENTS = 14 };
_Static_assert(sizeof(PairScalars) + sizeof(ListSections) + (2 * MAX_FIT_TERMS + 1) * sizeof(double) +
                       BUFFER_ARGUMENTS * sizeof(cl_ulong) <=
                   MAX_ARGUMENT_BYTES,
               "the pair kernel's arguments must fit every device in double precision");

PairKernels cp_pairs_plan(const Runtime *runtime, const Atoms *atoms, const Buffer *constants,
                          const Buffer *groups, const cp_options *options) {
    const int wanted_teams = runtime->device.is_gpu ? TEAMS_PER_UNIT * teams_per_warp(runtime->team) *
                                                          cp_device_units(&runtime->device)
                                                    : 1;
    PairKernels pairs = {.atoms = atoms,
                         .constants = constants,
                         .groups = groups,
                         .is_split = options->part_count > 1,
                         .takes_exceptions = options->part == 0};
    while (pairs.split_bits < MAX_SPLIT_BITS && region_rows(atoms) << pairs.split_bits < wanted_teams)
        pairs.split_bits++;
    return pairs;
}

static int row_jobs(const PairKernels *pairs, const Bundle *bundle) {
    return bundle->list != NULL ? region_rows(pairs->atoms) << pairs->split_bits : 0;
}

static int task_count(const PairKernels *pairs, const Bundle *bundle) {
    return bundle->nonbonded != NULL && pairs->takes_exceptions ? bundle->nonbonded->term.links.task_count
                                                                : 0;
}

int cp_pairs_max_rows(const Runtime *runtime, const PairKernels *pairs, const Bundle *bundle) {
    int rows = divide_up(task_count(pairs, bundle), runtime->team.size) +
               (pairs->is_split ? 2 : 1) * row_jobs(pairs, bundle);
    for (int k = 0; k < bundle->group_term_count; k++)
        rows += bundle->group_jobs[k].count;
    return rows;
}

static cp_status find_kernel(Runtime *runtime, PairKernels *pairs, const Bundle *bundle, int derivative_count,
                             const Kernel **kernel) {
    Compiled *found = pairs->compiled;
    while (found != NULL && memcmp(&found->bundle, bundle, sizeof *bundle) != 0)
        found = found->next;
    if (found == NULL) {
        TRY(ALLOCATE_FOR(runtime, found, 1));
        *found = (Compiled){.bundle = *bundle, .next = pairs->compiled};
        pairs->compiled = found;
    }
    *kernel = &found->kernel;
    if (found->kernel.handle != NULL)
        return CP_OK;
    return cp_pairs_build(runtime, bundle, pairs->is_split, derivative_count, &found->kernel);
}

static void describe_rows(const Runtime *runtime, const PairKernels *pairs, const Bundle *bundle,
                          PairScalars *scalars) {
    scalars->first_cluster = pairs->atoms->region.s[0];
    scalars->end_cluster = pairs->atoms->region.s[1];
    scalars->split_bits = pairs->split_bits;
    if (points_tell_inert(bundle))
        scalars->points = column_place(runtime, pairs->atoms, bundle->row_terms[0]->points);
    for (int k = 0; k < bundle->row_term_count; k++)
        scalars->cutoff = fmax(scalars->cutoff, bundle->row_terms[k]->cutoff);
    scalars->cutoff_squared = square(scalars->cutoff);
}

static void describe_nonbonded(const Runtime *runtime, const Atoms *atoms, const Nonbonded *force,
                               PairScalars *scalars) {
    const Term *term = &force->term;
    scalars->links = term->links.sections;
    scalars->points = column_place(runtime, atoms, term->points);
    scalars->charges = scalar_place(runtime, atoms, term->points);
    scalars->lj = column_place(runtime, atoms, term->column);
    scalars->type_count = force->parameters.model.type_count;
    scalars->periodic_exceptions = atoms->periodic && force->parameters.model.periodic_exceptions;
    scalars->feel_reaction_field = force->flavour.exclusions_feel_field;
    scalars->potential = force->flavour.potential;
    scalars->cutoff = term->cutoff;
}

static cp_status launch(Queue *queue, const Kernel *kernel, const PairKernels *pairs, const Bundle *bundle,
                        const Pass *pass, const Recording *recording, PairScalars *scalars) {
    static const Nonbonded no_force;
    const Nonbonded *force = bundle->nonbonded != NULL ? bundle->nonbonded : &no_force;
    const Atoms *atoms = pairs->atoms;
    const int groups =
        scalars->group_job_count + row_jobs(pairs, bundle) + groups_for(kernel, scalars->task_count);
    if (groups == 0)
        return CP_OK;
    scalars->first_tally_row = claim_rows(pass->outputs, groups);
    const ListSections list = bundle->list != NULL ? bundle->list->sections : (ListSections){0};
    const bool has_exceptions = scalars->task_count > 0;
    return LAUNCH(queue, kernel, groups, common(SCALARS(*scalars)), common(fits_argument(&force->flavour)),
                  AS_IS(list), BUFFER(force->coulomb_table), BUFFER(force->type_table),
                  BUFFER(*pairs->constants), BUFFER(atoms->slots),
                  MEMORY_IF(bundle->list != NULL, bundle->list->entries.memory), BUFFER(*pairs->groups),
                  MEMORY_IF(has_exceptions, pass->host_positions),
                  MEMORY_IF(has_exceptions, atoms->columns.memory), BUFFER(force->term.links.buffer),
                  BUFFER(atoms->order), BUFFER(atoms->force_planes), TALLIES(pass->outputs),
                  MEMORY_IF(recording != NULL, recording->buffer.memory), MEMORY(pass->status));
}

cp_status cp_pairs_enqueue(Queue *queue, PairKernels *pairs, Bundle bundle, const Pass *pass,
                           const Recording *recording) {
    Runtime *runtime = queue->runtime;
    const Atoms *atoms = pairs->atoms;
    const Kernel *kernel = NULL;
    bundle.variant = recording != NULL         ? RECORDING_VARIANT
                     : pass->adds_cutoff_steps ? PRESSURE_VARIANT
                                               : pass->outputs->tally_kind;
    TRY(find_kernel(runtime, pairs, &bundle, pass->outputs->derivative_count, &kernel));
    PairScalars scalars = {.sections = atoms->sections,
                           .derivatives = pass->outputs->derivatives,
                           .recording_capacity = recording != NULL ? recording->capacity : 0,
                           .atom_count = atoms->count,
                           .stride = atoms->stride,
                           .periodic = atoms->periodic,
                           .wants_forces = pass->outputs->forces,
                           .in_region = true,
                           /* Unlike a custom term's globals, offsets reach only some atoms. */
                           .keeps_tallies = pass->follows_its_like && !has_custom_rows(&bundle),
                           .task_count = task_count(pairs, &bundle)};
    if (bundle.nonbonded != NULL)
        describe_nonbonded(runtime, atoms, bundle.nonbonded, &scalars);
    if (bundle.list != NULL)
        describe_rows(runtime, pairs, &bundle, &scalars);
    for (int k = 0; k < bundle.group_term_count; k++) {
        scalars.first_group_words[k] = bundle.group_jobs[k].first_word;
        scalars.group_job_ends[k] = scalars.group_job_count += bundle.group_jobs[k].count;
    }
    cp_queue_enter_stage(queue, CP_STAGE_PAIRS);
    TRY(launch(queue, kernel, pairs, &bundle, pass, recording, &scalars));
    if (!pairs->is_split)
        return CP_OK;
    /* The pairs that need another region's atoms follow those inside the region. */
    scalars.in_region = scalars.task_count = scalars.group_job_count = 0;
    return launch(queue, kernel, pairs, &bundle, pass, recording, &scalars);
}
