/* Keeps programs as the driver's binaries in a folder, for later processes. A file that is missing, damaged,
 * of another program or refused by the driver only means that the program is compiled again. */
#ifndef CLUSTERPAIR_DEVICE_STORE_H
#define CLUSTERPAIR_DEVICE_STORE_H

#include "device/program.h"

/* The most files that a folder gets. A program takes the place of any other with the same remainder. */
enum { STORED_PROGRAMS = 512 };

/* Gives NULL if it is not there. The pool owns the program. */
cp_status cp_store_take(const char *folder, Pool *pool, const Runtime *runtime, ProgramText text,
                        cl_program *program);
cp_status cp_store_put(const char *folder, const Runtime *runtime, ProgramText text, cl_program program);

#endif
