/* One attempt at an evaluation, as the stages see it. An evaluation takes a second pass if its lists were
 * stale. */
#ifndef CLUSTERPAIR_ATOMS_PASS_H
#define CLUSTERPAIR_ATOMS_PASS_H

#include "atoms/outputs.h"

typedef struct {
    cl_ulong number;
    Box box;
    cl_mem host_positions, status;
    Outputs *outputs;
    bool adds_cutoff_steps; /* to the forces and the virial of TALLY_DETAILS; see cutoff_step.cl */
} Pass;

#endif
