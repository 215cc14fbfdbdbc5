/* Lets several simulations share their launches. Each takes a seat, whose commands are recorded instead of
 * queued. Like commands of different seats then run as one. A seat's cl_mem is a place in the batch's memory,
 * so only the functions of this room may be given one. */
#ifndef CLUSTERPAIR_DEVICE_BATCH_H
#define CLUSTERPAIR_DEVICE_BATCH_H

#include "clusterpair/engine.h"

typedef struct Batch Batch;

/* A launch's second dimension may be this short. */
enum { MAX_SEATS = 65535 };

/* The seats are dealt out to one or more tracks, each with its own queue and launches, so that one fills the
 * device where another leaves gaps. No bit depends on that. The queues keep the host's context alive. */
cp_status cp_batch_create(const cp_host *host, int seat_count, int track_count, Batch **batch,
                          cp_error *error);
/* After all that was made from its hosts. Accepts NULL. */
void cp_batch_destroy(Batch *batch);

/* It has no FFT. */
cp_host cp_batch_host(Batch *batch, int seat);

/* Runs the task for all the seats, in turns on the caller's thread: one that has to wait for the device
 * yields to the next. A task must call no host. Outside this, a seat works alone. */
typedef void (*SeatTask)(void *user, int seat);
cp_status cp_batch_perform(Batch *batch, SeatTask task, void *user, cp_error *error);
/* In a task, waits until all the others have ended a step too, which keeps their launches alike. */
void cp_seat_end_step(struct cp_seat *seat);

#endif
