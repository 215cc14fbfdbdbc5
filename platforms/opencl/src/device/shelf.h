/* The programs that simulations leave to each other. Both functions accept a runtime without a shelf. */
#ifndef CLUSTERPAIR_DEVICE_SHELF_H
#define CLUSTERPAIR_DEVICE_SHELF_H

#include "device/program.h"

/* Gives NULL if it is not there. The pool owns a reference, since another thread may clear its place. */
cp_status cp_shelf_take(Pool *pool, const Runtime *runtime, ProgramText text, cl_program *program);
cp_status cp_shelf_put(const Runtime *runtime, ProgramText text, cl_program program);

#endif
