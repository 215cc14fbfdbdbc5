#include "direct.h"

#include "method.h"

/* A GPU needs about this many teams in each compute unit to hide their latency. A small system splits its
 * rows. */
enum { TEAMS_PER_UNIT = 16, MAX_SPLIT_BITS = 3 };
static int row_count(const PairList *list) {
    return list->region.s[1] - list->region.s[0];
}

cp_status cp_direct_create(const Queue *queue, const cp_model *model, const cp_options *options,
                           const PairList *list, const Links *links, Direct *direct) {
    const Device *device = &queue->runtime->device;
    const int wanted_teams = device->is_gpu ? TEAMS_PER_UNIT * (int)device->compute_units : 1;
    cp_flavour_choose(model, is_double(queue->runtime), &direct->flavour);
    direct->is_split = options->part_count > 1;
    direct->task_count = options->part == 0 ? links->task_count : 0;
    while (direct->split_bits < MAX_SPLIT_BITS && row_count(list) << direct->split_bits < wanted_teams)
        direct->split_bits++;
    if (direct->flavour.coulomb == COULOMB_EWALD_TABLE)
        TRY(cp_flavour_upload_table(&direct->flavour, queue, &direct->coulomb_table));
    return CP_OK;
}

void cp_direct_release(Runtime *runtime, Direct *direct) {
    cp_buffer_release(runtime, &direct->coulomb_table);
    for (int variant = 0; variant < VARIANT_COUNT; variant++) {
        cp_kernel_release(&direct->variants[0][variant]);
        cp_kernel_release(&direct->variants[1][variant]);
    }
}

int cp_direct_max_rows(const Runtime *runtime, const Direct *direct, const PairList *list) {
    return divide_up(direct->task_count, runtime->team.size) +
           (direct->is_split ? 2 : 1) * (row_count(list) << direct->split_bits);
}

static cp_status build_variant(Runtime *runtime, Direct *direct, bool has_power4, int variant) {
    const Flavour *flavour = &direct->flavour;
    const char *const sources[] = {cp_source_team,     cp_source_terms, cp_source_exceptions,
                                   cp_source_probes,   cp_source_row,   cp_source_prune,
                                   cp_source_interact, cp_source_pairs, NULL};
    const Define defines[] = {{"COULOMB", flavour->coulomb},
                              {"RULE", flavour->rule},
                              {"MODIFIER", flavour->modifier},
                              {"GRID", flavour->grid},
                              {"HAS_POWER4", has_power4},
                              {"HAS_LJ_CUTOFF", flavour->has_lj_cutoff},
                              {"COULOMB_FIT_TERMS", flavour->coulomb_fit_terms},
                              {"GRID_FIT_TERMS", flavour->grid_fit_terms},
                              {"TALLY", variant == RECORDING_VARIANT ? TALLY_NOTHING : variant},
                              {"RECORDS_PAIRS", variant == RECORDING_VARIANT},

                              {"IS_SPLIT", direct->is_split},
                              {0}};
    const Export exports[] = {{"pairs", &direct->variants[has_power4][variant]}, {0}};
    return cp_build(runtime, (Recipe){sources, defines, exports});
}

static cp_status launch(Queue *queue, const Kernel *kernel, const Direct *direct, const PairList *list,
                        const Pass *pass, const Recording *recording, bool in_region, int task_count) {
    const Flavour *flavour = &direct->flavour;
    const cp_model *model = &pass->parameters->model;
    const ParameterBuffers *buffers = pass->buffers;
    const int groups = (row_count(list) << direct->split_bits) + groups_for(kernel, task_count);
    if (groups == 0)
        return CP_OK;
    const size_t fit_count = 2 * (size_t)(flavour->coulomb_fit_terms + flavour->grid_fit_terms) + 1;
    const Argument fits = {flavour->fits, fit_count * sizeof(double), true};
    const PairWork work = {.cluster_sections = list->cluster_sections,
                           .list_sections = list->list_sections,
                           .parameter_sections = buffers->sections,
                           .link_sections = pass->links->sections,
                           .first_cluster = list->region.s[0],
                           .end_cluster = list->region.s[1],
                           .in_region = in_region,
                           .split_bits = direct->split_bits,
                           .task_count = task_count,
                           .type_count = model->type_count,
                           .periodic_box = list->periodic,
                           .periodic_exceptions = list->periodic && model->periodic_exceptions,
                           .feel_reaction_field = flavour->exclusions_feel_field,
                           .stride = list->stride,
                           .wants_forces = pass->wants_forces,
                           .first_tally_row = cp_tallies_claim(pass->tallies, groups)};
    return LAUNCH(
        queue, kernel, groups, AS_IS(work), REALS(flavour->potential), fits, BUFFER(direct->coulomb_table),
        BUFFER(buffers->type_table), BUFFER(list->clusters), BUFFER(list->entries),
        MEMORY(pass->host_positions), BUFFER(buffers->values), BUFFER(pass->links->buffer), REALS(pass->box),
        BUFFER(list->slot_of_atom), BUFFER(list->force_planes),
        MEMORY_IF(pass->tallies->kind != TALLY_NOTHING, pass->tallies->rows.memory),
        MEMORY_IF(recording->count.memory != NULL, list->atom_of_slot.memory), BUFFER(recording->pairs),
        BUFFER(recording->count), ULONG(recording->capacity), ULONG(pass->number), MEMORY(pass->status));
}

cp_status cp_direct_enqueue(Queue *queue, Direct *direct, const PairList *list, const Pass *pass,
                            const Recording *recording) {
    static const Recording no_recording;
    const int variant = recording != NULL ? RECORDING_VARIANT : pass->tallies->kind;
    const Kernel *kernel = &direct->variants[pass->parameters->has_power4][variant];
    if (kernel->handle == NULL)
        TRY(build_variant(queue->runtime, direct, pass->parameters->has_power4, variant));
    recording = recording != NULL ? recording : &no_recording;
    cp_queue_enter_stage(queue, CP_STAGE_PAIRS);
    /* Pairs inside the region come first; those that need another region's atoms follow. */
    TRY(launch(queue, kernel, direct, list, pass, recording, true, direct->task_count));
    return direct->is_split ? launch(queue, kernel, direct, list, pass, recording, false, 0) : CP_OK;
}
