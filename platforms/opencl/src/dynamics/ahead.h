/* Queues steps without waiting for the verdict on their lists. A stale list halts the device. The CPU sees
 * that some evaluations later, and queues those again with the launches between them, so no other part knows
 * of it.
 */
#ifndef CLUSTERPAIR_DYNAMICS_AHEAD_H
#define CLUSTERPAIR_DYNAMICS_AHEAD_H

#include "clusterpair/evaluation.h"
#include "device/journal.h"

typedef struct cp_simulation Run;

/* Evaluations between two looks at the verdict. The CPU waits for one only before it starts the next. */
enum { MAX_LOOK_INTERVAL = 8 };

/* An evaluation that may have to be queued again. */
typedef struct {
    cp_evaluation evaluation;
    long long reservations; /* of Gaussians, before it */
    size_t place;           /* of the journal's launches that follow it */
} Unconfirmed;

/* A zeroed one waits in every evaluation. */
typedef struct {
    int promised_steps;  /* that are left */
    int wary_steps;      /* in which every evaluation looks, because something has needed to catch up */
    bool outruns_device; /* the last look was still on its way when it was due */
    Journal journal;
    Unconfirmed evaluations[2 * MAX_LOOK_INTERVAL];
    int count;
    int looked;             /* the first so many are covered by a look that is on its way */
    unsigned tickets_spent; /* before the first */
    long long reservations;
} Ahead;

/* Around each evaluation. The first sets the potential's pace. */
cp_status cp_ahead_open(Run *run, cp_evaluation evaluation, cp_error *error);
cp_status cp_ahead_close(Run *run, cp_error *error);

/* Counts a reservation of Gaussians, and returns how many earlier ones a replay may still read. */
int cp_ahead_count_reservation(Ahead *ahead);
/* Catches up after the last promised step. */
cp_status cp_ahead_end_step(Run *run, cp_error *error);

#endif
