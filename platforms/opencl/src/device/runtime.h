/* What the parts of one engine, or of one simulation, need to talk to their device. It owns their buffers
 * and kernels. */
#ifndef CLUSTERPAIR_DEVICE_RUNTIME_H
#define CLUSTERPAIR_DEVICE_RUNTIME_H

#include "clusterpair/compiling.h"
#include "device/choices.h"
#include "device/pool.h"
#include "device/queue.h"
#include "device/shared.h"

typedef struct cp_seat Seat;
typedef struct Rehearsal Rehearsal;

/* It points into itself, so it cannot be moved. */
struct Runtime {
    cl_context context;
    Device device;
    TeamKind team;
    size_t real_size, mixed_size;
    Queue queue;          /* the host's */
    Seat *seat;           /* of a batch, which then takes all its commands; or NULL */
    Rehearsal *rehearsal; /* its state's, or NULL */
    cp_shelf *shelf;      /* its simulation's, or NULL */
    Pool pool;
    size_t device_bytes;
    struct Outbox *outbox; /* NULL until it is used */
    cp_error *error;       /* the present caller's */
};

/* Queries the host's device, and refuses one that cannot run the kernels. */
cp_status cp_runtime_create(const cp_host *host, cp_lanes lanes, Runtime *runtime, cp_error *error);
/* Waits for the host's queue; all others must be idle. Accepts a Runtime that is zeroed, or that failed. */
void cp_runtime_release(Runtime *runtime);

/* As ALLOCATE, for as long as the runtime lasts. */
#define ALLOCATE_FOR(runtime, pointer, count) ALLOCATE_IN(&(runtime)->pool, (runtime)->error, pointer, count)

/* The host's queue, whose failures go to `error` from now on. A callback to the host may change that, so keep
 * no queue across one. */
static inline Queue *queue_for(Runtime *runtime, cp_error *error) {
    runtime->error = error;
    return &runtime->queue;
}

static inline bool is_double(const Runtime *runtime) {
    return runtime->real_size == sizeof(double);
}

#endif
