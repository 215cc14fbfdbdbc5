/* Carries the state between a replica and the simulation that it stands for. */
#include "replicas/replica.h"

#include "dynamics/bath.h"
#include "dynamics/program/state.h"
#include "evaluation/state.h"

#include <string.h>

/* One end of the way. Without an integrator, only what the energy depends on counts. */
typedef struct {
    Run *run;
    const cp_integrator *integrator;
} End;

static End end_of(const Replica *replica) {
    return (End){replica->run, replica->can_step ? &replica->integrator : NULL};
}

static cp_status carry_program(cp_program *to, cp_program *from, cp_error *error) {
    memcpy(to->globals, from->globals, to->analysis.global_count * sizeof *to->globals);
    to->has_removed_drift = from->has_removed_drift;
    return cp_transfers_relay(&to->run->transfers, &to->variables, &from->run->transfers, &from->variables,
                              error);
}

static cp_status carry_dynamics(End to, End from, cp_error *error) {
    for (int k = 0; k < to.run->barostat_count; k++) {
        Barostat *own = &to.run->barostats[k];
        own->steps_since_move = from.run->barostats[k].steps_since_move;
        memcpy(own->reaches, from.run->barostats[k].reaches, sizeof own->reaches);
    }
    if (to.integrator->program != NULL)
        TRY(carry_program(to.integrator->program, from.integrator->program, error));
    return to.integrator->bath != NULL
               ? cp_bath_take_chains(to.integrator->bath, from.integrator->bath, error)
               : CP_OK;
}

/* Afterwards no bit depends on what the receiver did before. */
static cp_status carry(End to, End from, bool takes_places, cp_error *error) {
    TRY(cp_simulation_promise_steps(to.run, 0, error));
    TRY(cp_health_take_over(&to.run->health, &from.run->health, error));
    cp_simulation_forget_lists(to.run);
    cp_simulation_forget_momentum(to.run);
    TRY(cp_transfers_take_atoms(&to.run->transfers, &from.run->transfers, takes_places, error));
    memcpy(to.run->moment.box, from.run->moment.box, sizeof to.run->moment.box);
    to.run->moment.step_count = from.run->moment.step_count;
    return to.integrator != NULL && from.integrator != NULL ? carry_dynamics(to, from, error) : CP_OK;
}

static cp_status take_pair_globals(Replica *replica, const PairForces *pairs, cp_error *error) {
    size_t count = 0;
    for (int k = 0; k < pairs->count; k++)
        count += pairs->members[k].global_count;
    TRY(cp_storage_reserve(&replica->runtime.pool, &replica->globals, count * sizeof(double), error));
    double *own = replica->globals.data;
    for (int k = 0; k < pairs->count; own += pairs->members[k++].global_count) {
        const Member *member = &pairs->members[k];
        cp_simulation_set_globals(replica->run, k,
                                  member->globals != NULL
                                      ? memcpy(own, member->globals, member->global_count * sizeof *own)
                                      : NULL);
    }
    return CP_OK;
}

static cp_status take_globals(Replica *replica, const Run *source, cp_error *error) {
    const Bonded *bonded = &source->potential.terms.bonded;
    for (int k = 0; k < bonded->set_count; k++)
        TRY(cp_simulation_set_bonded_globals(replica->run, k, bonded->sets[k]->globals, error));
    return take_pair_globals(replica, &source->potential.pairs, error);
}

static void take_settings(Replica *replica, const Run *source, const cp_integrator *integrator) {
    replica->integrator = *integrator;
    replica->integrator.program = integrator->program != NULL ? replica->program : NULL;
    replica->integrator.bath = integrator->bath != NULL ? replica->bath : NULL;
    replica->outcome.step_size = integrator->step_size;
    for (int k = 0; k < source->barostat_count; k++)
        cp_simulation_set_barostat(replica->run, k, &source->barostats[k].settings);
}

cp_status cp_replica_load_state(Replica *replica, Run *source, const cp_integrator *integrator,
                                long long member, cp_error *error) {
    TRY(cp_simulation_catch_up(source, error));
    replica->can_step = integrator != NULL;
    replica->outcome = (cp_replica_outcome){0};
    for (int kind = 0; kind < WARNING_KINDS; kind++) {
        replica->run->health.has_warned[kind] = false;
        replica->warnings[kind].message[0] = '\0';
    }
    TRY(take_globals(replica, source, error));
    if (integrator != NULL) {
        take_settings(replica, source, integrator);
        TRY(cp_streams_seed(&replica->streams, source, integrator, member, error));
    }
    return carry(end_of(replica), (End){source, integrator}, true, error);
}

static void move_count(long long *to, long long *from) {
    *to += *from;
    *from = 0;
}

static void move_counts(const PairForces *to, const PairForces *from) {
    for (int family = 0; family < to->family_count; family++) {
        cp_engine *own = to->engines[0][family], *other = from->engines[0][family];
        move_count(&own->searches, &other->searches);
        move_count(&own->unwaited_evaluations, &other->unwaited_evaluations);
        move_count(&own->halts, &other->halts);
        for (int k = 0; k < own->forces.count; k++)
            move_count(&own->forces.items[k].evaluations, &other->forces.items[k].evaluations);
    }
}

cp_status cp_replica_store_state(Replica *replica, Run *target, const cp_integrator *integrator,
                                 cp_error *error) {
    TRY(carry((End){target, integrator}, end_of(replica), false, error));
    move_counts(&target->potential.pairs, &replica->run->potential.pairs);
    for (int kind = 0; kind < WARNING_KINDS; kind++)
        if (replica->warnings[kind].message[0] != '\0')
            cp_health_warn_once(&target->health, kind, replica->warnings[kind].message);
    return CP_OK;
}
