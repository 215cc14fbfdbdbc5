/* A program, checked and analysed. Running it changes nothing here, so one can serve many runs. */
#ifndef CLUSTERPAIR_DYNAMICS_PROGRAM_ANALYSIS_H
#define CLUSTERPAIR_DYNAMICS_PROGRAM_ANALYSIS_H

#include "dynamics/program/computation.h"

typedef struct {
    cp_action action;
    cp_comparison comparison;
    int group;
    int result;               /* the global that it sets, or -1 */
    int *inputs, input_count; /* the globals that it reads */
    cp_expression sides[2];   /* on the CPU; the nodes are its own */
    Computation *computation; /* on the device, or NULL */

    bool needs_forces, needs_energy, needs_derivatives;
    bool outdates_forces;
    bool is_shared;       /* whether the result is the step size or a parameter, which the host must learn */
    int draws_to_reserve; /* of Gaussians, for itself and for the instructions that follow at once */

    int block; /* the instruction that opens the innermost one around it, or -1 */
    int jump;  /* where a false condition or the end of a block leads */
    /* A block's work for the device has launches of its own, so that the different kernels stay few. */
    bool ends_launch;
} Instruction;

typedef struct {
    Pool memory;
    Instruction *instructions; /* after them comes the kinetic energy, once it has been added */
    cp_instruction *given;     /* a copy of those that were analysed */
    int count, parameter_count, global_count, variable_count;
    int max_nodes, max_inputs; /* of any formula, and of any CP_SET_GLOBAL */
    unsigned empty_groups;
    bool needs_derivatives;
    bool can_reject_moves; /* it looks at the energy, and can bring back positions that it has stored */
} Program;

/* Release its memory after a failure too. */
cp_status cp_program_analyse(const cp_program_description *description, bool has_constraints,
                             Program *program, cp_error *error);
cp_status cp_program_analyse_kinetic_energy(Program *program, const cp_instruction *sum, cp_error *error);

static inline cp_program_description description_of(const Program *program) {
    return (cp_program_description){program->given,        program->count,          program->parameter_count,
                                    program->global_count, program->variable_count, program->empty_groups};
}

/* `node_values` is room for any formula's. */
bool cp_condition_holds(const Instruction *condition, const double *globals, double *node_values);

static inline bool opens_block(cp_action action) {
    return action == CP_IF || action == CP_WHILE;
}

static inline bool reads_any(const Instruction *instruction, const bool *is_marked) {
    for (int i = 0; i < instruction->input_count; i++)
        if (is_marked[instruction->inputs[i]])
            return true;
    return false;
}

static inline bool reads_random_globals(const Instruction *instruction) {
    for (int i = 0; i < instruction->input_count; i++)
        if (instruction->inputs[i] == CP_UNIFORM || instruction->inputs[i] == CP_GAUSSIAN)
            return true;
    return false;
}

/* The parameter by which this global is a derivative, or -1. */
static inline int derived_parameter(const Program *program, int global) {
    const int parameter = global - CP_FIRST_PARAMETER - program->parameter_count;
    return parameter >= 0 && parameter < program->parameter_count ? parameter : -1;
}

#endif
