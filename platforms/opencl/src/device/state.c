#include "device/state.h"

#include "device/pinned.h"

#include <stdlib.h>
#include <string.h>

/* A value must last until the queue has copied it, so each is staged behind the one before. Only when this
 * room is spent, after a thousand boxes or more, does the CPU make sure that they have all left. */
enum { STAGING_BYTES = 1024 * sizeof(Box) };

struct cp_state {
    cp_precision precision;
    Runtime runtime;
    Queue queue;
    Buffer blocks;
    Pinned staging;
    size_t staged_bytes;
    /* As last sent. The device may change the step count, which therefore has no mirror. */
    Thermostat thermostat;
    Box box;
};

/* Places in a block, whose numbers have the device's precision. */
enum { THERMOSTAT_PLACE = offsetof(StateBlock, thermostat) };

static size_t narrowed_bytes(size_t bytes, size_t number_size) {
    return bytes / sizeof(double) * number_size;
}

static size_t box_place(const Runtime *runtime) {
    return THERMOSTAT_PLACE + narrowed_bytes(sizeof(Thermostat), runtime->mixed_size);
}

static cp_status send(cp_state *state, size_t place, const void *value, size_t bytes) {
    if (state->staged_bytes + bytes > STAGING_BYTES) {
        TRY(cp_queue_finish(&state->queue));
        state->staged_bytes = 0;
    }
    void *staged = memcpy((char *)state->staging.data + state->staged_bytes, value, bytes);
    state->staged_bytes += bytes;
    return cp_buffer_send(&state->queue, &state->blocks, place, bytes, staged);
}

/* `mirror` and `values` are structures of doubles. */
static cp_status update(cp_state *state, size_t place, size_t number_size, void *mirror, const void *values,
                        size_t bytes) {
    if (memcmp(mirror, values, bytes) == 0)
        return CP_OK;
    float narrowed[sizeof(StateBlock) / sizeof(float)];
    cp_narrow(values, bytes / sizeof(double), number_size, narrowed);
    TRY(send(state, place, narrowed, narrowed_bytes(bytes, number_size)));
    memcpy(mirror, values, bytes);
    return CP_OK;
}

cp_status cp_state_set_box(cp_state *state, const Box *box, cp_error *error) {
    state->runtime.error = error;
    return update(state, box_place(&state->runtime), state->runtime.real_size, &state->box, box, sizeof *box);
}

cp_status cp_state_set_thermostat(cp_state *state, const Thermostat *thermostat, cp_error *error) {
    state->runtime.error = error;
    return update(state, THERMOSTAT_PLACE, state->runtime.mixed_size, &state->thermostat, thermostat,
                  sizeof *thermostat);
}

cp_status cp_state_set_step_count(cp_state *state, long long step_count, cp_error *error) {
    state->runtime.error = error;
    return send(state, offsetof(StateBlock, step_count), &step_count, sizeof step_count);
}

static cp_status set_up(cp_state *state, const cp_host *host, cp_error *error) {
    Runtime *runtime = &state->runtime;
    state->precision = host->precision;
    TRY(cp_runtime_create(host, CP_LANES_BARRIER, runtime, error));
    TRY(cp_queue_borrow(runtime, host->queue, &state->queue));
    TRY(cp_pinned_reserve(&state->queue, &state->staging, STAGING_BYTES));
    TRY(cp_buffer_reserve_zeroed(&state->queue, &state->blocks,
                                 box_place(runtime) + narrowed_bytes(sizeof(Box), runtime->real_size)));
    return cp_state_set_box(state, &(Box){IDENTITY, IDENTITY}, error);
}

cp_status cp_state_create(const cp_host *host, cp_state **state, cp_error *error) {
    TRY(ALLOCATE(error, *state, 1));
    const cp_status status = set_up(*state, host, error);
    if (status != CP_OK) {
        cp_state_destroy(*state);
        *state = NULL;
    }
    return status;
}

void cp_state_destroy(cp_state *state) {
    if (state == NULL)
        return;
    cp_pinned_release(&state->queue, &state->staging);
    cp_queue_release(&state->queue);
    cp_buffer_release(&state->runtime, &state->blocks);
    free(state);
}

cp_status cp_state_check(const cp_host *host, cp_error *error) {
    const cp_state *state = host->state;
    REQUIRE(state != NULL, "the host has no state");
    REQUIRE(state->queue.handle == host->queue && state->precision == host->precision,
            "the host's state was made for another queue or precision");
    return CP_OK;
}

const Buffer *cp_state_blocks(const cp_state *state) {
    return &state->blocks;
}

cp_status cp_state_read(cp_state *state, cp_state_values *values, cp_error *error) {
    const Runtime *runtime = &state->runtime;
    state->runtime.error = error;
    char bytes[sizeof(StateBlock)];
    TRY(cp_buffer_read(&state->queue, &state->blocks, 0, state->blocks.bytes, bytes));
    double t[sizeof(Thermostat) / sizeof(double)], v[sizeof(Triangle) / sizeof(double)];
    cp_widen(bytes + THERMOSTAT_PLACE, COUNT_OF(t), runtime->mixed_size, t);
    cp_widen(bytes + box_place(runtime), COUNT_OF(v), runtime->real_size, v);
    Thermostat thermostat;
    memcpy(&thermostat, t, sizeof thermostat);
    *values = (cp_state_values){.box = {{v[0]}, {v[1], v[2]}, {v[3], v[4], v[5]}},
                                .step_size = thermostat.step_size,
                                .decay = thermostat.decay,
                                .noise = thermostat.noise};
    memcpy(&values->step_count, bytes + offsetof(StateBlock, step_count), sizeof values->step_count);
    return CP_OK;
}
