/* The collective forces' part of the bonded kernel. */
#ifndef CLUSTERPAIR_COLLECTIVE_SOURCE_H
#define CLUSTERPAIR_COLLECTIVE_SOURCE_H

#include "collective/parts.h"

/* Also gives the parts their shapes. It needs BONDED_DERIVATIVES and WIDE_IS_DOUBLE. */
void cp_collective_write(const Parts *parts, Text *source);

#endif
