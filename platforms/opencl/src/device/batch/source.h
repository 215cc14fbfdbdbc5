/* Rewrites a program for a batch, so that no kernel is written twice. Each kernel's parameters become
 * variables that it takes from its seat's row; see batch.cl.
 *
 * A kernel's head must start its line with KERNEL or TEAM_KERNEL. Its parameters have no parentheses or
 * comments. They may be under #if, or in a macro whose name ends in _PARAMETERS. */
#ifndef CLUSTERPAIR_DEVICE_BATCH_SOURCE_H
#define CLUSTERPAIR_DEVICE_BATCH_SOURCE_H

#include "device/text.h"

void cp_rewrite_for_batch(const char *source, Text *rewritten);

#endif
