/* Cuts the collective forces into jobs; see kernels/collective/layout.h. */
#ifndef CLUSTERPAIR_COLLECTIVE_SCHEDULE_H
#define CLUSTERPAIR_COLLECTIVE_SCHEDULE_H

#include "collective/parts.h"

typedef struct {
    Range heads;
    unsigned groups;
    unsigned energy_groups; /* those for which it does more than spread forces */
} Stage;

typedef struct {
    Stage stages[TASK_COUNT]; /* each is a launch */
    int job_count, row_count;
    Job *jobs;
} Schedule;

/* Also gives the parts and their centroids their rows. The pool owns the jobs. */
cp_status cp_schedule_create(Pool *pool, const Parts *parts, Schedule *schedule, cp_error *error);

#endif
