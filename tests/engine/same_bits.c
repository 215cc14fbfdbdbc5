/* Reproducibility: alone, beside other engines, and after interruptions. */
#include "compare.h"
#include "device.h"

#include <stdio.h>

enum { STEPS = 12 };
enum { QUEUED_ATOMS = 349 }; /* enough for side queues on a GPU of one compute unit */

/* The engine keeps a system that is small for its GPU on one queue, so the device plays a tiny one. */
static rig *open_on_tiny_device(const sample *s, cp_options options) {
    options.launches = CP_LAUNCHES_SEPARATE;
    rig *r = rig_without_engine(s->model.particle_count, (setup){CP_MIXED, options});
    r->driver.compute_units = 1;
    CHECK_OK(r, rig_try_start(r, s));
    return r;
}

static rig *open_on_several_queues(const sample *s) {
    rig *r = open_on_tiny_device(s, (cp_options){0});
    const rig *serial = open_on_tiny_device(s, (cp_options){.single_queue = true});
    CHECK(r->driver.held[HELD_QUEUES] > serial->driver.held[HELD_QUEUES]);
    return r;
}

/* Far enough for the list to be renewed on the way. */
static outcome *follow_trajectory(rig *r, const sample *start) {
    sample s = sample_copy(start);
    rng random = {1};
    outcome *steps = test_alloc(STEPS, sizeof *steps);
    for (int step = 0; step < STEPS; step++) {
        steps[step] = rig_evaluate(r, &s, FORCES_AND_ENERGY);
        sample_jiggle(&s, step == STEPS / 2 ? 0.3 : 0.01, &random);
    }
    return steps;
}

static void check_same_trajectory(const outcome *first, const outcome *second) {
    for (int step = 0; step < STEPS; step++)
        CHECK_THAT(same_bits(&first[step], &second[step]), "step %d differs", step);
}

TEST_CASES(SameBits, OnEveryRun, PRECISION_COUNT, name_precision) {
    sample s = sample_fluid(CP_LJPME, TRICLINIC_BOX, FLUID_ATOMS, 1);
    const outcome *first = follow_trajectory(rig_open(&s, (setup){.precision = index}), &s);
    check_same_trajectory(first, follow_trajectory(rig_open(&s, (setup){.precision = index}), &s));
    CHECK(!same_bits(&first[0], &first[1]));
}

static void name_side_work(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", index == 0 ? "PairsAside" : "MeshAside");
}

TEST_CASES(SameBits, WhateverTheQueuesTimersAndListCapacity, 2, name_side_work) {
    const cp_options options[] = {{.single_queue = true}, {.timers = true}, {.list_capacity = 1}};
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, index == 0 ? QUEUED_ATOMS : 461, 2);
    const outcome *usual = follow_trajectory(open_on_several_queues(&s), &s);
    for (int k = 0; k < COUNT_OF(options); k++) {
        test_note("options %d", k);
        check_same_trajectory(usual, follow_trajectory(open_on_tiny_device(&s, options[k]), &s));
    }
}

TEST(SameBits, WithThePairsBesideABusyHost) {
    sample s = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, QUEUED_ATOMS, 2);
    rig *beside = open_on_tiny_device(&s, (cp_options){.host_is_busy = true});
    CHECK_EQUAL(rig_describe(beside).queues, 3);
    check_same_trajectory(follow_trajectory(open_on_tiny_device(&s, (cp_options){.single_queue = true}), &s),
                          follow_trajectory(beside, &s));
}

TEST(SameBits, InAThousandEvaluationsAndAfterUpdates) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, QUEUED_ATOMS, 3), other = sample_copy(&s);
    s.model.coulomb_mesh = (cp_mesh){s.model.coulomb_mesh.alpha, {8, 8, 8}, 0};
    other.particles[5].charge = 2;
    rig *r = open_on_several_queues(&s);
    outcome first = rig_evaluate(r, &s, FORCES_AND_ENERGY);
    size_t bytes = rig_describe(r).device_bytes;
    for (int k = 1; k < 1000; k++) {
        if (k % 100 == 0) {
            rig_update(r, &other);
            rig_evaluate(r, &other, FORCES_AND_ENERGY);
            rig_update(r, &s);
        }
        outcome again = rig_evaluate(r, &s, FORCES_AND_ENERGY);
        CHECK_THAT(same_bits(&first, &again), "evaluation %d differs", k);
    }
    CHECK_EQUAL(rig_describe(r).device_bytes, bytes);
}

