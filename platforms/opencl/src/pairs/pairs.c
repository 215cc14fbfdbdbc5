#include "pairs/pairs.h"

#include <string.h>

/* A GPU needs about this many teams in each compute unit to hide their latency. A small system splits its
 * rows. */
enum { TEAMS_PER_UNIT = 16, MAX_SPLIT_BITS = 3 };
enum { MANY_BODY_WAVES = 3 }; /* its rows are long, and a last wave of them would be half empty */
enum { FEW_WAVES = 2, MANY_WAVES = 16, STEPS_WORTH_A_JOB = 8 };

enum { BUFFER_ARGUMENTS = 14 };
_Static_assert(sizeof(PairScalars) + sizeof(ListSections) + (2 * MAX_FIT_TERMS + 1) * sizeof(double) +
                       BUFFER_ARGUMENTS * sizeof(cl_ulong) <=
                   MAX_ARGUMENT_BYTES,
               "the pair kernel's arguments must fit every device in double precision");

/* Without a list. A job's start costs about as much as a step, but the last jobs leave the device half idle.
 * So a small system makes few waves of them, and a large one many. */
static int count_row_jobs(const Runtime *runtime, const Atoms *atoms, int wanted_teams) {
    const int steps = count_steps(0, divide_up(atoms->count, runtime->team.size)),
              rows = larger(region_rows(atoms), 1);
    const int in_few = divide_up(steps, divide_up(FEW_WAVES * wanted_teams, rows)),
              in_many = divide_up(steps, divide_up(MANY_WAVES * wanted_teams, rows));
    return divide_up(steps, larger(in_many, smaller(in_few, STEPS_WORTH_A_JOB)));
}

PairKernels cp_pairs_plan(const Runtime *runtime, const Atoms *atoms, const Buffer *constants,
                          const Buffer *groups, const cp_options *options) {
    const int wanted_teams = runtime->device.is_gpu ? TEAMS_PER_UNIT * teams_per_warp(runtime->team) *
                                                          cp_device_units(&runtime->device)
                                                    : 1;
    PairKernels pairs = {.atoms = atoms,
                         .constants = constants,
                         .groups = groups,
                         .is_split = has_lists(atoms) && region_rows(atoms) < atoms->cluster_count,
                         .takes_exceptions = options->part == 0};
    const int wanted_jobs = wanted_teams * (atoms->sum_planes > 0 ? MANY_BODY_WAVES : 1);
    while (pairs.split_bits < MAX_SPLIT_BITS && region_rows(atoms) << pairs.split_bits < wanted_jobs)
        pairs.split_bits++;
    pairs.row_jobs = has_lists(atoms) ? 1 << pairs.split_bits : count_row_jobs(runtime, atoms, wanted_teams);
    return pairs;
}

