/* Command queues, and the events that order work between them. */
#ifndef CLUSTERPAIR_DEVICE_QUEUE_H
#define CLUSTERPAIR_DEVICE_QUEUE_H

#include "device/timers.h"

typedef struct Runtime Runtime;
typedef struct Journal Journal;

typedef struct {
    Runtime *runtime;
    cl_command_queue handle;
    Timers *timers;   /* or NULL */
    cl_event gate;    /* the next command waits for it; not owned */
    Journal *journal; /* while the device may have halted before the present place; otherwise NULL */
} Queue;

/* Urgent work goes first where the device has priorities. A queue with timers profiles its launches. */
cp_status cp_queue_create(Runtime *runtime, bool urgent, Timers *timers, Queue *queue);
cp_status cp_queue_borrow(Runtime *runtime, cl_command_queue handle, Queue *queue);

/* Waits for the queue's work first. Accepts a queue that is empty or already released. */
void cp_queue_release(Queue *queue);

/* In journal.c. Afterwards the queued work is as if the device had never halted. It need not be done yet. */
cp_status cp_queue_catch_up(const Queue *queue);

cp_status cp_queue_flush(const Queue *queue);
cp_status cp_queue_finish(const Queue *queue);

/* Releases *event, if any, and sets it to NULL. */
void cp_event_release(cl_event *event);

/* Replaces *event with one that completes after all the work queued so far. */
cp_status cp_queue_mark(Queue *queue, cl_event *event);

/* Holds back the queue's later work, also the host's, until the event has completed. */
cp_status cp_queue_await(const Queue *queue, cl_event event);

/* Later launches count towards this stage. */
static inline void cp_queue_enter_stage(const Queue *queue, cp_stage stage) {
    if (queue->timers != NULL)
        queue->timers->stage = stage;
}

#endif
