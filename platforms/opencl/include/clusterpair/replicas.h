/* Copies of simulations that share their launches. A replica takes a simulation's forces and state, steps
 * without any host, and gives the state back. The simulations may be in different OpenCL contexts. */
#ifndef CLUSTERPAIR_REPLICAS_H
#define CLUSTERPAIR_REPLICAS_H

#include "clusterpair/simulation.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cp_replicas cp_replicas;

/* Why no replica can stand for this simulation, as a clause that lasts for ever; or NULL. Here and below,
 * `integrator` is NULL for replicas that only give energies. */
const char *cp_why_no_replica(const cp_simulation *run, const cp_integrator *integrator);
/* Whether the two would share their launches. Any mixture gives right answers, but slowly. */
bool cp_are_alike(const cp_simulation *a, const cp_integrator *integrator_a, const cp_simulation *b,
                  const cp_integrator *integrator_b);
/* How many like this one a set should hold, at most. */
int cp_replicas_capacity(const cp_simulation *run);

/* On the device of `like`, which need not outlast them. All are empty at first. */
cp_status cp_replicas_create(const cp_simulation *like, int count, cp_replicas **replicas, cp_error *error);
void cp_replicas_destroy(cp_replicas *replicas); /* accepts NULL */

/* The replica takes all that a step depends on, and seeds for its random streams, which advances the host's.
 * It copies the forces only if they are not those that it has. It keeps no pointer to either argument.
 * Replicas with different `member` numbers get independent noise, even from the same seeds. */
cp_status cp_replicas_load(cp_replicas *replicas, int replica, cp_simulation *source,
                           const cp_integrator *integrator, long long member, cp_error *error);
/* It then takes no part until it is loaded again, but can still be stored. */
void cp_replicas_empty(cp_replicas *replicas, int replica);

/* What became of one replica. */
typedef struct {
    cp_status status;
    cp_error error;
    long long steps;  /* since it was loaded */
    double time;      /* of those steps */
    double step_size; /* which a program may have changed */
} cp_replica_outcome;

/* Steps every loaded replica. One that fails stops there, and the others go on: see the outcomes. */
cp_status cp_replicas_run(cp_replicas *replicas, int step_count, cp_error *error);
const cp_replica_outcome *cp_replicas_outcome(const cp_replicas *replicas, int replica);

/* A question to one replica, as for cp_simulation_state_energies, and what became of it. */
typedef struct {
    cp_states states;
    double *energies;
    cp_status status;
    cp_error error;
} cp_inquiry;

/* Takes one for each replica. The energies of one that is empty, or whose steps have failed, are NaN. */
cp_status cp_replicas_energies(cp_replicas *replicas, cp_inquiry *inquiries, cp_error *error);

/* Gives the state to a simulation with the forces of its source, which may have been loaded into several:
 * the atoms, the moment, the barostats' and the program's, any blow-up, the warnings, and the counts of a
 * cp_description. Each particle goes to the place that the target's order now gives it. The host must then
 * take the moment. */
cp_status cp_replicas_store(cp_replicas *replicas, int replica, cp_simulation *target,
                            const cp_integrator *integrator, cp_error *error);

#ifdef __cplusplus
}
#endif
#endif
