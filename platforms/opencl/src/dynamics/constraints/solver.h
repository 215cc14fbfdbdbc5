/* What a cp_step is made of. It lends its constraints to kernels that solve its small shapes themselves. */
#ifndef CLUSTERPAIR_DYNAMICS_CONSTRAINTS_SOLVER_H
#define CLUSTERPAIR_DYNAMICS_CONSTRAINTS_SOLVER_H

#include "device/state.h"
#include "device/variants.h"
#include "dynamics/constraints/watch.h"
#include "dynamics/coordinates.h"

/* What tells one program of the step from another. */
typedef struct {
    int scheme, has_pairs, longest_chain;
} StepVariant;

/* It starts with its first three members. Kernels are compiled when they are first needed. */
struct cp_step {
    Coordinates atoms;
    const cp_topology *topology;
    cp_state *state;

    bool is_planned;
    Buffer tables;
    StepWork constants; /* what every launch starts from */
    Variant *variants;
    Watch watch;
    int momentum_slot;
    /* A move that removes the drift leaves the momentum for the next. Whoever else changes the velocities
     * clears this. */
    bool knows_momentum;
};

static inline Argument step_scalars(const Runtime *runtime, const StepWork *work) {
    return MIXED_SCALARS(runtime, *work);
}

/* The scalars with which shapes.cl and momentum.cl work on the tables. */
cp_status cp_step_lend(cp_step *step, double tolerance, StepWork *loan, cp_error *error);

/* Call it after each launch. It turns the loan's slots of the momentum. */
cp_status cp_step_note_launch(cp_step *step, StepWork *loan, bool left_momentum);

#endif
