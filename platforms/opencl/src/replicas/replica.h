/* What a set of replicas is made of. */
#ifndef CLUSTERPAIR_REPLICAS_REPLICA_H
#define CLUSTERPAIR_REPLICAS_REPLICA_H

#include "clusterpair/replicas.h"
#include "device/batch/batch.h"
#include "replicas/pace.h"
#include "replicas/streams.h"

/* What a replica's simulation was copied from. The pointers hold only while a source has this edition. */
typedef struct {
    long long edition, update_count;
    const cp_program *program;
    const cp_bath *bath;
} Origin;

/* It is the host of its own simulation. A zeroed one is empty. */
typedef struct {
    Runtime runtime; /* owns the buffers that the simulation borrows */
    Run *run;        /* or NULL */
    Origin origin;
    cp_program *program; /* the copies of the origin's */
    cp_bath *bath;
    Storage globals; /* doubles, at which its pair forces point */
    Streams streams;

    bool is_loaded;
    bool can_step; /* it was loaded with an integrator */
    cp_integrator integrator;
    cp_replica_outcome outcome;
    cp_error warnings[WARNING_KINDS]; /* an empty one was not given */
} Replica;

struct cp_replicas {
    Batch *batch;
    int count;
    Replica *items;
    Pace pace;
};

static inline const cp_host *host_of(const Run *run) {
    return &run->potential.pairs.devices[0].host;
}

/* fitness.c. Whether their states have one shape. The integrators count only if there are two. */
bool cp_can_trade_states(const Run *a, const cp_integrator *integrator_a, const Run *b,
                         const cp_integrator *integrator_b);

/* hosting.c. The first makes a simulation of the source's atoms, without forces. The second leaves a zeroed
 * replica, also after a failure. */
cp_status cp_replica_open(Replica *replica, const cp_host *seat, const Run *source, cp_error *error);
void cp_replica_close(Replica *replica);
cp_program_callbacks cp_replica_program_callbacks(Replica *replica);

/* copy.c. Makes the forces, the barostats, the program and the bath those of the source, unless they are. */
cp_status cp_replica_copy(Replica *replica, const cp_host *seat, Run *source, const cp_integrator *integrator,
                          cp_error *error);

/* state.c */
cp_status cp_replica_load_state(Replica *replica, Run *source, const cp_integrator *integrator,
                                long long member, cp_error *error);
cp_status cp_replica_store_state(Replica *replica, Run *target, const cp_integrator *integrator,
                                 cp_error *error);

#endif
