/* The state of each replica on one device: its box, its thermostat and its step count. Kernels read them
 * there. All the parts that are made from one cp_host share its state, and take calls from one thread at a
 * time. They write the box of a cp_request and the thermostat of a cp_move through to it, if those differ. */
#ifndef CLUSTERPAIR_STATE_H
#define CLUSTERPAIR_STATE_H

#include "clusterpair/engine.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With one replica, at step 0 in the unit cube. It ignores host->state, and must outlive the parts' calls. */
cp_status cp_state_create(const cp_host *host, cp_state **state, cp_error *error);
void cp_state_destroy(cp_state *state); /* accepts NULL */

/* Ordered on the host's queue. Each cp_step_advance adds one, on the device. */
cp_status cp_state_set_step_count(cp_state *state, long long step_count, cp_error *error);

typedef struct {
    long long step_count;
    double box[3][3];
    double step_size;
    double decay; /* of a velocity in one step */
    double noise; /* the deviation that a step adds to the velocity of a unit mass */
} cp_state_values;

/* Waits for the host's queue, and reads what the device holds, in its precision. */
cp_status cp_state_read(cp_state *state, cp_state_values *values, cp_error *error);

#ifdef __cplusplus
}
#endif
#endif
