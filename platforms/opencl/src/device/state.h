/* The state block as the engine's parts see it. */
#ifndef CLUSTERPAIR_DEVICE_STATE_H
#define CLUSTERPAIR_DEVICE_STATE_H

#include "clusterpair/state.h"
#include "device/buffer.h"

/* Refuses a host that has no state, or one for another queue or precision. */
cp_status cp_state_check(const cp_host *host, cp_error *error);

/* The blocks, for a kernel's state_of(). Only work that is ordered with the host's queue may read them. */
const Buffer *cp_state_blocks(const cp_state *state);

/* Launches that are queued later see the new value, and earlier ones the old. An unchanged one costs nothing.
 */
cp_status cp_state_set_box(cp_state *state, const Box *box, cp_error *error);
cp_status cp_state_set_thermostat(cp_state *state, const Thermostat *thermostat, cp_error *error);

#endif
