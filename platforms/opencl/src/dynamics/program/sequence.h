/* Writes and builds the kernel for a sequence of a program's computations. */
#ifndef CLUSTERPAIR_DYNAMICS_PROGRAM_SEQUENCE_H
#define CLUSTERPAIR_DYNAMICS_PROGRAM_SEQUENCE_H

#include "device/program.h"
#include "dynamics/constraints/plan.h"
#include "dynamics/program/analysis.h"

/* A sequence holds the codes of computations, and these. */
enum { SOLVE_LENGTHS = -1, SETTLE = -2, SOLVE_VELOCITIES = -3 };

/* A mask of the stages must fit an int. */
enum { MAX_SEQUENCE = 30 };

/* All that a kernel depends on. Unused codes are zero, so that two can be compared as bytes. */
typedef struct {
    int codes[MAX_SEQUENCE], length;
    int force_terms[MAX_SEQUENCE]; /* how many parts add up to the force that each reads */
    int loads_displacements, stores_displacements;
} Sequence;

cp_status cp_sequence_build(Runtime *runtime, const Sequence *sequence, const Program *program,
                            StepCounts counts, Kernel *kernel);

#endif
