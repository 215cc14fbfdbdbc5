/* The state of a run on one device: its box, its thermostat and its halt. Kernels read them
 * there. All the parts that are made from one cp_host share its state, and take calls from one thread at a
 * time. */
#ifndef CLUSTERPAIR_DEVICE_STATE_H
#define CLUSTERPAIR_DEVICE_STATE_H

#include "device/buffer.h"
#include "device/rehearsal.h"

struct cp_state {
    Runtime *runtime;
    Buffer block; /* a StateBlock, which only work that is ordered with the host's queue may read */
    /* As last sent or noted. */
    Thermostat thermostat;
    Box box;
    Rehearsal rehearsal;
};

/* In the unit cube. The runtime owns it. */
cp_status cp_state_create(Runtime *runtime, cp_state **state);

/* Refuses a state that is NULL, or for another queue or precision. */
cp_status cp_state_check(const cp_state *state, const Runtime *runtime, cp_error *error);

/* Launches that are queued later see the new value, and earlier ones the old. An unchanged box or thermostat
 * costs nothing. */
cp_status cp_state_set_box(cp_state *state, const Box *box, cp_error *error);
cp_status cp_state_set_thermostat(cp_state *state, const Thermostat *thermostat, cp_error *error);

/* Tells the mirror that a kernel sets this box. */
static inline void cp_state_note_box(cp_state *state, const Box *box) {
    state->box = *box;
}

#endif
