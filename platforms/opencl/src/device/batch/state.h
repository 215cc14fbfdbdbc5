/* What a batch is made of. A seat records commands (seat.c). Whenever all the seats have yielded (turns.c),
 * like commands are merged (merge.c) into the launches of a round, which then goes to the queue (rounds.c).
 */
#ifndef CLUSTERPAIR_DEVICE_BATCH_STATE_H
#define CLUSTERPAIR_DEVICE_BATCH_STATE_H

#include "device/batch/batch.h"
#include "device/batch/seat.h"
#include "device/pinned.h"
#include "kernels/device/batch_layout.h"

#include <setjmp.h>

enum {
    MAX_COMMON_ARGUMENTS = 2,
    MAX_POSTED_BYTES = 1 << 14, /* a larger transfer is worth a command of its own */
    OUTGOING_BYTES = 1 << 20,
    INCOMING_BYTES = 1 << 17,
    ROUND_LAUNCHES = 256,
    ROUND_DELIVERIES = 2048,
    ROUND_COUNT = 8
};

/* Commands are alike if this is equal, and so are their common arguments. It has no padding. */
typedef struct {
    cl_kernel kernel; /* NULL for a transfer */
    const char *name;
    int group_size, groups, transfer_kind;
    unsigned row_bytes, common_bytes[MAX_COMMON_ARGUMENTS];
} Shape;

/* In a seat's records it is followed by its row and its common arguments, or by the data that it sends. */
typedef struct {
    Shape shape;
    size_t record_bytes;
    size_t place, bytes; /* of a transfer */
    void *destination;   /* of a fetch */
} Command;

typedef enum { SEAT_IDLE, SEAT_WAITING, SEAT_AT_STEP } SeatState;

struct cp_seat {
    Batch *batch;
    struct Track *track;
    unsigned char *records;
    size_t next, end, capacity;
    int command_count;
    FetchNumber fetched, delivered, awaited;
    SeatState state;
    sigjmp_buf fiber;
    void *stack;
};

typedef struct {
    Seat *seat;
    void *destination;
    size_t place, bytes; /* in the incoming mail */
} Delivery;

typedef struct {
    Shape shape;
    cl_uint first_row;
    size_t seat_count, common_place;
    int first_delivery, delivery_end;
    cl_event arrival; /* of those, until they are made */
} Merged;

/* The launches that share one upload. */
typedef struct {
    Pinned post; /* the outgoing mail, then the incoming */
    Buffer mail; /* the same on the device */
    size_t outgoing_end, incoming_end;
    Merged launches[ROUND_LAUNCHES];
    Delivery deliveries[ROUND_DELIVERIES];
    int launch_count, delivery_count;
    int settled; /* launches that have nothing more to deliver */
} Round;

/* Some of the seats, and their queue. */
typedef struct Track {
    Batch *batch;
    Queue queue;
    Seat *seats;
    int seat_count;
    Round rounds[ROUND_COUNT];
    unsigned long long open_round, oldest_round; /* counted from the start; the latter may have deliveries */
} Track;

struct Batch {
    Runtime runtime;
    cp_host host;
    Seat *seats, **alike;
    int seat_count;
    Track *tracks;
    int track_count;

    Buffer arena;
    size_t arena_end;
    struct Extent *holes; /* in ascending order */
    struct Program *programs;
    Kernel transfer;

    sigjmp_buf scheduler;
    SeatTask task;
    void *user;
    Seat *running; /* or NULL */

    cp_status failure;
    cp_error error; /* the runtime's */
};

static inline Round *open_round(Track *track) {
    return &track->rounds[track->open_round % ROUND_COUNT];
}

static inline size_t row_aligned(size_t bytes) {
    return (bytes + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
}

static inline size_t common_bytes(const Shape *shape) {
    size_t bytes = 0;
    for (int k = 0; k < MAX_COMMON_ARGUMENTS; k++)
        bytes += shape->common_bytes[k];
    return bytes;
}

static inline size_t arena_place(cl_mem memory) {
    return (uintptr_t)memory / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
}

/* Does the batch's own work unless it has failed, and passes on its first failure. */
#define IN_BATCH(batch, work, error)                                                                         \
    cp_batch_conclude(batch, (batch)->failure == CP_OK ? (work) : CP_OK, error)
cp_status cp_batch_conclude(Batch *batch, cp_status status, cp_error *error);

/* The next five are such work. Moves all that the seats have recorded into rounds. */
cp_status cp_batch_merge(Batch *batch);
/* Queues the open round, and opens the next. */
cp_status cp_track_submit(Track *track);
/* Both, on all tracks. The second then waits for the device. */
cp_status cp_batch_flush(Batch *batch);
cp_status cp_batch_finish(Batch *batch);
/* Waits until the seat has what it awaits, which must have been submitted. */
cp_status cp_seat_receive(const Seat *seat);

void cp_batch_yield(Seat *seat, SeatState state);
void cp_batch_forget_holes(Batch *batch);

#endif
