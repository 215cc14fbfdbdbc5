#include "collective/collective.h"

#include "collective/source.h"
#include "collective/tables.h"

#include <string.h>

struct Collective {
    const Bonded *bonded;
    Parts parts;

    bool is_laid; /* by the next evaluation */
    int derivative_count;
    Schedule schedule;
    Tables tables;
    Buffer rows;
    const char *source; /* of the kernel */
    Kernel kernel;
};

cp_status cp_collective_add(Collective **collective, const Bonded *bonded, const cp_collective *force,
                            int *number, cp_error *error) {
    TRY(cp_queue_catch_up(queue_for(bonded->runtime, error)));
    if (*collective == NULL)
        TRY(ALLOCATE_FOR(bonded->runtime, *collective, 0));
    (*collective)->bonded = bonded;
    *number = (*collective)->parts.force_count;
    return cp_parts_add(&(*collective)->parts, bonded, force, error);
}

cp_status cp_collective_update_rmsd(Collective *collective, int force, int variable, const cp_rmsd *rmsd,
                                    cp_error *error) {
    REQUIRE(collective != NULL && force >= 0 && force < collective->parts.force_count,
            "there is no collective force %d", force);
    TRY(cp_queue_catch_up(queue_for(collective->bonded->runtime, error)));
    return cp_parts_update_rmsd(&collective->parts, collective->bonded, force, variable, rmsd, error);
}

/* What the forces in some groups ask of an evaluation. */
typedef struct {
    bool has_work, is_periodic, has_derivatives;
} Needs;

static Needs needs_of(const Collective *collective, unsigned groups) {
    Needs needs = {0};
    if (collective == NULL)
        return needs;
    const Parts *parts = &collective->parts;
    for (int f = 0; f < parts->force_count; f++) {
        const Range own = parts_of(&parts->forces[f]);
        for (int k = own.first; (parts->forces[f].group_bit & groups) && k < own.end; k++) {
            const HostPart *part = parts->parts[k];
            needs.has_work |= part->set == NULL || part->is_function || part->set->model.term_count > 0;
            needs.is_periodic |= part->set != NULL && part->set->model.is_periodic;
            needs.has_derivatives |= derivative_count_of(part) > 0;
        }
    }
    return needs;
}

bool cp_collective_needs_box(const Collective *collective, unsigned groups) {
    return needs_of(collective, groups).is_periodic;
}

/* An update seldom changes the source. */
static cp_status build_kernel(Collective *collective, Text *source) {
    Runtime *runtime = collective->bonded->runtime;
    TRY(cp_collective_write(&collective->parts, source, runtime->error));
    if (collective->kernel.handle != NULL && strcmp(collective->source, source->characters) == 0)
        return CP_OK;
    bool failed = false;
    cp_kernel_release(runtime, &collective->kernel);
    cp_pool_drop(&runtime->pool, collective->source);
    collective->source = cp_pool_copy(&runtime->pool, source->characters, source->length, 1, &failed);
    return failed ? OUT_OF_MEMORY(runtime->error)
                  : cp_collective_build(runtime, collective->source, &collective->kernel);
}

static cp_status lay(Collective *collective) {
    Runtime *runtime = collective->bonded->runtime;
    const Parts *parts = &collective->parts;
    collective->derivative_count = 0;
    for (int k = 0; k < parts->part_count; k++) {
        collective->is_laid &= !is_stale(parts->parts[k]);
        collective->derivative_count =
            larger(collective->derivative_count, derivative_count_of(parts->parts[k]));
    }
    if (collective->is_laid)
        return CP_OK;
    Text source = {0};
    const cp_status status = build_kernel(collective, &source);
    cp_text_free(&source);
    TRY(status);
    cp_pool_drop(&runtime->pool, collective->schedule.jobs);
    TRY(cp_schedule_create(&runtime->pool, parts, &collective->schedule, runtime->error));
    TRY(cp_buffer_reserve(runtime, &collective->rows, (collective->schedule.row_count + 1) * sizeof(Row)));
    TRY(cp_tables_write(&collective->tables, runtime, parts, &collective->schedule));
    collective->is_laid = true;
    return CP_OK;
}

cp_status cp_collective_evaluate(Collective *collective, const BondedRequest *request, cp_error *error) {
    const Needs needs = needs_of(collective, request->groups);
    const bool wants_derivatives = needs.has_derivatives && request->derivatives != NULL;
    CollectiveWork work = {.force_stride = request->force_stride,
                           .derivative_stride = wants_derivatives ? request->derivative_count : 0,
                           .wants_forces = (request->want & CP_WANT_FORCES) != 0,
                           .wants_energy = (request->want & CP_WANT_ENERGY) != 0,
                           .groups = request->groups};
    const bool tallies = work.wants_energy || wants_derivatives;
    if (!needs.has_work || !(work.wants_forces || tallies))
        return CP_OK;
    Runtime *runtime = collective->bonded->runtime;
    Queue *queue = queue_for(runtime, error);
    TRY(lay(collective));
    TRY(cp_bonded_check_request(collective->bonded, request, needs.is_periodic,
                                wants_derivatives ? collective->derivative_count : 0, error));
    TRY(cp_tables_send_globals(&collective->tables, runtime, &collective->parts));
    work.parts = collective->tables.parts;
    for (int k = 0; k < TASK_COUNT; k++) {
        const Stage *stage = &collective->schedule.stages[k];
        if (!(request->groups & (work.wants_forces ? stage->groups : stage->energy_groups)))
            continue;
        work.heads = stage->heads;
        const int chains = stage->heads.end - stage->heads.first;
        TRY(LAUNCH(queue, &collective->kernel, tallies ? smaller(chains, request->energy_count) : chains,
                   AS_IS(work), BUFFER(collective->tables.buffer), BUFFER(collective->rows),
                   MEMORY(request->positions), MEMORY_IF(needs.is_periodic, request->states),
                   MEMORY_IF(work.wants_forces, request->forces),
                   MEMORY_IF(work.wants_energy, request->energies),
                   MEMORY_IF(wants_derivatives, request->derivatives)));
    }
    return CP_OK;
}
