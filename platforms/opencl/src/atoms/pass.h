/* One attempt at an evaluation, as the stages see it. An evaluation takes a second pass if its lists were
 * stale. */
#ifndef CLUSTERPAIR_ATOMS_PASS_H
#define CLUSTERPAIR_ATOMS_PASS_H

#include "atoms/outputs.h"

typedef struct {
    cl_ulong number;
    Box box; /* what the state has, in full precision; without periodicity the unit cube */
    cl_mem host_positions, status, states;
    Outputs *outputs;
    bool adds_cutoff_steps; /* to the forces and the virial of TALLY_DETAILS; see cutoff_step.cl */
} Pass;

#endif
