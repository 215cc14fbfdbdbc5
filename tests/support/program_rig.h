/* A simulation_rig with one program, and the pieces of such programs. */
#ifndef TESTS_PROGRAM_RIG_H
#define TESTS_PROGRAM_RIG_H

#include "simulation_rig.h"

/* The programs' own globals. They have one variable and no parameter. */
enum { TOTAL = CP_FIRST_PARAMETER, TALLY, PROGRAM_GLOBALS };

/* Formulas of three operands A, B and C, and the step size. */
enum { A, B, C, DT, DT_B, DRIFT, PUSH, KICK, CHANGE, RATE, A_B, A_B_C, PER_DOF_NODES };
extern const cp_node PER_DOF_FORMULAS[PER_DOF_NODES];

#define PER_DOF(what, result, forces, formula, a, b, c)                                                      \
    {.action = (what),                                                                                       \
     .target = (result),                                                                                     \
     .sides = {{.node_count = (formula) + 1, .nodes = PER_DOF_FORMULAS}},                                    \
     .operands = (const int[]){CP_##a, CP_##b, CP_##c},                                                      \
     .operand_count = 3,                                                                                     \
     .group = (forces)}

typedef struct {
    step_rig *rig;
    simulation_rig *host;     /* its evaluations leave the rig's forces as they are */
    cp_integrator integrator; /* as step_rig_move has it */
} program_rig;

program_rig *program_rig_open(step_rig *r, const molecules *m);
cp_status program_rig_start(program_rig *p, const cp_instruction *instructions, int count);
cp_status program_rig_run(program_rig *p, int step_count);

#endif
