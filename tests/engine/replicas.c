/* Copies of simulations that step together. */
#include "check.h"
#include "fluid.h"

#include "clusterpair/replicas.h"

#define VERLET                                                                                               \
    ((cp_integrator){.step_size = 0.001, .tolerance = 1e-8, .groups = ALL_GROUPS, .drift_interval = 3})

typedef struct {
    cp_replicas *replicas;
    step_rig *rig; /* whose driver counts what they hold */
} replica_set;

typedef struct {
    molecules atoms;
    cp_moment moment;
} snapshot;

#define CALL(set, function, ...)                                                                             \
    WATCHED((set)->rig, cp_replicas_##function((set)->replicas, __VA_ARGS__, &(set)->rig->error))

static void close_set(void *opened) {
    replica_set *set = opened;
    driver_watch(&set->rig->driver);
    cp_replicas_destroy(set->replicas);
    driver_watch(NULL);
}

static replica_set *open_set(simulation_rig *s, int count) {
    replica_set *set = test_alloc(1, sizeof *set);
    set->rig = s->rig;
    test_defer(close_set, set);
    CHECK_OK(s->rig,
             WATCHED(s->rig, cp_replicas_create(s->simulation, count, &set->replicas, &s->rig->error)));
    return set;
}

static snapshot *snapshot_of(simulation_rig *s) {
    snapshot *shot = test_alloc(1, sizeof *shot);
    shot->atoms.atom_count = s->rig->count;
    step_rig_read(s->rig, &shot->atoms);
    shot->moment = cp_simulation_get_moment(s->simulation);
    return shot;
}

static void restore(simulation_rig *s, const snapshot *shot) {
    CHECK_OK(s->rig, SIMULATE(s, set_positions, shot->atoms.positions[0]));
    CHECK_OK(s->rig, SIMULATE(s, set_velocities, shot->atoms.velocities[0]));
    cp_moment moment = shot->moment;
    moment.evaluation_count = cp_simulation_get_moment(s->simulation).evaluation_count;
    cp_simulation_set_moment(s->simulation, &moment);
    cp_simulation_forget_lists(s->simulation);
}

static void load(replica_set *set, int replica, simulation_rig *s, const cp_integrator *integrator) {
    CHECK_OK(set->rig, CALL(set, load, replica, s->simulation, integrator, replica));
}

static snapshot *store(replica_set *set, int replica, simulation_rig *s, const cp_integrator *integrator) {
    const cp_replica_outcome *outcome = cp_replicas_outcome(set->replicas, replica);
    CHECK_THAT(outcome->status == CP_OK, "%s", outcome->error.message);
    CHECK_OK(set->rig, CALL(set, store, replica, s->simulation, integrator));
    return snapshot_of(s);
}

static void check_same(snapshot *found, snapshot *expected) {
    const int count = expected->atoms.atom_count;
    check_vectors("position", count, found->atoms.positions, expected->atoms.positions, 0);
    check_vectors("velocity", count, found->atoms.velocities, expected->atoms.velocities, 0);
    check_vectors("box", 3, found->moment.box, expected->moment.box, 0);
    CHECK_EQUAL(found->moment.step_count, expected->moment.step_count);
}

/* Two replicas of the present state must take the steps that the source takes. */
static void check_follows_source(replica_set *set, simulation_rig *s, const cp_integrator *integrator,
                                 int steps) {
    snapshot *start = snapshot_of(s);
    for (int k = 0; k < 2; k++)
        load(set, k, s, integrator);
    restore(s, start);
    CHECK_OK(s->rig, SIMULATE(s, run, integrator, steps));
    snapshot *alone = snapshot_of(s);
    CHECK(alone->atoms.positions[0][0] != start->atoms.positions[0][0]);
    CHECK_OK(set->rig, CALL(set, run, steps));
    for (int k = 0; k < 2; k++) {
        restore(s, start);
        check_same(store(set, k, s, integrator), alone);
    }
}

TEST(Replicas, TakeTheStepsOfTheirSource) {
    const fluid f = fluid_of(CP_PME, FLUID_ATOMS);
    simulation_rig *s = open_fluid(&f, CP_MIXED, 0);
    replica_set *set = open_set(s, 2);
    check_follows_source(set, s, &VERLET, 20);
    check_follows_source(set, s, &VERLET, 10);
    CHECK_EQUAL(cp_replicas_outcome(set->replicas, 0)->steps, 10);
    CHECK_NEAR(cp_replicas_outcome(set->replicas, 0)->time, 0.01, 1e-15);
}

TEST(Replicas, GiveTheSameBitsWhateverTheOthersDo) {
    snapshot *ends[2][2];
    for (int others = 0; others < 2; others++) {
        const fluid f = fluid_of(CP_PME, FLUID_ATOMS);
        simulation_rig *s = open_fluid(&f, CP_MIXED, 4);
        replica_set *set = open_set(s, 3);
        cp_integrator hotter = LANGEVIN;
        hotter.thermal_energy *= 2;
        load(set, 1, s, &LANGEVIN);
        load(set, 2, s, others ? &hotter : &LANGEVIN);
        if (others)
            load(set, 0, s, &VERLET);
        for (int part = 0; part <= others; part++)
            CHECK_OK(set->rig, CALL(set, run, others ? 15 : 30));
        for (int k = 0; k < 2; k++)
            ends[others][k] = store(set, 1 + k, s, &LANGEVIN);
        CHECK(ends[others][0]->moment.box[0][0] != f.sample.box.row[0][0]);
    }
    check_same(ends[1][0], ends[0][0]);
    CHECK(ends[0][0]->moment.box[0][0] != ends[0][1]->moment.box[0][0]);
    CHECK(ends[1][1]->atoms.velocities[0][0] != ends[0][1]->atoms.velocities[0][0]);
}
