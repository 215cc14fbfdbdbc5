/* Queues a round's launches behind one upload, and hands what they have fetched to the seats. */
#include "device/batch/state.h"

#include <string.h>

static cp_status enqueue_launch(Track *track, const Round *round, const Merged *launch) {
    const Batch *batch = track->batch;
    const Shape *shape = &launch->shape;
    Queue *queue = &track->queue;
    const Grid grid = {shape->groups, (int)launch->seat_count};
    if (shape->kernel == NULL)
        return cp_launch_grid(
            queue, &batch->transfer, grid, NULL,
            (const Argument[]){BUFFER(batch->arena), BUFFER(round->mail), AS_IS(launch->first_row), {0}});
    enum { FIXED = 5 }; /* BATCH_PARAMETERS */
    Argument arguments[FIXED + MAX_COMMON_ARGUMENTS + 1] = {BUFFER(batch->arena), BUFFER(batch->arena),
                                                            BUFFER(round->mail), AS_IS(launch->first_row),
                                                            AS_IS(shape->row_bytes)};
    const char *common = (const char *)round->post.data + launch->common_place;
    for (int k = 0; k < MAX_COMMON_ARGUMENTS && shape->common_bytes[k] > 0;
         common += shape->common_bytes[k++])
        arguments[FIXED + k] = (Argument){common, shape->common_bytes[k], shape->common_bytes[k], false};
    return cp_launch_grid(queue, &(Kernel){shape->kernel, shape->name, shape->group_size}, grid, NULL,
                          arguments);
}

static cp_status enqueue_download(Track *track, Round *round, Merged *launch) {
    const Delivery *first = &round->deliveries[launch->first_delivery],
                   *last = &round->deliveries[launch->delivery_end - 1];
    return CHECK_CL(&track->batch->error, clEnqueueReadBuffer, track->queue.handle, round->mail.memory,
                    CL_FALSE, first->place, last->place + last->bytes - first->place,
                    (char *)round->post.data + first->place, 0, NULL, &launch->arrival);
}

/* The oldest round must have been submitted. */
static cp_status settle_next_launch(Track *track) {
    Round *round = &track->rounds[track->oldest_round % ROUND_COUNT];
    Merged *launch = &round->launches[round->settled++];
    if (round->settled == round->launch_count)
        track->oldest_round++;
    if (launch->arrival != NULL)
        TRY_CL(&track->batch->error, clWaitForEvents, 1, &launch->arrival);
    cp_event_release(&launch->arrival);
    for (int k = launch->first_delivery; k < launch->delivery_end; k++) {
        const Delivery *each = &round->deliveries[k];
        memcpy(each->destination, (const char *)round->post.data + each->place, each->bytes);
        each->seat->delivered++;
    }
    return CP_OK;
}

cp_status cp_track_submit(Track *track) {
    Queue *queue = &track->queue;
    Round *round = open_round(track);
    if (round->launch_count == 0)
        return CP_OK;
    TRY(cp_pinned_send(queue, &round->post, &round->mail, round->outgoing_end));
    for (Merged *launch = round->launches; launch < round->launches + round->launch_count; launch++) {
        TRY(enqueue_launch(track, round, launch));
        if (launch->delivery_end > launch->first_delivery)
            TRY(enqueue_download(track, round, launch));
    }
    TRY(cp_queue_flush(queue));

    track->open_round++;
    while (track->open_round - track->oldest_round == ROUND_COUNT)
        TRY(settle_next_launch(track));
    round = open_round(track);
    round->outgoing_end = round->incoming_end = 0;
    round->launch_count = round->delivery_count = round->settled = 0;
    return cp_pinned_await(&track->batch->runtime, &round->post);
}

cp_status cp_seat_receive(const Seat *seat) {
    while (seat->delivered < seat->awaited)
        TRY(settle_next_launch(seat->track));
    return CP_OK;
}
