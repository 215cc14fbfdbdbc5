/* Learns what the step's kernels report, without making the device wait for the CPU. */
#ifndef CLUSTERPAIR_DYNAMICS_CONSTRAINTS_WATCH_H
#define CLUSTERPAIR_DYNAMICS_CONSTRAINTS_WATCH_H

#include "device/pinned.h"
#include "dynamics/constraints/plan.h"
#include "dynamics/step.h"

typedef struct {
    Pinned status; /* with room for a StepStatus */
    int unread_launches;
    long long whole_solves;
    int reports[REPORT_KINDS]; /* that have arrived, until somebody zeroes them */
} Watch;

/* Call it after each launch. Now and then it looks at its last read of the status, and starts another. */
cp_status cp_watch_count(const Queue *queue, Watch *watch, const Buffer *status);

/* Waits for the reports of every launch so far. */
cp_status cp_watch_check(const Queue *queue, Watch *watch, const Buffer *status);

#endif
