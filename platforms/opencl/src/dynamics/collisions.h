/* Andersen's thermostat. */
#ifndef CLUSTERPAIR_DYNAMICS_COLLISIONS_H
#define CLUSTERPAIR_DYNAMICS_COLLISIONS_H

#include "dynamics/constraints/solver.h"

/* A zeroed one has no groups yet. */
typedef struct {
    Buffer groups;
    Kernel kernel;
    cp_collisions owed; /* to the next move */
    bool is_owed;
    bool follows_drift_removal; /* that was owed to the move already */
} Collider;

/* Gives the move the collisions that it is owed, or makes them now. */
cp_status cp_collider_join_move(struct cp_simulation *run, cp_move *move, cp_error *error);

#endif