static int row_jobs(const PairKernels *pairs, const Bundle *bundle) {
    return bundle->list != NULL ? region_rows(pairs->atoms) * pairs->row_jobs : 0;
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

/* Left to itself NVIDIA's compiler takes 96 registers. With 72, 28 teams share a compute unit in place of 20.
 */
enum { FEW_REGISTERS = 72 };

static bool fits_few_registers(const Runtime *runtime, const PairKernels *pairs, const Bundle *bundle) {
    return runtime->team.uses_ptx && !is_double(runtime) && runtime->seat == NULL &&
           has_lists(pairs->atoms) && bundle->nonbonded != NULL &&
           bundle->nonbonded->parameters.model.method != CP_LJPME && !has_custom_rows(bundle) &&
           bundle->group_term_count + bundle->derivative_count == 0 && bundle->variant == TALLY_NOTHING;
}

static cp_status find_kernel(Runtime *runtime, PairKernels *pairs, const Bundle *bundle, Kernel **kernel) {
    TRY(cp_variant_find(&runtime->pool, &pairs->variants, bundle, sizeof *bundle, kernel, runtime->error));
    if ((*kernel)->handle != NULL)
        return CP_OK;
    Draft draft = {0};
    cp_pairs_draft(pairs, bundle, &draft);
    if (fits_few_registers(runtime, pairs, bundle))
        cp_draft_limit_registers(&draft, FEW_REGISTERS, runtime->team.size);
    return cp_draft_build_one(runtime, &draft, "pairs", *kernel);
}

static void describe_rows(const Runtime *runtime, const PairKernels *pairs, const Bundle *bundle,
                          PairScalars *scalars) {
    scalars->first_cluster = pairs->atoms->region.s[0];
    scalars->end_cluster = pairs->atoms->region.s[1];
    scalars->split_bits = pairs->split_bits;
    scalars->row_jobs = pairs->row_jobs;
    scalars->point_columns = pairs->atoms->point_columns;
    scalars->point_scalars = pairs->atoms->scalars;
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

cp_status cp_pairs_launch(Queue *queue, const Kernel *kernel, int groups, const PairKernels *pairs,
                          const PairWork *work, const Pass *pass, const Argument *more) {
    enum { OWN_ARGUMENTS = 15, MAX_ARGUMENTS = 40 };
    static const Nonbonded no_force;
    const Bundle *bundle = &work->bundle;
    const Nonbonded *force = bundle->nonbonded != NULL ? bundle->nonbonded : &no_force;
    const Atoms *atoms = pairs->atoms;
    const ListSections list = bundle->list != NULL ? bundle->list->sections : (ListSections){0};
    const bool reads_columns = work->scalars.task_count > 0 || renews_slots(atoms, bundle);
    bool reads_positions = reads_columns || work->reads_positions;
    for (int k = 0; k < bundle->row_term_count; k++)
        reads_positions |= bundle->row_terms[k]->reads_positions;
    Argument arguments[MAX_ARGUMENTS + 1] = {common(SCALARS(work->scalars)),
                                             common(fits_argument(&force->flavour)),
                                             AS_IS(list),
                                             BUFFER(force->coulomb_table),
                                             BUFFER(force->type_table),
                                             BUFFER(*pairs->constants),
                                             BUFFER(atoms->slots),
                                             MEMORY_IF(bundle->list != NULL, bundle->list->entries.memory),
                                             BUFFER(*pairs->groups),
                                             MEMORY_IF(reads_positions, pass->host_positions),
                                             MEMORY_IF(reads_columns, atoms->columns.memory),
                                             BUFFER(force->term.links.buffer),
                                             BUFFER(atoms->order),
                                             BUFFER(atoms->force_planes),
                                             TALLIES(pass->outputs)};
    for (int k = OWN_ARGUMENTS; k < MAX_ARGUMENTS && more->value != NULL; k++)
        arguments[k] = *more++;
    return cp_launch(queue, kernel, groups, NULL, arguments);
}

static void claim_jobs(const Runtime *runtime, const PairKernels *pairs, const Pass *pass, PairWork *work) {
    const bool tallies = work->bundle.variant != TALLY_NOTHING || work->bundle.derivative_count > 0;
    work->job_count = work->scalars.group_job_count + row_jobs(pairs, &work->bundle) +
                      divide_up(work->scalars.task_count, runtime->team.size);
    work->scalars.first_tally_row = claim_rows(pass->outputs, tallies ? work->job_count : 0);
}

/* Returns whether the pass needs the bundle. A sweep that has nothing to tally does without the code. */
static bool choose_variant(Bundle *bundle, const Pass *pass, const Recording *recording) {
    const Outputs *outputs = pass->outputs;
    const bool chain_tallies = bundle->sweep == SWEEP_CHAIN && (outputs->tally_kind == TALLY_DETAILS ||
                                                                bundle->row_terms[0]->derivative_count > 0);
    if (bundle->sweep != SWEEP_ENERGY && !chain_tallies)
        return bundle->sweep == SWEEP_SUMS || outputs->forces;
    bundle->variant = recording != NULL && bundle->sweep == SWEEP_ENERGY ? RECORDING_VARIANT
                      : pass->adds_cutoff_steps                          ? PRESSURE_VARIANT
                                                                         : outputs->tally_kind;
    bundle->derivative_count = outputs->derivative_count;
    return true;
}

PairWork cp_pairs_plan_work(const Runtime *runtime, const PairKernels *pairs, Bundle bundle, const Pass *pass,
                            const Recording *recording) {
    const Atoms *atoms = pairs->atoms;
    if (!choose_variant(&bundle, pass, recording))
        return (PairWork){0};
    PairScalars scalars = {.sections = atoms->sections,
                           .derivatives = pass->outputs->derivatives,
                           .recording_capacity = recording != NULL ? recording->capacity : 0,
                           .atom_count = atoms->count,
                           .stride = atoms->stride,
                           .periodic = atoms->periodic,
                           .wants_forces = pass->outputs->forces,
                           .in_region = true,
                           /* Unlike a custom term's globals, offsets reach only some atoms. */
                           .keeps_tallies =
                               pass->follows_its_like && !has_custom_rows(&bundle) && has_lists(atoms),
                           .task_count = task_count(pairs, &bundle)};
    if (bundle.nonbonded != NULL)
        describe_nonbonded(runtime, atoms, bundle.nonbonded, &scalars);
    if (bundle.list != NULL)
        describe_rows(runtime, pairs, &bundle, &scalars);
    for (int k = 0; k < bundle.group_term_count; k++) {
        scalars.first_group_words[k] = bundle.group_jobs[k].first_word;
        scalars.group_job_ends[k] = scalars.group_job_count += bundle.group_jobs[k].count;
    }
    PairWork work = {.bundle = bundle, .scalars = scalars};
    claim_jobs(runtime, pairs, pass, &work);
    return work;
}

cp_status cp_pairs_enqueue(Queue *queue, PairKernels *pairs, Bundle bundle, const Pass *pass,
                           const Recording *recording) {
    PairWork work = cp_pairs_plan_work(queue->runtime, pairs, bundle, pass, recording);
    if (work.job_count == 0)
        return CP_OK;
    Kernel *kernel = NULL;
    TRY(find_kernel(queue->runtime, pairs, &work.bundle, &kernel));
    const Argument more[] = {
        MEMORY_IF(recording != NULL, recording->buffer.memory), MEMORY(pass->status), {0}};
    cp_queue_enter_stage(queue, CP_STAGE_PAIRS);
    TRY(cp_pairs_launch(queue, kernel, work.job_count, pairs, &work, pass, more));
    if (!pairs->is_split)
        return CP_OK;
    /* The pairs that need another region's atoms follow those inside the region. */
    work.scalars.in_region = work.scalars.task_count = work.scalars.group_job_count = 0;
    claim_jobs(queue->runtime, pairs, pass, &work);
    return work.job_count > 0 ? cp_pairs_launch(queue, kernel, work.job_count, pairs, &work, pass, more)
                              : CP_OK;
}
