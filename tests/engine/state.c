/* The state block: what it holds, and which launches see a change of it. */
#include "compare.h"
#include "device.h"
#include "parts.h"
#include "step_rig.h"

typedef struct {
    double box[3][3];
    double step_size, decay, noise;
} state_values;

/* What the device holds, in its precision. */
static state_values read_state(const cp_host *host) {
    const size_t mixed_size = host->precision == CP_SINGLE ? sizeof(float) : sizeof(double);
    char bytes[sizeof(StateBlock)];
    const Buffer *block = &host->state->block;
    CHECK_CL(clEnqueueReadBuffer(host->queue, block->memory, CL_TRUE, 0, block->bytes, bytes, 0, NULL, NULL));
    double t[sizeof(Thermostat) / sizeof(double)], v[sizeof(Triangle) / sizeof(double)];
    const char *numbers = bytes + offsetof(StateBlock, thermostat);
    cp_widen(numbers, COUNT_OF(t), mixed_size, t);
    cp_widen(numbers + COUNT_OF(t) * mixed_size, COUNT_OF(v), real_size(host->precision), v);
    Thermostat thermostat;
    memcpy(&thermostat, t, sizeof thermostat);
    state_values values = {.box = {{v[0]}, {v[1], v[2]}, {v[3], v[4], v[5]}},
                           .step_size = thermostat.step_size,
                           .decay = thermostat.decay,
                           .noise = thermostat.noise};
    return values;
}

static void check_box(const cp_host *host, cell box) {
    const state_values values = read_state(host);
    for (int k = 0; k < 9; k++) {
        const double expected = box.row[k / 3][k % 3];
        CHECK_EQUAL(values.box[k / 3][k % 3], host->precision == CP_DOUBLE ? expected : (float)expected);
    }
}

static rig *rig_beside(const rig *first, const sample *s) {
    rig *r = rig_without_engine(s->model.particle_count, (setup){first->host.precision, first->options});
    r->host = first->host;
    CHECK_OK(r, rig_try_start(r, s));
    return r;
}

static void advance(step_rig *r, const cp_move *move) {
    CHECK_OK(r, WATCHED(r, cp_step_advance(r->step, move, &r->error)));
}

static molecules *one_atom(void) {
    molecules *m = molecules_new();
    add_atom(m, 12, -1, (double[]){0, 0, 0});
    return m;
}

TEST_CASES(State, HoldsTheBoxOfTheLastPeriodicEvaluation, PRECISION_COUNT, name_precision) {
    sample periodic = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, 24, 1);
    rig *r = rig_open(&periodic, (setup){.precision = (cp_precision)index});
    check_box(&r->host, cubic_box(1));
    for (int round = 0; round < 2; round++) {
        sample_strain(&periodic, 0, 0, 0.01);
        check_engine(r, &periodic, CP_WANT_FORCES);
        check_box(&r->host, periodic.box);
    }
    const sample isolated = sample_fluid(CP_CUTOFF_NONPERIODIC, RECTANGULAR_BOX, 24, 2);
    check_engine(rig_beside(r, &isolated), &isolated, CP_WANT_FORCES);
    check_box(&r->host, periodic.box);
}

TEST_CASES(State, HoldsTheThermostatOfTheLastMove, PRECISION_COUNT, name_precision) {
    molecules *m = molecules_new();
    add_small_shapes(m, 20);
    step_rig *r = step_rig_open(m, (cp_precision)index);
    cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    for (int i = 0; i < 3; i++) {
        move.thermal_energy += 1;
        advance(r, &move);
    }
    CHECK_OK(r, WATCHED(r, cp_step_constrain_velocities(r->step, 1e-4, false, &r->error)));
    const state_values values = read_state(&r->host);
    const double decay = exp(-move.friction * move.step_size), rounding = index == CP_SINGLE ? 1e-7 : 1e-15;
    CHECK_NEAR(values.step_size / move.step_size, 1, rounding);
    CHECK_NEAR(values.decay / decay, 1, rounding);
    CHECK_NEAR(values.noise / sqrt(move.thermal_energy * (1 - decay * decay)), 1, rounding);
    check_box(&r->host, cubic_box(1));
}

