/* One attempt at an evaluation, as the stages see it. An evaluation takes a second pass if its list was
 * stale. */
#ifndef CLUSTERPAIR_PASS_H
#define CLUSTERPAIR_PASS_H

#include "links.h"
#include "parameters.h"
#include "tallies.h"

typedef struct {
    cl_ulong number;
    Box box;
    cl_mem host_positions;
    bool wants_forces;
    const Parameters *parameters;
    const ParameterBuffers *buffers;
    const Links *links;
    Tallies *tallies;
    cl_mem status;
} Pass;

#endif
