#include "device/state.h"

#include "device/outbox.h"

#include <string.h>

/* Places in a block, whose numbers have the device's precision. */
enum { THERMOSTAT_PLACE = offsetof(StateBlock, thermostat) };

static size_t narrowed_bytes(size_t bytes, size_t number_size) {
    return bytes / sizeof(double) * number_size;
}

static size_t box_place(const Runtime *runtime) {
    return THERMOSTAT_PLACE + narrowed_bytes(sizeof(Thermostat), runtime->mixed_size);
}

/* `mirror` and `values` are structures of doubles. */
static cp_status update(cp_state *state, size_t place, size_t number_size, void *mirror, const void *values,
                        size_t bytes) {
    if (memcmp(mirror, values, bytes) == 0)
        return CP_OK;
    TRY(cp_outbox_send(&state->runtime->queue, &state->block, place, bytes / sizeof(double), number_size,
                       values));
    memcpy(mirror, values, bytes);
    return CP_OK;
}

cp_status cp_state_set_box(cp_state *state, const Box *box, cp_error *error) {
    state->runtime->error = error;
    return update(state, box_place(state->runtime), state->runtime->real_size, &state->box, box, sizeof *box);
}

cp_status cp_state_set_thermostat(cp_state *state, const Thermostat *thermostat, cp_error *error) {
    state->runtime->error = error;
    return update(state, THERMOSTAT_PLACE, state->runtime->mixed_size, &state->thermostat, thermostat,
                  sizeof *thermostat);
}

cp_status cp_state_create(Runtime *runtime, cp_state **state) {
    TRY(ALLOCATE_FOR(runtime, *state, 1));
    (*state)->runtime = runtime;
    runtime->rehearsal = &(*state)->rehearsal;
    TRY(cp_buffer_reserve_zeroed(&runtime->queue, &(*state)->block,
                                 box_place(runtime) + narrowed_bytes(sizeof(Box), runtime->real_size)));
    return cp_state_set_box(*state, &(Box){IDENTITY, IDENTITY}, runtime->error);
}

cp_status cp_state_check(const cp_state *state, const Runtime *runtime, cp_error *error) {
    REQUIRE(state != NULL, "the host has no state");
    const Runtime *own = state->runtime;
    REQUIRE(own->queue.handle == runtime->queue.handle && own->real_size == runtime->real_size &&
                own->mixed_size == runtime->mixed_size,
            "the host's state was made for another queue or precision");
    return CP_OK;
}
