/* Creating, updating, describing and destroying an engine. */
#include "evaluation/queues.h"
#include "evaluation/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cp_status assemble(cp_engine *engine, const cp_host *host, const cp_force *models, int count,
                          cp_error *error) {
    Runtime *runtime = &engine->runtime;
    const cp_options *options = &engine->options;
    Forces *forces = &engine->forces;
    TRY(cp_runtime_create(host, options->lanes, runtime, error));
    TRY(cp_state_check(host->state, runtime, error));
    engine->state = host->state;
    runtime->rehearsal = &host->state->rehearsal;
    runtime->shelf = host->state->runtime->shelf;
    TRY(options->timers ? cp_queue_create(runtime, false, &engine->timers, &engine->main_queue)
                        : cp_queue_borrow(runtime, host->queue, &engine->main_queue));
    TRY(cp_forces_create(&engine->main_queue, models, count, options, host->fft, forces));
    TRY(cp_joint_plan(engine));
    TRY(cp_create_side_queues(engine));
    engine->pairs = cp_pairs_plan(runtime, &forces->atoms, &forces->constants, &forces->groups, options);
    for (int k = 0; k < count; k++)
        engine->outputs.derivative_count =
            larger(engine->outputs.derivative_count, forces->items[k].term->derivative_count);
    /* Flags start at zero, which must be neither a pass's number nor the one before it. */
    engine->pass = (Pass){.number = 1,
                          .status = engine->monitor.status.memory,
                          .state = host->state->block.memory,
                          .outputs = &engine->outputs};
    return cp_queue_finish(&engine->main_queue);
}

cp_status cp_engine_create(const cp_host *host, const cp_force *forces, int force_count,
                           const cp_options *options, cp_engine **engine, cp_error *error) {
    static const cp_options defaults;
    options = options != NULL ? options : &defaults;
    *engine = NULL;
    REQUIRE(options->part_count >= 0 && is_within(options->part, 0, larger(options->part_count, 1) - 1),
            "there is no part %d of %d", options->part, options->part_count);
    TRY(cp_forces_check(forces, force_count, error));
    cp_engine *created = calloc(1, sizeof *created);
    if (created == NULL)
        return OUT_OF_MEMORY(error);
    created->options = *options;
    const cp_status status = assemble(created, host, forces, force_count, error);
    if (status == CP_OK)
        *engine = created;
    else
        cp_engine_destroy(created);
    return status;
}

void cp_engine_destroy(cp_engine *engine) {
    if (engine == NULL)
        return;
    cp_queue_release(&engine->main_queue);
    cp_queue_release(&engine->side_queue);
    cp_queue_release(&engine->monitor.queue);
    cp_timers_discard(&engine->timers);
    cp_event_release(&engine->lists_ready);
    cp_event_release(&engine->side_done);
    cp_runtime_release(&engine->runtime);
    free(engine);
}

cp_status cp_engine_update(cp_engine *engine, int force, cp_force model, const cp_changes *changes,
                           cp_error *error) {
    engine->runtime.error = error;
    REQUIRE(is_within(force, 0, engine->forces.count - 1), "there is no force %d to update", force);
    for (int k = 0; changes != NULL && k < changes->particle_count; k++)
        REQUIRE(is_within(changes->particles[k], 0, engine->forces.atoms.count - 1),
                "there is no particle %d to change", changes->particles[k]);
    TRY(cp_engine_settle(engine));
    engine->holds_evaluation = false;
    Term *term = engine->forces.items[force].term;
    return term->kind->update(term, model, changes, error);
}

void cp_engine_forget_list(cp_engine *engine) {
    engine->forces.atoms.is_forgotten = true;
}

void cp_engine_end_rehearsal(cp_engine *engine) {
    engine->is_unsettled = true;
    engine->is_begun = engine->forces.atoms.is_sorted = false;
}

void cp_engine_expect_jump(cp_engine *engine) {
    engine->expects_jump = true;
}

void cp_engine_describe(const cp_engine *engine, int force, cp_description *description) {
    const Runtime *runtime = &engine->runtime;
    const Atoms *atoms = &engine->forces.atoms;
    const Force *own = &engine->forces.items[force];
    *description =
        (cp_description){.lanes = cp_team_name(runtime->team),
                         .lane_count = runtime->team.size,
                         .queues = 1 + engine->monitor.has_own_queue + (engine->side_queue.handle != NULL),
                         .clusters = atoms->cluster_count,
                         .traversal = own->traversal,
                         .evaluations = own->evaluations,
                         .searches = engine->searches,
                         .unwaited_evaluations = engine->unwaited_evaluations,
                         .halts = engine->halts,
                         .joint_evaluations = engine->joint.evaluations,
                         .device_bytes = runtime->device_bytes,
                         .timers = engine->options.timers};
    if (own->list != NULL && has_lists(atoms)) {
        description->list_radius = cp_atoms_list_radius(atoms, own->list->longest_cutoff);
        description->list_entries = own->list->entry_count;
        description->list_capacity = own->list->capacity;
        description->list_growths = own->list->growths;
    }
    (void)snprintf(description->device, sizeof description->device, "%s", runtime->device.name);
    own->term->kind->write_name(own->term, description->flavour, sizeof description->flavour);
    memcpy(description->stage_seconds, engine->timers.seconds, sizeof description->stage_seconds);
}
