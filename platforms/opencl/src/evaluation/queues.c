#include "evaluation/queues.h"

#include "evaluation/outputs.h"
#include "evaluation/state.h"

/* Atoms for each compute unit of a GPU. No choice of queues changes a sum. */
enum {
    /* With fewer, a step ends sooner than the CPU can queue it, and further queues only add to its work. */
    ATOMS_WORTH_QUEUES = 80,
    /* With fewer, the mesh's chain of short kernels sets the pace, so it must not wait for another queue. */
    ATOMS_OUTLASTING_MESH = 450,
    /* With fewer, the mesh still ends last if the pairs fill the device before it has started. */
    ATOMS_HIDING_MESH = 1200
};

cp_status cp_create_side_queues(cp_engine *engine) {
    Runtime *runtime = &engine->runtime;
    const cp_options *options = &engine->options;
    const Forces *forces = &engine->forces;
    const int load = forces->atoms.count / cp_device_units(&runtime->device);
    const bool is_small = runtime->device.is_gpu && !options->host_is_busy && load < ATOMS_WORTH_QUEUES;
    const bool allows_queues = !options->timers && !options->single_queue && runtime->seat == NULL &&
                               has_tried_queues(&runtime->device);
    /* With so few launches the CPU has time to spare, and a read between them would stall the device. */
    const bool watches_aside = allows_queues && (!is_small || engine->joint.is_possible);
    TRY(cp_monitor_create(&engine->main_queue, watches_aside, forces->list_count, &engine->monitor));
    bool has_mesh = false;
    for (int k = 0; k < forces->count; k++)
        has_mesh |= forces->items[k].reciprocal.force != NULL;
    if (!allows_queues || is_small || !(has_mesh || options->host_is_busy))
        return CP_OK;
    const bool mesh_sets_pace = !options->host_is_busy && load < ATOMS_OUTLASTING_MESH;
    engine->side_work = has_mesh && !mesh_sets_pace ? SIDE_MESH : SIDE_PAIRS;
    engine->mesh_needs_head_start = engine->side_work == SIDE_MESH && load < ATOMS_HIDING_MESH;
    return cp_queue_create(runtime, engine->side_work == SIDE_MESH, NULL, &engine->side_queue);
}

static cp_status close_side_work(cp_engine *engine) {
    TRY(cp_queue_mark(&engine->side_queue, &engine->side_done));
    return cp_queue_flush(&engine->side_queue);
}

static bool has_reciprocal_work(const Force *force) {
    return force->selection.reciprocal && force->reciprocal.force != NULL;
}

/* Whether the main queue has anything to do beside the pairs. */
static bool has_other_work(const cp_engine *engine) {
    bool has = engine->options.host_is_busy;
    for (int k = 0; k < engine->forces.count; k++)
        has |= has_reciprocal_work(&engine->forces.items[k]);
    return has;
}

static cp_status enqueue_reciprocal(cp_engine *engine) {
    const bool forks = engine->side_work == SIDE_MESH;
    Queue *queue = forks ? &engine->side_queue : &engine->main_queue;
    bool has_work = false;
    for (int k = 0; k < engine->forces.count; k++) {
        Force *force = &engine->forces.items[k];
        if (!has_reciprocal_work(force))
            continue;
        if (forks && !has_work)
            queue->gate = engine->lists_ready;
        has_work = true;
        TRY(cp_reciprocal_enqueue(queue, &force->reciprocal, &engine->forces.atoms, &engine->pass,
                                  &engine->left_mesh));
    }
    return forks && has_work ? close_side_work(engine) : CP_OK;
}

static cp_status enqueue_pairs(cp_engine *engine) {
    const Forces *forces = &engine->forces;
    const bool forks = engine->side_work == SIDE_PAIRS && engine->recording == NULL &&
                       forces->bundle_count > 0 && has_other_work(engine);
    Queue *queue = forks ? &engine->side_queue : &engine->main_queue;
    if (forks)
        queue->gate = engine->lists_ready;
    for (int k = 0; k < forces->bundle_count; k++)
        TRY(cp_pairs_enqueue(queue, &engine->pairs, forces->bundles[k], &engine->pass, engine->recording));
    engine->outputs.direct_rows = engine->outputs.row_count;
    if (engine->monitor.has_own_queue)
        TRY(cp_queue_flush(&engine->main_queue));
    return forks ? close_side_work(engine) : CP_OK;
}

cp_status cp_enqueue_forces(cp_engine *engine) {
    const Forces *forces = &engine->forces;
    if (engine->aside.only_places_atoms)
        return CP_OK;
    int rows = 0;
    for (int k = 0; k < forces->bundle_count; k++)
        rows += cp_pairs_max_rows(&engine->runtime, &engine->pairs, &forces->bundles[k]);
    for (int k = 0; k < forces->count; k++)
        rows += cp_reciprocal_max_rows(&forces->items[k].reciprocal);
    TRY(cp_outputs_start(&engine->runtime, &engine->outputs, engine->request.want, rows));
    engine->has_clear_sums = engine->outputs.forces;
    cp_event_release(&engine->side_done);
    engine->left_mesh.mesh = NULL;
    if (engine->joint.is_used)
        return CP_OK;
    /* The mesh's chain of short kernels ends last, so it starts first, unless the tallies need their order.
     */
    const bool is_mesh_first = engine->side_work != SIDE_NOTHING &&
                               engine->outputs.tally_kind == TALLY_NOTHING &&
                               engine->outputs.derivative_count == 0;
    if (is_mesh_first)
        TRY(enqueue_reciprocal(engine));
    /* The bonded terms come between this and the finish. A pass that waits needs its pairs first. */
    engine->owes_pairs =
        engine->mesh_needs_head_start && engine->side_done != NULL && engine->request.pace.ticket != 0;
    if (!engine->owes_pairs)
        TRY(enqueue_pairs(engine));
    return is_mesh_first ? CP_OK : enqueue_reciprocal(engine);
}

cp_status cp_enqueue_owed_forces(cp_engine *engine) {
    if (engine->joint.is_used)
        return cp_joint_enqueue(engine);
    return engine->owes_pairs ? enqueue_pairs(engine) : CP_OK;
}
