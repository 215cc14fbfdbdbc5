/* Integrators as programs: against the same on the CPU, with bad input, and with failures of the driver. */
#include "check.h"
#include "device.h"
#include "program_rig.h"
#include "rig.h"

#define NODES(...)                                                                                           \
    {                                                                                                        \
        .node_count = COUNT_OF(((const cp_node[]){__VA_ARGS__})), .nodes = (const cp_node[]) {               \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
#define GLOBAL(number) {CP_OP_GLOBAL, .index = (number)}
#define NUMBER(given) {CP_OP_CONSTANT, .value = (given)}
#define OF_BOTH(operation) {CP_OP_##operation, .arguments = {0, 1}}
#define SET_GLOBAL(result, ...) {CP_SET_GLOBAL, (result), {NODES(__VA_ARGS__)}, .group = -1}

static const cp_instruction LEAPFROG[] = {
    {.action = CP_UPDATE_STATE},
    PER_DOF(CP_SET_PER_DOF, CP_VELOCITY, -1, KICK, VELOCITY, FORCE, MASS),
    PER_DOF(CP_SET_PER_DOF, CP_FIRST_VARIABLE, -1, A, POSITION, MASS, MASS),
    PER_DOF(CP_SET_PER_DOF, CP_POSITION, -1, DRIFT, POSITION, VELOCITY, MASS),
    {.action = CP_CONSTRAIN_POSITIONS},
    PER_DOF(CP_SET_PER_DOF, CP_VELOCITY, -1, RATE, POSITION, FIRST_VARIABLE, MASS),
    PER_DOF(CP_SUM, TOTAL, -1, A, MASS, MASS, MASS)};

/* The host holds the particles in reverse order. */
static program_rig *open_on(const molecules *m, cp_precision precision) {
    step_rig *r = step_rig_without_handle(m, precision);
    program_rig *p = program_rig_open(r, m);
    int *order = test_alloc(r->count, sizeof *order);
    for (int i = 0; i < r->count; i++)
        order[i] = r->count - 1 - i;
    CHECK_CL(clEnqueueWriteBuffer(r->host.queue, r->atoms.order, CL_TRUE, 0, r->count * sizeof *order, order,
                                  0, NULL, NULL));
    return p;
}

static molecules *small_shapes(void) {
    molecules *m = molecules_new();
    add_small_shapes(m, 20);
    return m;
}

static double global_of(program_rig *p, int global) {
    double value;
    CHECK_OK(p->rig, cp_program_get_global(p->integrator.program, global, &value, &p->rig->error));
    return value;
}

/* In mixed precision, and on a device that has only single. */
TEST_CASES(IntegratorProgram, ComposesTheLeapfrogStep, 2, NULL) {
    const molecules *before = small_shapes();
    program_rig *p = open_on(before, index == 0 ? CP_MIXED : CP_SINGLE);
    step_rig *r = p->rig;
    r->driver.hidden_extension = index == 0 ? NULL : "cl_khr_fp64";
    const cp_move move = step_rig_move(r, CP_VERLET);
    molecules *expected = molecules_new(), *found = molecules_new();
    *expected = *before;
    oracle_advance(expected, &move);

    double (*old)[3] = test_alloc(r->count, sizeof *old), mass = 0;
    CHECK_OK(r, program_rig_start(p, LEAPFROG, COUNT_OF(LEAPFROG)));
    CHECK_OK(r, program_rig_run(p, 1));
    CHECK_EQUAL(r->driver.launches, 2); /* the first finds the momentum */
    CHECK_OK(r, WATCHED(r, cp_program_get_variable(p->integrator.program, 0, old[0], &r->error)));
    step_rig_read(r, found);
    check_vectors("position", r->count, found->positions, expected->positions, move.tolerance);
    check_vectors("velocity", r->count, found->velocities, expected->velocities,
                  move.tolerance / move.step_size);
    for (int i = 0; i < r->count; i++) {
        mass += before->masses[i];
        if (before->masses[i] != 0)
            CHECK_NEAR(old[r->count - 1 - i][1], before->positions[i][1], move.tolerance);
    }
    CHECK_NEAR(global_of(p, TOTAL), 3 * mass, 1e-6 * mass);
}

/* A chain of three, with a force group for each spring. */
static const struct {
    int atoms[2];
    double ideal, strength;
} SPRINGS[] = {{{0, 1}, 0.125, 4096}, {{1, 2}, 0.25, 1024}};

static double kick_by_springs(molecules *m, double time) {
    double energy = 0;
    for (int k = 0; k < COUNT_OF(SPRINGS); k++) {
        const double *a = m->positions[k], *b = m->positions[k + 1];
        const double length = hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
        const double stretch = length - SPRINGS[k].ideal;
        energy += SPRINGS[k].strength * stretch * stretch / 2;
        for (int axis = 0; axis < 3; axis++) {
            const double impulse = time * SPRINGS[k].strength * stretch * (b[axis] - a[axis]) / length;
            m->velocities[k][axis] += impulse / m->masses[k];
            m->velocities[k + 1][axis] -= impulse / m->masses[k + 1];
        }
    }
    return energy;
}

/* Its step size is half of the step's, and so it drifts twice. The tally is of the energy after each step. */
static const cp_instruction VELOCITY_VERLET[] = {
    PER_DOF(CP_SET_PER_DOF, CP_VELOCITY, 0, KICK, VELOCITY, FORCE, MASS),
    PER_DOF(CP_SET_PER_DOF, CP_VELOCITY, 1, KICK, VELOCITY, FORCE, MASS),
    SET_GLOBAL(TOTAL, NUMBER(0)),
    {CP_WHILE, .sides = {NODES(GLOBAL(TOTAL)), NODES(NUMBER(2))}, .comparison = CP_LESS},
    PER_DOF(CP_SET_PER_DOF, CP_POSITION, -1, DRIFT, POSITION, VELOCITY, MASS),
    SET_GLOBAL(TOTAL, GLOBAL(TOTAL), NUMBER(1), OF_BOTH(ADD)),
    {.action = CP_END},
    PER_DOF(CP_SET_PER_DOF, CP_VELOCITY, 0, KICK, VELOCITY, FORCE, MASS),
    PER_DOF(CP_SET_PER_DOF, CP_VELOCITY, 1, KICK, VELOCITY, FORCE, MASS),
    PER_DOF(CP_SUM, TOTAL, -1, A_B_C, MASS, VELOCITY, VELOCITY),
    SET_GLOBAL(TOTAL, GLOBAL(TOTAL), NUMBER(2), OF_BOTH(DIVIDE)),
    {CP_SET_GLOBAL, TALLY, {NODES(GLOBAL(TALLY), GLOBAL(CP_ENERGY), OF_BOTH(ADD))}, .group = 0},
    {CP_SET_GLOBAL, TALLY, {NODES(GLOBAL(TALLY), GLOBAL(CP_ENERGY), OF_BOTH(ADD))}, .group = 1}};

static molecules *chain(void) {
    molecules *m = molecules_new();
    for (int i = 0; i < 3; i++)
        add_atom(m, 4 + i, i - 1, (const double[]){0.125, 0.0625 * i, -0.0625});
    return m;
}

static cp_status add_springs(program_rig *p) {
    cp_status status = CP_OK;
    for (int k = 0; status == CP_OK && k < COUNT_OF(SPRINGS); k++) {
        const double parameters[] = {SPRINGS[k].ideal, SPRINGS[k].strength};
        const cp_bonded_set spring = harmonic_bonds(k, 1, SPRINGS[k].atoms, parameters);
        status = SIMULATE(p->host, add_bonded_set, &spring, &(int){0});
    }
    return status;
}

static cp_status try_velocity_verlet(program_rig *p, int step_count) {
    p->host->setup.callbacks = (cp_callbacks){0};
    cp_status status = program_rig_start(p, VELOCITY_VERLET, COUNT_OF(VELOCITY_VERLET));
    if (status == CP_OK)
        status = add_springs(p);
    return status == CP_OK ? program_rig_run(p, step_count) : status;
}

TEST(IntegratorProgram, RunsVelocityVerletWithoutAHost) {
    enum { STEPS = 25 };
    molecules *m = chain(), *found = molecules_new();
    program_rig *p = open_on(m, CP_DOUBLE);
    CHECK_OK(p->rig, try_velocity_verlet(p, STEPS));
    const double half = p->integrator.step_size;
    double tally = 0, kinetic = 0;
    for (int step = 0; step < STEPS; step++) {
        (void)kick_by_springs(m, half);
        for (int i = 0; i < 9; i++)
            m->positions[i / 3][i % 3] += 2 * half * m->velocities[i / 3][i % 3];
        tally += kick_by_springs(m, half);
    }
    for (int i = 0; i < 9; i++)
        kinetic += m->masses[i / 3] * pow(m->velocities[i / 3][i % 3], 2) / 2;
    step_rig_read(p->rig, found);
    check_vectors("position", 3, found->positions, m->positions, 1e-9);
    CHECK_NEAR(global_of(p, TALLY), tally, 1e-8 * tally);
    CHECK_NEAR(global_of(p, TOTAL), kinetic, 1e-8 * kinetic);
    /* Each group once a step: the energy comes with the forces, and those last into the next step. */
    const cp_moment moment = cp_simulation_get_moment(p->host->simulation);
    CHECK_EQUAL(moment.evaluation_count, 2 * (STEPS + 1));
    CHECK_EQUAL(moment.step_count, STEPS);
}

TEST(IntegratorProgram, AddsUpTotalsFromTheGroups) {
    const cp_instruction program[] = {SET_GLOBAL(TOTAL, GLOBAL(CP_ENERGY)),
                                      PER_DOF(CP_SET_PER_DOF, CP_FIRST_VARIABLE, 0, A, FORCE, MASS, MASS),
                                      PER_DOF(CP_SET_PER_DOF, CP_VELOCITY, -1, KICK, VELOCITY, FORCE, MASS),
                                      {CP_SET_GLOBAL, TALLY, {NODES(GLOBAL(CP_ENERGY))}, .group = 0}};
    molecules *m = chain(), *found = molecules_new();
    program_rig *p = open_on(m, CP_DOUBLE);
    p->host->setup.callbacks = (cp_callbacks){0};
    CHECK_OK(p->rig, program_rig_start(p, program, COUNT_OF(program)));
    CHECK_OK(p->rig, add_springs(p));
    CHECK_OK(p->rig, program_rig_run(p, 1));
    const double energy = kick_by_springs(m, p->integrator.step_size);
    step_rig_read(p->rig, found);
    check_vectors("velocity", 3, found->velocities, m->velocities, 1e-9);
    CHECK_NEAR(global_of(p, TOTAL), energy, 1e-8 * energy);
    CHECK(global_of(p, TALLY) > 0 && global_of(p, TALLY) < 0.99 * energy);
    CHECK_EQUAL(cp_simulation_get_moment(p->host->simulation).evaluation_count, 2);
}

/* As OpenMM does: min keeps its first argument unless the second is less, and a constant power is by squares.
 */
TEST(IntegratorProgram, GlobalsAreEvaluatedAsWritten) {
    const cp_instruction program[] = {SET_GLOBAL(TOTAL, NUMBER(NAN), NUMBER(1), OF_BOTH(MIN)),
                                      SET_GLOBAL(TALLY, NUMBER(1.1), NUMBER(-5), OF_BOTH(POWER))};
    program_rig *p = open_on(chain(), CP_MIXED);
    CHECK_OK(p->rig, program_rig_start(p, program, COUNT_OF(program)));
    CHECK_OK(p->rig, program_rig_run(p, 1));
    const double inverse = 1 / 1.1, square = inverse * inverse;
    CHECK(isnan(global_of(p, TOTAL)));
    CHECK_EQUAL(global_of(p, TALLY), inverse * (square * square));
}

static void check_refused(program_rig *p, cp_status status, const char *cause) {
    CHECK_EQUAL(status, CP_BAD_INPUT);
    CHECK_CONTAINS(p->rig->error.message, cause);
}

TEST(IntegratorProgram, BadProgramsAreRefused) {
    const struct {
        cp_instruction instruction;
        const char *cause;
    } cases[] = {{{.action = CP_END + 1}, "unknown action"},
                 {{.action = CP_END}, "none is open"},
                 {{CP_IF, .sides = {NODES(NUMBER(0)), NODES(NUMBER(1))}}, "has no end"},
                 {{.action = CP_SUM, .target = TOTAL}, "0 nodes"},
                 {{.action = CP_SUM, .target = TOTAL, .operand_count = CP_MAX_OPERANDS + 1}, "up to"},
                 {SET_GLOBAL(TOTAL, {CP_OP_DISTANCE, .index = 1}), "a pair"},
                 {SET_GLOBAL(TOTAL, GLOBAL(PROGRAM_GLOBALS)), "illegal index"},
                 {SET_GLOBAL(TOTAL, GLOBAL(CP_UNIFORM)), "draws none"},
                 {SET_GLOBAL(CP_ENERGY, NUMBER(0)), "cannot set global"},
                 {PER_DOF(CP_SET_PER_DOF, CP_MASS, -1, A, MASS, MASS, MASS), "cannot set per-DOF"},
                 {PER_DOF(CP_SUM, TOTAL, -1, A, MASS, MASS, FIRST_VARIABLE + 1), "no per-DOF value"},
                 {PER_DOF(CP_SUM, TOTAL, CP_FORCE_GROUPS, A, FORCE, MASS, MASS), "no force group"}};
    program_rig *p = open_on(chain(), CP_MIXED);
    for (int k = 0; k < COUNT_OF(cases); k++)
        check_refused(p, program_rig_start(p, &cases[k].instruction, 1), cases[k].cause);
}

TEST(IntegratorProgram, BadCallsAreRefused) {
    program_rig *p = open_on(small_shapes(), CP_MIXED), *other = open_on(chain(), CP_MIXED);
    cp_error *error = &p->rig->error;
    double value;
    CHECK_OK(p->rig, program_rig_start(p, LEAPFROG, COUNT_OF(LEAPFROG)));
    cp_program *program = p->integrator.program;
    check_refused(p, cp_program_set_global(program, PROGRAM_GLOBALS, 0, error), "no global");
    check_refused(p, cp_program_get_variable(program, 1, &value, error), "no variable");
    check_refused(p, cp_program_kinetic_energy(program, 0, &value, error), "not been defined");
    check_refused(p, WATCHED(p->rig, cp_program_define_kinetic_energy(program, &LEAPFROG[1], error)),
                  "a sum");
    p->integrator.tolerance = NAN;
    check_refused(p, program_rig_run(p, 1), "tolerance");
    CHECK_OK(other->rig, program_rig_start(other, NULL, 0));
    other->integrator.program = program;
    check_refused(other, program_rig_run(other, 1), "another simulation");
}

TEST(IntegratorProgram, EveryCallToTheDriverMayFail) {
    const molecules *m = chain();
    program_rig *p = open_on(m, CP_DOUBLE);
    step_rig *r = p->rig;
    double energy, values[9] = {0};
    int call = 0;
    for (bool has_failed = true; has_failed;) {
        driver_fail_call(&r->driver, ++call);
        step_rig_write(r, m);
        cp_status status = try_velocity_verlet(p, 1);
        cp_program *program = p->integrator.program;
        if (status == CP_OK)
            status = WATCHED(r, cp_program_set_variable(program, 0, values, &r->error));
        if (status == CP_OK)
            status = WATCHED(r, cp_program_define_kinetic_energy(program, &VELOCITY_VERLET[9], &r->error));
        if (status == CP_OK)
            status = WATCHED(r, cp_program_kinetic_energy(program, 0, &energy, &r->error));
        has_failed = check_fault_report(&r->driver, status, &r->error);
        simulation_rig_stop(p->host);
    }
    CHECK(call > 100);
}
