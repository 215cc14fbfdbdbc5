/* The generated part of the collective forces' kernel. */
#ifndef CLUSTERPAIR_COLLECTIVE_SOURCE_H
#define CLUSTERPAIR_COLLECTIVE_SOURCE_H

#include "collective/parts.h"

/* Also gives the parts their shapes. */
cp_status cp_collective_write(const Parts *parts, Text *source, cp_error *error);

/* Takes what the first has written. */
cp_status cp_collective_build(Runtime *runtime, const char *source, Kernel *kernel);

#endif
