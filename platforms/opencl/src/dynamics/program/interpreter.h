/* Runs a program. The rest of its functions are public. */
#ifndef CLUSTERPAIR_DYNAMICS_PROGRAM_INTERPRETER_H
#define CLUSTERPAIR_DYNAMICS_PROGRAM_INTERPRETER_H

#include "dynamics/run.h"

cp_status cp_program_run(Run *run, const cp_integrator *integrator, int step_count, cp_error *error);

#endif
