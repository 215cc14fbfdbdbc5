#include "device/batch/state.h"

static cp_status lay_track(Batch *batch, Track *track, int first_seat, int end_seat) {
    Runtime *runtime = &batch->runtime;
    track->batch = batch;
    track->seats = batch->seats + first_seat;
    track->seat_count = end_seat - first_seat;
    for (int k = first_seat; k < end_seat; k++)
        batch->seats[k] = (Seat){.batch = batch, .track = track};
    TRY(cp_queue_create(runtime, false, NULL, &track->queue));
    for (int k = 0; k < ROUND_COUNT; k++) {
        TRY(cp_pinned_reserve(&track->queue, &track->rounds[k].post, OUTGOING_BYTES + INCOMING_BYTES));
        TRY(cp_buffer_reserve(runtime, &track->rounds[k].mail, OUTGOING_BYTES + INCOMING_BYTES));
    }
    return CP_OK;
}

static void release_track(Track *track) {
    cp_queue_release(&track->queue);
    for (Round *round = track->rounds; round < track->rounds + ROUND_COUNT; round++)
        for (int k = 0; k < round->launch_count; k++)
            cp_event_release(&round->launches[k].arrival);
    for (int k = 0; k < track->seat_count; k++)
        free(track->seats[k].records);
}

static cp_status create(const cp_host *host, int track_count, Batch *batch) {
    Runtime *runtime = &batch->runtime;
    cp_error *error = &batch->error;
    cl_int code = CL_SUCCESS;
    batch->host = (cp_host){.context = host->context, .device = host->device, .precision = host->precision};
    batch->host.queue = clCreateCommandQueue(host->context, host->device, 0, &code);
    TRY(cp_check_opencl(error, code, "clCreateCommandQueue"));
    TRY(cp_runtime_create(&batch->host, CP_LANES_BEST, runtime, error));
    TRY(ALLOCATE_FOR(runtime, batch->seats, batch->seat_count));
    TRY(ALLOCATE_FOR(runtime, batch->alike, batch->seat_count));
    TRY(ALLOCATE_FOR(runtime, batch->tracks, track_count));
    batch->track_count = track_count;
    for (int k = 0; k < track_count; k++)
        TRY(lay_track(batch, &batch->tracks[k], k * batch->seat_count / track_count,
                      (k + 1) * batch->seat_count / track_count));
    const char *const sources[] = {cp_source_device_transfer};
    const Export exports[] = {{"transfer", &batch->transfer}};
    return cp_build(runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)});
}

cp_status cp_batch_create(const cp_host *host, int seat_count, int track_count, Batch **batch,
                          cp_error *error) {
    *batch = NULL;
    REQUIRE(seat_count > 0 && seat_count <= MAX_SEATS, "a batch has 1 to %d seats, not %d", MAX_SEATS,
            seat_count);
    Batch *created = calloc(1, sizeof *created);
    if (created == NULL)
        return OUT_OF_MEMORY(error);
    created->seat_count = seat_count;
    const cp_status status =
        IN_BATCH(created, create(host, smaller(track_count, seat_count), created), error);
    if (status == CP_OK)
        *batch = created;
    else
        cp_batch_destroy(created);
    return status;
}

void cp_batch_destroy(Batch *batch) {
    if (batch == NULL)
        return;
    for (int k = 0; k < batch->track_count; k++)
        release_track(&batch->tracks[k]);
    cp_batch_forget_holes(batch);
    cp_runtime_release(&batch->runtime);
    if (batch->host.queue != NULL)
        (void)clReleaseCommandQueue(batch->host.queue);
    free(batch);
}

cp_host cp_batch_host(Batch *batch, int seat) {
    cp_host host = batch->host;
    host.seat = &batch->seats[seat];
    return host;
}

cl_uint cp_seat_units(const Seat *seat) {
    return (cl_uint)divide_up((int)seat->batch->runtime.device.compute_units, seat->batch->seat_count);
}

cp_status cp_batch_conclude(Batch *batch, cp_status status, cp_error *error) {
    if (batch->failure == CP_OK)
        batch->failure = status;
    if (batch->failure != CP_OK)
        *error = batch->error;
    return batch->failure;
}
