/* What one instruction computes for each degree of freedom, written as OpenCL C. */
#ifndef CLUSTERPAIR_DYNAMICS_PROGRAM_COMPUTATION_H
#define CLUSTERPAIR_DYNAMICS_PROGRAM_COMPUTATION_H

#include "clusterpair/program.h"
#include "device/pool.h"
#include "device/shared.h"
#include "device/text.h"
#include "formula/formula.h"

typedef double wide;
#include "kernels/dynamics/program/custom_work.h"

/* Whether CP_POSITION includes the displacement as an operand, and stands for it as the target. */
typedef struct {
    bool is_read, is_written;
} Displacement;

enum { TO_SUM = -1 };

typedef struct {
    int code;   /* its number in a Sequence */
    int target; /* a per-DOF value, or TO_SUM */
    int operands[CP_MAX_OPERANDS], operand_count;
    Displacement displacement;
    Formula formula;
    int uniforms[MAX_LAUNCH_UNIFORMS], uniform_count; /* the nodes that the CPU computes */
    Text source; /* the body of a function of (operands, uniforms, axis), whose mass is the inverse one */
} Computation;

/* Takes a checked instruction. The pool owns what the computation holds, in place. */
cp_status cp_computation_create(Pool *pool, const cp_instruction *given, Displacement displacement,
                                Computation *computation, cp_error *error);

bool cp_computation_reads(const Computation *computation, int operand);
/* Whether the device does the same for both, given each one's uniforms. */
bool cp_computations_match(const Computation *a, const Computation *b);
/* `values` has room for those of the formula's nodes. */
void cp_computation_find_uniforms(const Computation *computation, const double *globals, double *values,
                                  double *uniforms);

#endif
