/* A barostat's move on the device: its trial, and the decision. No launch waits, and all may be queued ahead.
 */
#ifndef CLUSTERPAIR_DYNAMICS_SCALING_H
#define CLUSTERPAIR_DYNAMICS_SCALING_H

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

/* Where an evaluation has left its energy, or a share of it. There may be no cells. */
typedef struct {
    cl_mem cells;
    int count;
} EnergyCells;

/* `molecule_of_atom` numbers the molecules from 0 to molecule_count - 1, for each place of the buffers. */
cp_status cp_scaling_create(const Coordinates *atoms, cp_state *state, const int *molecule_of_atom,
                            int molecule_count, Scaler *scaler, cp_error *error);

/* A move starts with this, which keeps the positions, the box and the energy. */
cp_status cp_scaling_save(Scaler *scaler, EnergyCells energy, cp_error *error);
/* Sets the box, and multiplies each molecule's centre by the factors. The molecule keeps its shape. */
cp_status cp_scaling_apply(Scaler *scaler, const Box *box, const double factors[3], cp_error *error);
/* Records the outcome. A rejection brings back the positions and the box, bit for bit, but the state's mirror
 * keeps the trial's box. This fills in the rule's counts. */
cp_status cp_scaling_judge(Scaler *scaler, EnergyCells energy, Rule rule, cp_error *error);

#endif
