/* One computation of a custom step, checked and written as OpenCL C. */
#ifndef CLUSTERPAIR_DYNAMICS_PROGRAM_COMPUTATION_H
#define CLUSTERPAIR_DYNAMICS_PROGRAM_COMPUTATION_H

#include "clusterpair/custom_step.h"
#include "device/shared.h"
#include "device/text.h"
#include "formula/formula.h"

typedef double wide;
#include "kernels/dynamics/program/custom_work.h"

typedef struct {
    cp_action action;
    int variable;
    cp_operand operands[CP_MAX_OPERANDS];
    int operand_count, global_count;
    Formula formula;
    double *values;                                   /* room for those of the formula's nodes */
    int uniforms[MAX_LAUNCH_UNIFORMS], uniform_count; /* the nodes that the CPU computes */
    Text source; /* the function formulaNUMBER(operands, uniforms, axis), whose mass is the inverse one */
} Computation;

/* Free the computation after a failure too. */
cp_status cp_computation_create(const cp_computation *given, int number, int variable_count,
                                Computation *computation, cp_error *error);
void cp_computation_free(Computation *computation);

bool cp_computation_reads(const Computation *computation, cp_operand_kind kind);
void cp_computation_find_uniforms(Computation *computation, const double *globals, double *uniforms);

#endif