/* A host queues step after step and reads nothing back. Fixed-point sums then make an exact multiple. */
TEST(SameBits, WhenTheHostNeverWaits) {
    enum { REPEATS = 64 };
    sample s = sample_fluid(CP_LJPME, TRICLINIC_BOX, QUEUED_ATOMS, 4);
    rig *r = open_on_several_queues(&s);
    outcome once = rig_evaluate(r, &s, CP_WANT_FORCES);
    cp_request request = rig_request(r, &s, CP_WANT_FORCES, BOTH_GROUPS);
    cp_result result;
    for (int k = 0; k < REPEATS; k++)
        CHECK_OK(r, rig_try(r, &request, &result));
    /* Work queued after the finish may move the atoms. */
    const cl_uint nan_bits = UINT32_MAX;
    CHECK_CL(clEnqueueFillBuffer(r->host.queue, r->positions, &nan_bits, sizeof nan_bits, 0,
                                 QUEUED_ATOMS * sizeof(cl_float4), 0, NULL, NULL));
    outcome sum = rig_read(r, &request, &result);
    for (int i = 0; i < QUEUED_ATOMS; i++)
        for (int axis = 0; axis < 3; axis++)
            CHECK_EQUAL(sum.forces[i][axis], REPEATS * once.forces[i][axis]);
}

TEST(SameBits, AfterAnUnfinishedEvaluation) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, QUEUED_ATOMS, 5);
    rig *r = open_on_several_queues(&s);
    outcome before = rig_evaluate(r, &s, FORCES_AND_ENERGY);
    cp_request request = rig_request(r, &s, FORCES_AND_ENERGY, BOTH_GROUPS);
    CHECK_OK(r, WATCHED(r, cp_engine_begin(r->engine, &request, &r->error)));
    outcome after = rig_evaluate(r, &s, FORCES_AND_ENERGY);
    CHECK(same_bits(&before, &after));

    test_note("an unfinished evaluation that found its list stale");
    sample_jiggle(&s, 0.5, &(rng){5});
    request = rig_request(r, &s, FORCES_AND_ENERGY, BOTH_GROUPS);
    CHECK_OK(r, WATCHED(r, cp_engine_begin(r->engine, &request, &r->error)));
    check_pairs(r, &s);
    CHECK_OK(r, WATCHED(r, cp_engine_begin(r->engine, &request, &r->error)));
    rig_stop(r);
}

TEST(SameBits, WhenEnginesInterleaveAndCloseInAnyOrder) {
    enum { ENGINES = 3 };
    sample samples[ENGINES];
    rig *rigs[ENGINES];
    outcome alone[ENGINES];
    cp_request requests[ENGINES];
    for (int k = 0; k < ENGINES; k++) {
        samples[k] = sample_fluid(k ? CP_PME : CP_LJPME, TRICLINIC_BOX, 100 + 50 * k, k);
        rigs[k] = rig_open(&samples[k], MIXED_SETUP);
        alone[k] = rig_evaluate(rigs[k], &samples[k], FORCES_AND_ENERGY);
    }
    for (int k = 0; k < ENGINES; k++) {
        requests[k] = rig_request(rigs[k], &samples[k], FORCES_AND_ENERGY, BOTH_GROUPS);
        CHECK_OK(rigs[k], WATCHED(rigs[k], cp_engine_begin(rigs[k]->engine, &requests[k], &rigs[k]->error)));
    }
    for (int turn = 1; turn <= ENGINES; turn++) {
        int k = turn % ENGINES;
        cp_result result;
        CHECK_OK(rigs[k], WATCHED(rigs[k], cp_engine_finish(rigs[k]->engine, &result, &rigs[k]->error)));
        rig_stop(rigs[k]);
        outcome found = rig_read(rigs[k], &requests[k], &result);
        CHECK(same_bits(&found, &alone[k]));
    }
}

typedef struct {
    sample start;
    const outcome *alone;
} shared_run;

static void follow_on_a_thread(int thread, void *shared) {
    const shared_run *run = shared;
    test_note("thread %d", thread);
    check_same_trajectory(run->alone, follow_trajectory(rig_open(&run->start, MIXED_SETUP), &run->start));
}

TEST(SameBits, OnManyThreads) {
    shared_run run = {.start = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 6)};
    run.alone = follow_trajectory(rig_open(&run.start, MIXED_SETUP), &run.start);
    driver_build_afresh();
    test_run_threads(4, follow_on_a_thread, &run);
}
