/* A custom step against the oracle's Verlet step, with bad input, and with failures of the driver. */
#include "clusterpair/custom_step.h"
#include "check.h"
#include "device.h"
#include "rig.h"
#include "step_rig.h"

#include <math.h>

/* Each formula is of three operands a, b and c, and the step size. */
enum { A, B, C, DT, DT_B, DRIFT, PUSH, KICK, CHANGE, RATE, NODE_COUNT };
static const cp_node NODES[] = {[A] = {CP_OP_FIRST, .index = 0},     [B] = {CP_OP_FIRST, .index = 1},
                                [C] = {CP_OP_FIRST, .index = 2},     [DT] = {CP_OP_GLOBAL, .index = 0},
                                [DT_B] = {CP_OP_MULTIPLY, {DT, B}},  [DRIFT] = {CP_OP_ADD, {A, DT_B}},
                                [PUSH] = {CP_OP_DIVIDE, {DT_B, C}},  [KICK] = {CP_OP_ADD, {A, PUSH}},
                                [CHANGE] = {CP_OP_SUBTRACT, {A, B}}, [RATE] = {CP_OP_DIVIDE, {CHANGE, DT}}};
static const cp_expression FORMULAS = {.node_count = NODE_COUNT, .nodes = NODES};

#define COMPUTATION(what, result, a, b, c)                                                                   \
    {.action = (what),                                                                                       \
     .expression = &FORMULAS,                                                                                \
     .root = (result),                                                                                       \
     .operands = (const cp_operand[]){{CP_OPERAND_##a, 0}, {CP_OPERAND_##b, 0}, {CP_OPERAND_##c, 0}},        \
     .operand_count = 3,                                                                                     \
     .global_count = 1}

static const cp_computation VERLET[] = {
    COMPUTATION(CP_SET_VELOCITY, KICK, VELOCITY, FORCE, MASS),
    COMPUTATION(CP_SET_VARIABLE, A, POSITION, MASS, MASS),
    COMPUTATION(CP_SET_DISPLACED_POSITION, DRIFT, POSITION, VELOCITY, MASS),
    {.action = CP_CONSTRAIN_POSITIONS},
    COMPUTATION(CP_SET_VELOCITY, RATE, POSITION, VARIABLE, MASS),
    COMPUTATION(CP_SUM, A, MASS, MASS, MASS)};

typedef struct {
    step_rig *rig;
    molecules *molecules;
    cp_custom_step *step;
    cp_move move;
    cp_task tasks[COUNT_OF(VERLET)];
    cp_batch batch;
} bench;

static void stop(void *opened) {
    bench *b = opened;
    driver_watch(&b->rig->driver);
    cp_custom_step_destroy(b->step);
    b->step = NULL;
    step_rig_stop(b->rig);
}

/* The host holds the particles in reverse order. */
static bench *open_bench(cp_precision precision) {
    bench *b = test_alloc(1, sizeof *b);
    add_small_shapes(b->molecules = molecules_new(), 20);
    step_rig *r = b->rig = step_rig_without_handle(b->molecules, precision);
    test_defer(stop, b);
    int *order = test_alloc(r->count, sizeof *order);
    for (int i = 0; i < r->count; i++)
        order[i] = r->count - 1 - i;
    CHECK_CL(clEnqueueWriteBuffer(r->host.queue, r->atoms.order, CL_TRUE, 0, r->count * sizeof *order, order,
                                  0, NULL, NULL));
    b->move = step_rig_move(r, CP_VERLET);
    for (int i = 0; i < COUNT_OF(VERLET); i++)
        b->tasks[i] = (cp_task){.computation = i, .globals = &b->move.step_size, .forces = r->forces};
    b->batch = (cp_batch){.tasks = b->tasks,
                          .task_count = COUNT_OF(VERLET),
                          .tolerance = b->move.tolerance,
                          .force_stride = b->move.force_stride,
                          .removes_drift = true,
                          .cleared_forces = r->forces};
    return b;
}

static cp_status try_start(bench *b) {
    step_rig *r = b->rig;
    const cp_topology topology = molecules_topology(b->molecules);
    cp_status status = WATCHED(r, cp_step_create(&r->host, &r->atoms, &topology, &r->step, &r->error));
    if (status == CP_OK)
        status = WATCHED(r, cp_custom_step_create(&r->host, &r->atoms, r->step, 1, &b->step, &r->error));
    for (int i = 0; status == CP_OK && i < COUNT_OF(VERLET); i++)
        status = WATCHED(r, cp_custom_step_add(b->step, &VERLET[i], &r->error));
    return status;
}

static cp_status try_run(bench *b, double *sum) {
    return WATCHED(b->rig, cp_custom_step_run(b->step, &b->batch, sum, &b->rig->error));
}

/* In mixed precision, and on a device that has only single. */
TEST_CASES(CustomStep, ComposesTheVerletStep, 2, NULL) {
    bench *b = open_bench(index == 0 ? CP_MIXED : CP_SINGLE);
    step_rig *r = b->rig;
    r->driver.hidden_extension = index == 0 ? NULL : "cl_khr_fp64";
    const molecules *before = b->molecules;
    molecules *expected = molecules_new(), *found = molecules_new();
    *expected = *before;
    oracle_advance(expected, &b->move);

    double sum = 0, (*old)[3] = test_alloc(r->count, sizeof *old), mass = 0;
    CHECK_OK(r, try_start(b));
    CHECK_OK(r, try_run(b, &sum));
    check_no_findings(r);
    CHECK_OK(r, WATCHED(r, cp_custom_step_get_variable(b->step, 0, old[0], &r->error)));
    step_rig_read(r, found);
    check_vectors("position", r->count, found->positions, expected->positions, b->move.tolerance);
    check_vectors("velocity", r->count, found->velocities, expected->velocities,
                  b->move.tolerance / b->move.step_size);
    for (int i = 0; i < r->count; i++) {
        mass += before->masses[i];
        CHECK_EQUAL(found->forces[i][2], 0);
        if (before->masses[i] != 0)
            CHECK_NEAR(old[r->count - 1 - i][1], before->positions[i][1], b->move.tolerance);
    }
    CHECK_NEAR(sum, 3 * mass, 1e-6 * mass);
}

static void check_refused(bench *b, cp_computation computation, const char *cause) {
    CHECK_EQUAL(WATCHED(b->rig, cp_custom_step_add(b->step, &computation, &b->rig->error)), CP_BAD_INPUT);
    CHECK_CONTAINS(b->rig->error.message, cause);
}

TEST(CustomStep, BadComputationsAreRefused) {
    bench *b = open_bench(CP_MIXED);
    CHECK_OK(b->rig, try_start(b));
    const cp_expression of_pair = {.node_count = 1, .nodes = &(cp_node){CP_OP_DISTANCE, .index = 1}};
    check_refused(b, (cp_computation){.action = CP_SUM}, "must have an expression");
    check_refused(b, (cp_computation){.action = CP_SUM, .expression = &of_pair}, "a pair");
    cp_computation bad = VERLET[1];
    bad.root = NODE_COUNT;
    check_refused(b, bad, "no node");
    bad.global_count = 0;
    check_refused(b, bad, "illegal index");
    bad.variable = 1;
    check_refused(b, bad, "variable 1");
    bad.operand_count = CP_MAX_OPERANDS + 1;
    check_refused(b, bad, "up to");
}

static void check_run_refused(bench *b, const char *cause) {
    CHECK_EQUAL(try_run(b, NULL), CP_BAD_INPUT);
    CHECK_CONTAINS(b->rig->error.message, cause);
}

TEST(CustomStep, BadBatchesAreRefused) {
    bench *b = open_bench(CP_MIXED);
    CHECK_OK(b->rig, try_start(b));
    check_run_refused(b, "room for its sum");
    b->tasks[1].computation = COUNT_OF(VERLET);
    check_run_refused(b, "no computation");
    b->tasks[0].forces = NULL;
    check_run_refused(b, "its forces");
    b->batch.force_stride = 1;
    check_run_refused(b, "the forces 1");
    b->batch.tolerance = NAN;
    check_run_refused(b, "tolerance");
}

TEST(CustomStep, EveryCallToTheDriverMayFail) {
    bench *b = open_bench(CP_MIXED);
    step_rig *r = b->rig;
    double sum = 0, *values = test_alloc(r->count, 3 * sizeof *values);
    cl_mem copy = device_buffer(3 * sizeof(cl_long) * b->batch.force_stride);
    int call = 0;
    for (bool has_failed = true; has_failed;) {
        driver_fail_call(&r->driver, ++call);
        step_rig_write(r, b->molecules);
        cp_status status = try_start(b);
        if (status == CP_OK)
            status = WATCHED(r, cp_custom_step_set_variable(b->step, 0, values, &r->error));
        status = status == CP_OK ? try_run(b, &sum) : status;
        if (status == CP_OK)
            status = WATCHED(
                r, cp_custom_step_set_aside(b->step, r->forces, b->batch.force_stride, copy, &r->error));
        has_failed = check_fault_report(&r->driver, status, &r->error);
        stop(b);
    }
    CHECK(call > 100);
}
