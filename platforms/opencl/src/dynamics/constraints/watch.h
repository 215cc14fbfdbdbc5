/* Learns what the step's kernels report, without making the device wait for the CPU. */
#ifndef CLUSTERPAIR_DYNAMICS_CONSTRAINTS_WATCH_H
#define CLUSTERPAIR_DYNAMICS_CONSTRAINTS_WATCH_H

#include "device/pinned.h"
#include "dynamics/constraints/plan.h"

typedef struct {
    Pinned status;
    int unread_launches;
    long long whole_solves;
    int reports[REPORT_KINDS]; /* that have arrived, until somebody zeroes them */
} Watch;

cp_status cp_watch_create(const Queue *queue, Watch *watch);
void cp_watch_release(const Queue *queue, Watch *watch);

/* Call it after each launch. Now and then it looks at its last read of the status, and starts another. */
cp_status cp_watch_count(const Queue *queue, Watch *watch, const Buffer *status);

/* Waits for the reports of every launch so far. */
cp_status cp_watch_check(const Queue *queue, Watch *watch, const Buffer *status);

#endif
