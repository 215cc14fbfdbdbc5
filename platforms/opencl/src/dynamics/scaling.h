/* A barostat's move on the device: its trial, and the decision. No launch waits, and all may be queued ahead.
 */
#ifndef CLUSTERPAIR_DYNAMICS_SCALING_H
#define CLUSTERPAIR_DYNAMICS_SCALING_H

#include "clusterpair/evaluation.h"
#include "device/state.h"
#include "dynamics/coordinates.h"

typedef struct {
    Coordinates atoms;
    cp_state *state;
    Kernel weigh, scale, judge;
    Buffer table, saved;
    Buffer record; /* a MoveRecord */
    int large_count, molecule_count;
} Scaler;

/* `molecule_of_atom` numbers the molecules from 0 to molecule_count - 1, for each place of the buffers. */
cp_status cp_scaling_create(const Coordinates *atoms, cp_state *state, const int *molecule_of_atom,
                            int molecule_count, Scaler *scaler, cp_error *error);

/* A move starts with this, which keeps the positions, the box, and the energy and the forces in `sums`. A
 * count or a stride of 0 there means that an evaluation leaves none. */
cp_status cp_scaling_save(Scaler *scaler, const cp_buffers *sums, cp_error *error);
/* Sets the box, and multiplies each molecule's centre by the factors. The molecule keeps its shape. */
cp_status cp_scaling_apply(Scaler *scaler, const Box *box, const double factors[3], cp_error *error);
/* Records the outcome. A rejection brings back the positions, the box and the forces, bit for bit, but the
 * state's mirror keeps the trial's box. This fills in the rule's results. */
cp_status cp_scaling_judge(Scaler *scaler, const cp_buffers *sums, Rule rule, cp_error *error);

#endif
