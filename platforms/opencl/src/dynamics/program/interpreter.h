/* A program's life in a run. The rest of its functions are public. */
#ifndef CLUSTERPAIR_DYNAMICS_PROGRAM_INTERPRETER_H
#define CLUSTERPAIR_DYNAMICS_PROGRAM_INTERPRETER_H

#include "dynamics/run.h"

/* Adds it to the run's list. */
cp_status cp_program_create(Run *run, const cp_program_description *description,
                            const cp_program_callbacks *callbacks, cp_program **program, cp_error *error);
void cp_programs_destroy(cp_program *first); /* a whole list */

cp_status cp_program_run(Run *run, const cp_integrator *integrator, int step_count, cp_error *error);

#endif
