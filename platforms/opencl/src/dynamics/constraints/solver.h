/* Lends the constraints of a cp_step to kernels that solve its small shapes themselves. */
#ifndef CLUSTERPAIR_DYNAMICS_CONSTRAINTS_SOLVER_H
#define CLUSTERPAIR_DYNAMICS_CONSTRAINTS_SOLVER_H

#include "device/launch.h"
#include "dynamics/constraints/plan.h"

static inline Argument step_scalars(const Runtime *runtime, const StepWork *work) {
    return MIXED_SCALARS(runtime, *work);
}

/* The scalars and the buffer that shapes.cl and momentum.cl work from. */
typedef struct {
    StepWork work;
    cl_mem tables;
    bool knows_momentum; /* when it was lent */
} Loan;

cp_status cp_step_lend(cp_step *step, double tolerance, Loan *loan, cp_error *error);

/* Call it after each launch. It turns the loan's slots of the momentum. */
cp_status cp_step_note_launch(cp_step *step, Loan *loan, bool left_momentum);

#endif
