/* Runs the stored problem on the device. */
#ifndef CLUSTERPAIR_SELF_CHECK_TRIAL_H
#define CLUSTERPAIR_SELF_CHECK_TRIAL_H

#include "clusterpair/self_check.h"
#include "device/runtime.h"

typedef struct {
    char mismatch[256]; /* empty if the answer was right */
} Verdict;

/* A mismatch is a verdict, and no failure. */
cp_status cp_trial_run(Runtime *runtime, const cp_host *host, cp_options options, Verdict *verdict);

#endif
