/* The life of a set of replicas, and the calls on it. */
#include "replicas/replica.h"

#include "dynamics/bath.h"
#include "dynamics/program/state.h"

/* Atoms for each compute unit of a GPU. With fewer on a track, the CPU could not launch fast enough. */
enum { ATOMS_WORTH_TRACK = 400, MAX_TRACKS = 2 };

static int count_tracks(const Run *like, int count) {
    const Device *device = &like->atoms.runtime->device;
    const double load = (double)count * like->atoms.buffers.atom_count / cp_device_units(device);
    return has_tried_queues(device) ? (int)fmax(1, fmin(load / ATOMS_WORTH_TRACK, MAX_TRACKS)) : 1;
}

static cp_status assemble(cp_replicas *replicas, const Run *like, int count, cp_error *error) {
    TRY(ALLOCATE(error, replicas->items, count));
    replicas->count = count;
    replicas->pace = cp_pace_start();
    return cp_batch_create(host_of(like), count, count_tracks(like, count), &replicas->batch, error);
}

cp_status cp_replicas_create(const Run *like, int count, cp_replicas **replicas, cp_error *error) {
    *replicas = NULL;
    REQUIRE(count >= 1, "there must be at least one replica, but there are %d", count);
    TRY(ALLOCATE(error, *replicas, 0));
    const cp_status status = assemble(*replicas, like, count, error);
    if (status != CP_OK) {
        cp_replicas_destroy(*replicas);
        *replicas = NULL;
    }
    return status;
}

void cp_replicas_destroy(cp_replicas *replicas) {
    if (replicas == NULL)
        return;
    for (int k = 0; k < replicas->count; k++)
        cp_replica_close(&replicas->items[k]);
    cp_batch_destroy(replicas->batch);
    free(replicas->items);
    free(replicas);
}

static cp_status check_call(const cp_replicas *replicas, int replica, const Run *run,
                            const cp_integrator *integrator, cp_error *error) {
    REQUIRE(replica >= 0 && replica < replicas->count, "there is no replica %d among %d", replica,
            replicas->count);
    REQUIRE(host_of(run)->precision == cp_batch_host(replicas->batch, replica).precision,
            "the simulation and the replicas differ in their precision");
    REQUIRE(integrator == NULL || ((integrator->program == NULL || integrator->program->run == run) &&
                                   (integrator->bath == NULL || integrator->bath->run == run)),
            "the program or the bath belongs to another simulation");
    return CP_OK;
}

cp_status cp_replicas_load(cp_replicas *replicas, int replica, Run *source, const cp_integrator *integrator,
                           long long member, cp_error *error) {
    TRY(check_call(replicas, replica, source, integrator, error));
    const char *obstacle = cp_why_no_replica(source, integrator);
    if (obstacle != NULL)
        return FAIL(error, CP_UNSUPPORTED, "the simulation can have no replica, because %s", obstacle);
    if (source->is_at_checkpoint) /* which does not hold the pace, and a restart is to give the same bits */
        replicas->pace = cp_pace_start();
    source->is_at_checkpoint = false;
    Replica *own = &replicas->items[replica];
    const cp_host seat = cp_batch_host(replicas->batch, replica);
    if (own->outcome.status != CP_OK) /* so that a failure leaves nothing behind */
        cp_replica_close(own);
    cp_status status = cp_replica_copy(own, &seat, source, integrator, error);
    if (status == CP_OK)
        status = cp_replica_load_state(own, source, integrator, member, error);
    if (status != CP_OK)
        cp_replica_close(own);
    own->is_loaded = status == CP_OK;
    return status;
}

void cp_replicas_empty(cp_replicas *replicas, int replica) {
    replicas->items[replica].is_loaded = false;
}

/* The steps from one search to the next. */
typedef struct {
    Replica *items;
    int step_count;
    bool is_last;
    int replica_count, stale_count;
} Stretch;

static cp_status advance(Replica *replica, Stretch *stretch, cp_error *error) {
    stretch->replica_count++;
    TRY(cp_pace_take_steps(replica->run, &replica->integrator, stretch->step_count, &stretch->stale_count,
                           error));
    return stretch->is_last ? cp_health_check(&replica->run->health, error) : CP_OK;
}

static void run_seat(void *user, int seat) {
    Stretch *stretch = user;
    Replica *replica = &stretch->items[seat];
    if (replica->is_loaded && replica->can_step && replica->outcome.status == CP_OK)
        replica->outcome.status = advance(replica, stretch, &replica->outcome.error);
}

cp_status cp_replicas_run(cp_replicas *replicas, int step_count, cp_error *error) {
    REQUIRE(step_count >= 0, "the number of steps must not be negative, but it is %d", step_count);
    for (Stretch stretch = {0}; !stretch.is_last; step_count -= stretch.step_count) {
        const int period = (int)replicas->pace.period;
        stretch = (Stretch){.items = replicas->items,
                            .step_count = smaller(step_count, period),
                            .is_last = step_count <= period};
        TRY(cp_batch_perform(replicas->batch, run_seat, &stretch, error));
        if (stretch.replica_count == 0)
            break;
        cp_pace_learn(&replicas->pace, stretch.step_count, stretch.replica_count, stretch.stale_count);
    }
    return CP_OK;
}

const cp_replica_outcome *cp_replicas_outcome(const cp_replicas *replicas, int replica) {
    return &replicas->items[replica].outcome;
}

cp_status cp_replicas_store(cp_replicas *replicas, int replica, Run *target, const cp_integrator *integrator,
                            cp_error *error) {
    TRY(check_call(replicas, replica, target, integrator, error));
    Replica *own = &replicas->items[replica];
    REQUIRE(own->run != NULL, "replica %d was never loaded", replica);
    REQUIRE(cp_can_trade_states(own->run, own->can_step ? &own->integrator : NULL, target, integrator),
            "the simulation is not like the one that replica %d was loaded from", replica);
    return cp_replica_store_state(own, target, integrator, error);
}