/* In the second round both lists are stale, so each finish queues another pass. */
TEST(State, InterleavedEnginesEachSeeTheirOwnBox) {
    sample samples[] = {sample_fluid(CP_PME, RECTANGULAR_BOX, 64, 1),
                        sample_fluid(CP_PME, TRICLINIC_BOX, 64, 2)};
    rig *rigs[2] = {rig_open(&samples[0], MIXED_SETUP)};
    rigs[1] = rig_beside(rigs[0], &samples[1]);
    for (int round = 0; round < 2; round++) {
        cp_request requests[2];
        cp_result results[2];
        for (int k = 0; k < 2; k++) {
            for (int i = 0; i < rigs[k]->count; i++)
                sample_move(&samples[k], i, (vec3){0.75, 0.5, 0});
            requests[k] = rig_request(rigs[k], &samples[k], FORCES_AND_ENERGY, BOTH_GROUPS);
        }
        for (int k = 0; k < 2; k++)
            CHECK_OK(rigs[k],
                     WATCHED(rigs[k], cp_engine_begin(rigs[k]->engine, &requests[k], &rigs[k]->error)));
        for (int k = 0; k < 2; k++)
            CHECK_OK(rigs[k],
                     WATCHED(rigs[k], cp_engine_finish(rigs[k]->engine, &results[k], &rigs[k]->error)));
        for (int k = 0; k < 2; k++) {
            const outcome found = rig_read(rigs[k], &requests[k], &results[k]);
            const expectation expected = expected_of(rigs[k], &samples[k], BOTH_GROUPS);
            check_outcome(&found, &expected, FORCES_AND_ENERGY);
            CHECK_EQUAL(rig_describe(rigs[k]).searches, round + 1);
        }
    }
}

static void open_gate(void *gate) {
    (void)clSetUserEventStatus(gate, CL_COMPLETE); /* fails if it is open already */
}

static void release_gate(void *gate) {
    open_gate(gate);
    CHECK_CL(clReleaseEvent(gate));
}

/* Holds back the queue's later work. */
static cl_event close_gate(const cp_host *host) {
    cl_int status;
    cl_event gate = clCreateUserEvent(host->context, &status);
    CHECK_CL(status);
    test_defer(release_gate, gate);
    CHECK_CL(clEnqueueBarrierWithWaitList(host->queue, 1, &gate, NULL));
    return gate;
}

/* No move can start before the last is queued. The other changes together spend the room in which new values
 * wait, so that it is used again. */
TEST(State, QueuedMovesEachSeeTheirOwnThermostat) {
    enum { ROUNDS = 4, MOVES = 8, OTHER_CHANGES = 4000 };
    molecules *expected = one_atom(), *found = one_atom();
    step_rig *r = step_rig_open(expected, CP_MIXED);
    cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    move.removes_drift = false;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < OTHER_CHANGES; i++)
            CHECK_OK(r, cp_state_set_box(r->host.state, &(Box){.vectors.ax = i}, &r->error));
        cl_event gate = close_gate(&r->host);
        for (int i = 0; i < MOVES; i++) {
            move.thermal_energy = 1 + (round + 3 * i) % 7;
            move.step_size = 0.001 * (1 + i % 3);
            advance(r, &move);
            oracle_advance(expected, &move);
        }
        open_gate(gate);
        step_rig_read(r, found);
        check_vectors("velocity", 1, found->velocities, expected->velocities, 1e-6);
        check_vectors("position", 1, found->positions, expected->positions, 1e-7);
        CHECK_EQUAL(read_state(&r->host).box[0][0], OTHER_CHANGES - 1);
    }
}

static int calls_of_move(step_rig *r, const cp_move *move) {
    const int before = r->driver.calls;
    advance(r, move);
    return r->driver.calls - before;
}

static int calls_of_evaluation(rig *r, const sample *s) {
    const int before = r->driver.calls;
    rig_evaluate(r, s, CP_WANT_FORCES);
    return r->driver.calls - before;
}

TEST(State, OnlyAChangeCostsACall) {
    step_rig *stepper = step_rig_open(one_atom(), CP_MIXED);
    cp_move move = step_rig_move(stepper, CP_LANGEVIN_MIDDLE);
    advance(stepper, &move);
    const int for_move = calls_of_move(stepper, &move);
    move.thermal_energy *= 2;
    CHECK_EQUAL(calls_of_move(stepper, &move), for_move + 1);

    sample s = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, 24, 1);
    rig *r = rig_open(&s, MIXED_SETUP);
    rig_evaluate(r, &s, CP_WANT_FORCES);
    const int for_evaluation = calls_of_evaluation(r, &s);
    sample_strain(&s, 0, 0, 0.001);
    CHECK_EQUAL(calls_of_evaluation(r, &s), for_evaluation + 1);
}

TEST(State, AHostNeedsOneOfItsOwn) {
    const sample s = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, 24, 1);
    rig *r = rig_without_engine(s.model.particle_count, MIXED_SETUP);
    r->host.precision = CP_SINGLE;
    CHECK_EQUAL(rig_try_start(r, &s), CP_BAD_INPUT);
    CHECK_CONTAINS(r->error.message, "another queue or precision");
    r->host.state = device_host(CP_SINGLE).state;
    CHECK_EQUAL(rig_try_start(r, &s), CP_BAD_INPUT);
    CHECK_CONTAINS(r->error.message, "another queue or precision");
    r->host.state = NULL;
    CHECK_EQUAL(rig_try_start(r, &s), CP_BAD_INPUT);
    CHECK_CONTAINS(r->error.message, "has no state");
}
