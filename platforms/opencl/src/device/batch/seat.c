/* Records a seat's commands. */
#include "device/batch/state.h"

#include <string.h>

/* The command is counted once the caller has filled it in. */
static cp_status start_command(const Runtime *runtime, size_t data_bytes, Command **command) {
    Seat *seat = runtime->seat;
    const size_t most = seat->end + sizeof **command + row_aligned(data_bytes);
    TRY(IN_BATCH(seat->batch, CP_OK, runtime->error));
    if (most > seat->capacity) {
        unsigned char *records = realloc(seat->records, 2 * most);
        if (records == NULL)
            return OUT_OF_MEMORY(runtime->error);
        seat->records = records;
        seat->capacity = 2 * most;
    }
    *command = (Command *)(seat->records + seat->end);
    return CP_OK;
}

static void count_command(Seat *seat, Command *command, size_t data_bytes) {
    command->record_bytes = sizeof *command + row_aligned(data_bytes);
    seat->end += command->record_bytes;
    seat->command_count++;
}

cp_status cp_seat_launch(const Runtime *runtime, const Kernel *kernel, int groups,
                         const Argument *arguments) {
    size_t most = ROW_ALIGNMENT;
    for (const Argument *each = arguments; each->value != NULL; each++)
        most += each->bytes + ROW_ALIGNMENT;
    Command *command = NULL;
    TRY(start_command(runtime, most, &command));
    Shape shape = {
        .kernel = kernel->handle, .name = kernel->name, .group_size = kernel->group_size, .groups = groups};
    unsigned char *data = (unsigned char *)(command + 1);
    unsigned end = 0;
    int common_count = 0;
    while (common_count < MAX_COMMON_ARGUMENTS && arguments[common_count].is_common)
        common_count++;
    for (const Argument *each = arguments + common_count; each->value != NULL; each++) {
        const unsigned bytes = (unsigned)cp_argument_bytes(runtime, each), place = argument_place(end, bytes);
        cp_argument_write(runtime, each, data + place);
        end = place + bytes;
    }
    end = shape.row_bytes = (unsigned)row_aligned(end);
    for (int k = 0; k < common_count; end += shape.common_bytes[k++]) {
        shape.common_bytes[k] = (unsigned)cp_argument_bytes(runtime, &arguments[k]);
        cp_argument_write(runtime, &arguments[k], data + end);
    }
    *command = (Command){.shape = shape};
    count_command(runtime->seat, command, end);
    return CP_OK;
}

static cp_status record_transfer(const Runtime *runtime, int kind, Command transfer, const void *sent) {
    const size_t data_bytes = sent != NULL ? transfer.bytes : 0;
    Command *command = NULL;
    TRY(start_command(runtime, data_bytes, &command));
    *command = transfer;
    command->shape = (Shape){.transfer_kind = kind, .row_bytes = sizeof(TransferRow)};
    if (sent != NULL)
        memcpy(command + 1, sent, data_bytes);
    count_command(runtime->seat, command, data_bytes);
    return CP_OK;
}

cp_status cp_seat_clear(const Runtime *runtime, cl_mem memory, size_t bytes) {
    return record_transfer(runtime, TRANSFER_CLEAR, (Command){.place = arena_place(memory), .bytes = bytes},
                           NULL);
}

static bool fits_mail(size_t offset, size_t bytes) {
    return bytes <= MAX_POSTED_BYTES && (offset | bytes) % sizeof(cl_uint) == 0;
}

static cp_status write_directly(const Seat *seat, size_t place, size_t bytes, const void *data) {
    TRY(cp_batch_flush(seat->batch));
    return cp_buffer_write(&seat->track->queue, &seat->batch->arena, place, bytes, data);
}

cp_status cp_seat_send(const Runtime *runtime, cl_mem memory, size_t offset, size_t bytes, const void *data) {
    Batch *batch = runtime->seat->batch;
    const size_t place = arena_place(memory) + offset;
    if (fits_mail(offset, bytes))
        return record_transfer(runtime, TRANSFER_SEND, (Command){.place = place, .bytes = bytes}, data);
    return IN_BATCH(batch, write_directly(runtime->seat, place, bytes, data), runtime->error);
}

static cp_status read_directly(const Seat *seat, size_t place, size_t bytes, void *data) {
    TRY(cp_batch_flush(seat->batch));
    return cp_buffer_read(&seat->track->queue, &seat->batch->arena, place, bytes, data);
}

cp_status cp_seat_fetch(const Runtime *runtime, cl_mem memory, size_t offset, size_t bytes, void *data,
                        FetchNumber *number) {
    Seat *seat = runtime->seat;
    const size_t place = arena_place(memory) + offset;
    if (fits_mail(offset, bytes)) {
        TRY(record_transfer(runtime, TRANSFER_FETCH,
                            (Command){.place = place, .bytes = bytes, .destination = data}, NULL));
        *number = ++seat->fetched;
        return CP_OK;
    }
    /* The others first record what they would merge with this seat's commands. */
    if (seat->batch->running == seat)
        cp_batch_yield(seat, SEAT_WAITING);
    TRY(cp_seat_await_all(seat, runtime->error));
    *number = seat->delivered;
    return IN_BATCH(seat->batch, read_directly(seat, place, bytes, data), runtime->error);
}

static cp_status await_alone(Batch *batch, const Seat *seat) {
    TRY(cp_batch_flush(batch));
    return cp_seat_receive(seat);
}

cp_status cp_seat_await(Seat *seat, FetchNumber number, cp_error *error) {
    Batch *batch = seat->batch;
    if (seat->delivered >= number)
        return CP_OK;
    seat->awaited = number;
    if (batch->running != seat)
        return IN_BATCH(batch, await_alone(batch, seat), error);
    cp_batch_yield(seat, SEAT_WAITING);
    return IN_BATCH(batch, CP_OK, error);
}

cp_status cp_seat_await_all(Seat *seat, cp_error *error) {
    return cp_seat_await(seat, seat->fetched, error);
}
