/* Merges the seats' like commands into launches. Each seat's keep their order. */
#include "device/batch/state.h"

#include <string.h>

/* Words for each work-item of the longest transfer in a launch. */
enum { TRANSFER_WORDS = 8 };

static const Command *next_command(const Seat *seat) {
    return (const Command *)(seat->records + seat->next);
}

static const unsigned char *data_of(const Command *command) {
    return (const unsigned char *)(command + 1);
}

static bool are_alike(const Command *a, const Command *b) {
    const size_t place = a->shape.row_bytes;
    return memcmp(&a->shape, &b->shape, sizeof a->shape) == 0 &&
           memcmp(data_of(a) + place, data_of(b) + place, common_bytes(&a->shape)) == 0;
}

/* If some seats have further commands, such as a barostat's, theirs come first, and the rest then merge. */
static const Seat *busiest_seat(const Track *track) {
    const Seat *busiest = track->seats;
    for (const Seat *seat = busiest; seat < track->seats + track->seat_count; seat++)
        busiest = seat->command_count > busiest->command_count ? seat : busiest;
    return busiest;
}

static bool is_transfer(const Shape *shape, int kind) {
    return shape->kernel == NULL && shape->transfer_kind == kind;
}

/* Lists the seats whose next command is like this one, as many as the round has room for. */
static size_t gather_alike(Track *track, const Command *model) {
    const Round *round = open_round(track);
    const bool sends = is_transfer(&model->shape, TRANSFER_SEND),
               fetches = is_transfer(&model->shape, TRANSFER_FETCH);
    size_t count = 0, outgoing = round->outgoing_end + row_aligned(common_bytes(&model->shape)),
           incoming = round->incoming_end;
    for (Seat *seat = track->seats; seat < track->seats + track->seat_count; seat++) {
        const Command *own = next_command(seat);
        if (seat->command_count == 0 || !are_alike(model, own))
            continue;
        outgoing += own->shape.row_bytes + (sends ? row_aligned(own->bytes) : 0);
        incoming += fetches ? own->bytes : 0;
        if (outgoing > OUTGOING_BYTES || incoming > INCOMING_BYTES ||
            (fetches && round->delivery_count + count == ROUND_DELIVERIES))
            break;
        track->batch->alike[count++] = seat;
    }
    return round->launch_count < ROUND_LAUNCHES ? count : 0;
}

static size_t post(Round *round, const void *data, size_t bytes) {
    const size_t place = round->outgoing_end;
    memcpy((char *)round->post.data + place, data, bytes);
    round->outgoing_end += row_aligned(bytes);
    return place;
}

static TransferRow plan_transfer(Round *round, Seat *seat, const Command *command) {
    TransferRow row = {(Offset)command->shape.transfer_kind, command->place, 0,
                       command->bytes / sizeof(cl_uint)};
    if (row.kind == TRANSFER_SEND) {
        row.mail_place = post(round, data_of(command), command->bytes);
    } else if (row.kind == TRANSFER_FETCH) {
        row.mail_place = OUTGOING_BYTES + round->incoming_end;
        round->deliveries[round->delivery_count++] =
            (Delivery){seat, command->destination, row.mail_place, command->bytes};
        round->incoming_end += command->bytes;
    }
    return row;
}

static void add_launch(Track *track, size_t count) {
    Round *round = open_round(track);
    const Command *model = next_command(track->batch->alike[0]);
    Merged *launch = &round->launches[round->launch_count++];
    const size_t row_bytes = model->shape.row_bytes;
    *launch = (Merged){.shape = model->shape, .seat_count = count, .first_delivery = round->delivery_count};
    launch->common_place = post(round, data_of(model) + row_bytes, common_bytes(&model->shape));
    launch->first_row = (cl_uint)round->outgoing_end;
    round->outgoing_end += count * row_bytes;
    for (size_t k = 0; k < count; k++) {
        Seat *seat = track->batch->alike[k];
        const Command *own = next_command(seat);
        char *row = (char *)round->post.data + launch->first_row + k * row_bytes;
        if (own->shape.kernel != NULL) {
            memcpy(row, data_of(own), row_bytes);
        } else {
            const TransferRow transfer = plan_transfer(round, seat, own);
            memcpy(row, &transfer, sizeof transfer);
            const int groups = (int)(transfer.words / TRANSFER_WORDS / GROUP_SIZE) + 1;
            launch->shape.groups = larger(launch->shape.groups, groups);
        }
        seat->next += own->record_bytes;
        if (--seat->command_count == 0)
            seat->next = seat->end = 0;
    }
    launch->delivery_end = round->delivery_count;
}

static cp_status merge(Track *track) {
    for (const Seat *seat = busiest_seat(track); seat->command_count > 0; seat = busiest_seat(track)) {
        const size_t count = gather_alike(track, next_command(seat));
        if (count > 0)
            add_launch(track, count);
        else
            TRY(cp_track_submit(track));
    }
    return CP_OK;
}

cp_status cp_batch_merge(Batch *batch) {
    for (int k = 0; k < batch->track_count; k++)
        TRY(merge(&batch->tracks[k]));
    return CP_OK;
}

cp_status cp_batch_flush(Batch *batch) {
    for (int k = 0; k < batch->track_count; k++) {
        TRY(merge(&batch->tracks[k]));
        TRY(cp_track_submit(&batch->tracks[k]));
    }
    return CP_OK;
}

cp_status cp_batch_finish(Batch *batch) {
    TRY(cp_batch_flush(batch));
    for (int k = 0; k < batch->track_count; k++)
        TRY(cp_queue_finish(&batch->tracks[k].queue));
    return CP_OK;
}
