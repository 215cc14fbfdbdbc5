/* Creating, updating, describing and destroying an engine. */
#include "method.h"
#include "model_copy.h"
#include "state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With fewer atoms than this for each compute unit, a GPU finishes a step sooner than the host can queue it,
 * and further queues only add to the host's work. The choice changes no sum. */
enum { ATOMS_WORTH_QUEUES = 320 };

static cp_status check_setup(const cp_host *host, const cp_options *options, cp_error *error) {
    if (host->context == NULL || host->device == NULL || host->queue == NULL)
        return FAIL(error, CP_BAD_INPUT, "the host's OpenCL context, device or queue is NULL");
    if ((unsigned)host->precision > CP_DOUBLE)
        return FAIL(error, CP_BAD_INPUT, "unknown precision %d", (int)host->precision);
    if (options->part_count < 0 || options->part < 0 || options->part >= larger(options->part_count, 1))
        return FAIL(error, CP_BAD_INPUT, "there is no part %d of %d", options->part, options->part_count);
    return CP_OK;
}

static cp_status attach(cp_engine *engine, const cp_host *host, const cp_model *model) {
    Runtime *runtime = &engine->runtime;
    const cp_options *options = &engine->options;
    runtime->context = host->context;
    runtime->real_size = host->precision == CP_DOUBLE ? sizeof(double) : sizeof(float);
    runtime->mixed_size = host->precision == CP_SINGLE ? sizeof(float) : sizeof(double);
    TRY(cp_device_query(host->device, &runtime->device, runtime->error));
    TRY(cp_device_check(&runtime->device, host->precision, runtime->error));
    TRY(cp_device_choose_team(&runtime->device, options->lanes, &runtime->team, runtime->error));

    TRY(cp_queue_borrow(runtime, host->queue, &engine->host_queue));
    TRY(options->timers ? cp_queue_create(runtime, false, &engine->timers, &engine->main_queue)
                        : cp_queue_borrow(runtime, host->queue, &engine->main_queue));
    const Device *device = &runtime->device;
    const bool is_small =
        device->is_gpu && model->particle_count < ATOMS_WORTH_QUEUES * (int)device->compute_units;
    const bool has_side_queues = !options->timers && !options->single_queue && !is_small;
    TRY(cp_monitor_create(&engine->main_queue, has_side_queues, &engine->monitor));
    if (has_side_queues && uses_ewald(model) && options->part == 0)
        TRY(cp_queue_create(runtime, true, NULL, &engine->mesh_queue));
    return CP_OK;
}

static cp_status assemble(cp_engine *engine, const cp_host *host, const cp_model *model) {
    const cp_options *options = &engine->options;
    const Queue *queue = &engine->main_queue;
    TRY(attach(engine, host, model));
    TRY(cp_parameters_create(model, &engine->parameters, engine->runtime.error));

    TRY(cp_links_create(queue, model, &engine->links));
    TRY(cp_pair_list_create(queue, model, options, &engine->list));
    TRY(cp_direct_create(queue, model, options, &engine->list, &engine->links, &engine->direct));
    if (options->part == 0 && uses_mesh(model))
        TRY(cp_mesh_create(queue, model, options, false, host->fft, &engine->coulomb_mesh));
    if (options->part == 0 && model->method == CP_LJPME)
        TRY(cp_mesh_create(queue, model, options, true, host->fft, &engine->dispersion_mesh));
    /* Flags start at zero, which must be neither a pass's number nor the one before it. */
    engine->pass = (Pass){.number = 1,
                          .parameters = &engine->parameters,
                          .buffers = &engine->parameter_buffers,
                          .links = &engine->links,
                          .tallies = &engine->tallies,
                          .status = engine->monitor.status.memory};
    return cp_queue_finish(queue);
}

cp_status cp_engine_create(const cp_host *host, const cp_model *model, const cp_options *options,
                           cp_engine **engine, cp_error *error) {
    static const cp_options defaults;
    options = options != NULL ? options : &defaults;
    *engine = NULL;
    TRY(check_setup(host, options, error));
    TRY(cp_model_check(model, error));
    cp_engine *created = calloc(1, sizeof *created);
    if (created == NULL)
        return FAIL(error, CP_OUT_OF_MEMORY, "out of host memory");
    created->options = *options;
    created->runtime.error = error;
    const cp_status status = assemble(created, host, model);
    if (status == CP_OK)
        *engine = created;
    else
        cp_engine_destroy(created);
    return status;
}

void cp_engine_destroy(cp_engine *engine) {
    if (engine == NULL)
        return;
    Runtime *runtime = &engine->runtime;
    cp_queue_release(&engine->main_queue);

    cp_queue_release(&engine->mesh_queue);
    cp_monitor_release(runtime, &engine->monitor);
    cp_timers_discard(&engine->timers);
    cp_event_release(&engine->list_ready);

    cp_event_release(&engine->mesh_done);
    cp_kernel_release(&engine->collect);
    cp_buffer_release(runtime, &engine->tallies.rows);
    cp_waves_release(runtime, &engine->waves);
    cp_mesh_release(runtime, &engine->coulomb_mesh);
    cp_mesh_release(runtime, &engine->dispersion_mesh);

    cp_direct_release(runtime, &engine->direct);
    cp_pair_list_release(runtime, &engine->list);
    cp_links_release(runtime, &engine->links);
    cp_parameter_buffers_release(runtime, &engine->parameter_buffers);
    cp_parameters_free(&engine->parameters);
    cp_queue_release(&engine->host_queue);
    free(engine);
}

cp_status cp_engine_update(cp_engine *engine, const cp_model *model, cp_error *error) {
    engine->runtime.error = error;
    cp_model merged;
    TRY(cp_model_merge(&engine->parameters.model, model, &merged, error));
    TRY(cp_engine_settle(engine));
    Parameters updated;
    const cp_status status = cp_parameters_create(&merged, &updated, error);
    if (status != CP_OK) {
        cp_parameters_free(&updated);
        return status;
    }
    updated.version = engine->parameters.version;
    cp_parameters_free(&engine->parameters);
    engine->parameters = updated;
    return CP_OK;
}

void cp_engine_forget_list(cp_engine *engine) {
    engine->list.is_forgotten = true;
}

void cp_engine_describe(const cp_engine *engine, cp_description *description) {
    const Runtime *runtime = &engine->runtime;
    const PairList *list = &engine->list;
    const cp_model *model = &engine->parameters.model;
    *description = (cp_description){.lanes = runtime->team.uses_ptx         ? "ptx"
                                             : runtime->team.uses_subgroups ? "subgroup"
                                                                            : "barrier",
                                    .lane_count = runtime->team.size,
                                    .clusters = list->cluster_count,
                                    .list_radius = model->method == CP_NO_CUTOFF ? 0 : list->radius,
                                    .list_entries = list->entry_count,
                                    .list_capacity = list->capacity,
                                    .evaluations = engine->evaluations,
                                    .searches = list->searches,
                                    .list_growths = list->growths,
                                    .device_bytes = runtime->device_bytes,
                                    .timers = engine->options.timers};
    (void)snprintf(description->device, sizeof description->device, "%s", runtime->device.name);
    cp_flavour_name(model, description->flavour, sizeof description->flavour);
    memcpy(description->stage_seconds, engine->timers.seconds, sizeof description->stage_seconds);
}
