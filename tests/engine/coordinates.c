/* Transfers and a barostat's scaling, in the host's buffers. */
#include "check.h"
#include "device.h"
#include "parts.h"
#include "rig.h"
#include "step_rig.h"

enum { ATOMS = 500, LARGE_MOLECULE = 150, MOLECULES = 204 };
static const double BOX[3][3] = {{2.1, 0, 0}, {0.3, 2.2, 0}, {-0.4, 0.5, 2.3}};
static const double FACTORS[3] = {1.0078125, 1, 0.984375};

/* More than there are atoms. */
enum { ENERGY_CELLS = 2051 };

typedef struct {
    molecules *atoms;
    step_rig *rig;
    cl_mem energy;
    Transfers transfers;
    Scaler scaler;
    int order[ATOMS], molecule_of_atom[ATOMS], cells[ATOMS][4];
    double positions[ATOMS][3], velocities[ATOMS][3], read_back[ATOMS][3];
    cp_runaways runaways;
    cp_buffers sums;
    cp_energies energies;
} scene;

/* Two interleaved molecules that take a work-group each, and more small ones than one work-group takes. */
static scene *open_scene(cp_precision precision) {
    scene *s = test_alloc(1, sizeof *s);
    s->atoms = molecules_new();
    for (int i = 0; i < ATOMS; i++) {
        add_atom(s->atoms, i % 9, -1, (double[3]){0});
        s->order[i] = 7 * i % ATOMS;
        s->molecule_of_atom[i] = i >= LARGE_MOLECULE + 20 ? 2 + i % (MOLECULES - 2) : i % 8 == 0;
        for (int axis = 0; axis < 3; axis++) {
            s->cells[i][axis] = (i >> axis) % 5 - 2;
            s->positions[i][axis] = 3 * sin(i + 0.3 * axis);
            s->velocities[i][axis] = cos(2 * i + axis);
        }
    }
    s->rig = step_rig_without_handle(s->atoms, precision);
    s->energy = device_buffer(sizeof(double));
    double cells[ENERGY_CELLS];
    for (int k = 0; k < ENERGY_CELLS; k++)
        cells[k] = k + 1;
    s->sums = (cp_buffers){.energies = device_buffer(sizeof cells), .energy_count = ENERGY_CELLS};
    write_reals(s->rig->host.queue, s->sums.energies, precision == CP_SINGLE ? sizeof(float) : sizeof(double),
                ENERGY_CELLS, cells);
    CHECK_CL(clEnqueueWriteBuffer(s->rig->host.queue, s->rig->atoms.order, CL_TRUE, 0, sizeof s->order,
                                  s->order, 0, NULL, NULL));
    return s;
}

#define STEP(call) (status = status == CP_OK ? WATCHED(r, call) : status)

static cp_status transfer_and_scale(scene *s) {
    step_rig *r = s->rig;
    s->transfers = (Transfers){.atoms = {r->runtime, r->atoms}};
    cp_status status = step_rig_attach(r);
    STEP(cp_transfers_set_positions(&s->transfers, s->velocities[0], &r->error));
    STEP(cp_transfers_set_positions(&s->transfers, s->positions[0], &r->error));
    STEP(cp_transfers_set_velocities(&s->transfers, s->velocities[0], &r->error));
    STEP(cp_transfers_get_positions(&s->transfers, s->read_back[0], &r->error));
    STEP(cp_transfers_find_runaways(&s->transfers, &s->runaways, &r->error));
    STEP(cp_transfers_sum_kinetic_energy(&s->transfers, s->energy, &r->error));
    STEP(cp_transfers_ask_energies(&s->transfers, &s->sums, &r->error));
    STEP(cp_transfers_collect_energies(&s->transfers, &s->energies));
    STEP(cp_transfers_unwrap(&s->transfers, s->cells[0], BOX, &r->error));
    STEP(cp_scaling_create(&s->transfers.atoms, r->host.state, s->molecule_of_atom, MOLECULES, &s->scaler,
                           &r->error));
    STEP(cp_scaling_save(&s->scaler, &(cp_buffers){0}, &r->error));
    STEP(cp_scaling_apply(&s->scaler, &(Box){IDENTITY, IDENTITY}, FACTORS, &r->error));
    return status;
}

static void check_scene(cp_precision precision, double rounding) {
    scene *s = open_scene(precision);
    step_rig *r = s->rig;
    CHECK_OK(r, transfer_and_scale(s));
    check_vectors("position read back", ATOMS, s->read_back, s->positions, rounding);
    CHECK(s->runaways.too_far < 0 && s->runaways.too_fast < 0);
    double unwrapped[ATOMS][3], scaled[ATOMS][3], velocities[ATOMS][3], centres[MOLECULES][4] = {0};
    double energy = 0, expected_energy = 0;
    for (int i = 0; i < ATOMS; i++) {
        for (int axis = 0; axis < 3; axis++) {
            unwrapped[i][axis] = s->positions[s->order[i]][axis];
            for (int row = 0; row < 3; row++)
                unwrapped[i][axis] -= s->cells[i][row] * BOX[row][axis];
            centres[s->molecule_of_atom[i]][axis] += unwrapped[i][axis];
            velocities[i][axis] = s->velocities[s->order[i]][axis];
            expected_energy += s->atoms->masses[i] * velocities[i][axis] * velocities[i][axis] / 2;
        }
        centres[s->molecule_of_atom[i]][3]++;
    }
    for (int i = 0; i < ATOMS; i++) {
        const double *centre = centres[s->molecule_of_atom[i]];
        for (int axis = 0; axis < 3; axis++)
            scaled[i][axis] = unwrapped[i][axis] + (FACTORS[axis] - 1) * centre[axis] / centre[3];
    }

    read_reals(r->host.queue, s->energy, precision == CP_SINGLE ? sizeof(float) : sizeof(double), 1, &energy);
    CHECK_NEAR(energy, expected_energy, rounding * expected_energy);
    CHECK_NEAR(s->energies.kinetic, expected_energy, rounding * expected_energy);
    CHECK_EQUAL(s->energies.potential, ENERGY_CELLS * (ENERGY_CELLS + 1) / 2.0);
    step_rig_read(r, s->atoms);
    check_vectors("velocity", ATOMS, s->atoms->velocities, velocities, rounding);
    /* A centre is the mean of positions without their corrections. */
    check_vectors("scaled position", ATOMS, s->atoms->positions, scaled, fmax(rounding, 1e-8));
    const Rule too_costly = {.thermal_energy = 1, .known_cost = 2, .highest_cost = 1};
    CHECK_OK(r, WATCHED(r, cp_scaling_judge(&s->scaler, &(cp_buffers){0}, too_costly, &r->error)));
    step_rig_read(r, s->atoms);
    check_vectors("restored position", ATOMS, s->atoms->positions, unwrapped, rounding);
}

/* The energy rises by 5 kJ/mol, or 2 kT, in more cells than the parts take in one round. */
static void check_decision(cp_precision precision, Rule rule, MoveOutcome expected) {
    enum { CELLS = GROUP_SIZE * GROUP_SIZE + 7 };
    const size_t size = precision == CP_SINGLE ? sizeof(float) : sizeof(double);
    scene *s = open_scene(precision);
    step_rig *r = s->rig;
    const cp_buffers sums = {.forces = r->forces,
                             .energies = device_buffer(CELLS * size),
                             .force_stride = step_rig_move(r, CP_VERLET).force_stride,
                             .energy_count = CELLS};
    double *cells = test_alloc(CELLS, sizeof *cells), states[2][ATOMS][3];
    CHECK_OK(r, transfer_and_scale(s));
    for (int is_trial = 0; is_trial < 2; is_trial++) {
        for (int i = 0; i < 3 * ATOMS; i++)
            states[is_trial][i / 3][i % 3] = (i + 7 * is_trial) / 256.0;
        memcpy(s->atoms->positions, states[is_trial], sizeof states[0]);
        memcpy(s->atoms->forces, states[is_trial], sizeof states[0]);
        step_rig_write(r, s->atoms);
        for (int k = 0; k < CELLS; k++)
            cells[k] = -300 - k % 5 + (is_trial && k % 4097 == 0);
        write_reals(r->host.queue, sums.energies, size, CELLS, cells);
        CHECK_OK(r, WATCHED(r, is_trial ? cp_scaling_judge(&s->scaler, &sums, rule, &r->error)
                                        : cp_scaling_save(&s->scaler, &sums, &r->error)));
    }
    MoveOutcome outcome;
    CHECK_CL(clEnqueueReadBuffer(r->host.queue, s->scaler.record.memory, CL_TRUE, 0, sizeof outcome, &outcome,
                                 0, NULL, NULL));
    CHECK_EQUAL(outcome.number, rule.number);
    CHECK_EQUAL(outcome.is_uphill, expected.is_uphill);
    CHECK_EQUAL(outcome.is_accepted, expected.is_accepted);
    step_rig_read(r, s->atoms);
    check_vectors("position", ATOMS, s->atoms->positions, states[expected.is_accepted], 0);
    check_vectors("force", ATOMS, s->atoms->forces, states[expected.is_accepted], 0);
}

TEST(Coordinates, TheDeviceAppliesMetropolisRule) {
    const struct {
        double known_cost;
        MoveOutcome outcome;
    } cases[] = {{-2.01, {0, false, true}}, {-1.99, {0, true, true}},     {-1.01, {0, true, true}},
                 {-0.99, {0, true, false}}, {INFINITY, {0, true, false}}, {NAN, {0, false, true}}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        test_note("known cost %g", cases[k].known_cost);
        const Rule rule = {
            .number = k + 1, .thermal_energy = 2.5, .known_cost = cases[k].known_cost, .highest_cost = 1};
        check_decision(CP_SINGLE, rule, cases[k].outcome);
        check_decision(CP_MIXED, rule, cases[k].outcome);
    }
}

TEST(Coordinates, InSinglePrecision) {
    check_scene(CP_SINGLE, 3e-6);
}

TEST(Simulator, TransfersAndScaling) {
    check_scene(CP_MIXED, 1e-13);
}

TEST(Coordinates, TheFirstRunawaysAreFoundByTheirParticles) {
    scene *s = open_scene(CP_MIXED);
    s->positions[40][2] = NAN, s->positions[90][0] = 1e20;
    s->velocities[0][0] = NAN; /* which has no mass */
    s->velocities[14][1] = -1e8;
    CHECK_OK(s->rig, transfer_and_scale(s));
    CHECK_EQUAL(s->runaways.too_far, 40);
    CHECK_EQUAL(s->runaways.too_fast, 14);
}

TEST(Coordinates, BadInputIsRefused) {
    scene *s = open_scene(CP_MIXED);
    s->molecule_of_atom[5] = MOLECULES;
    CHECK_EQUAL(transfer_and_scale(s), CP_BAD_INPUT);
    CHECK_CONTAINS(s->rig->error.message, "atom 5 is in molecule 204");
    step_rig_stop(s->rig);
    s->rig->atoms.corrections = NULL;
    CHECK_EQUAL(transfer_and_scale(s), CP_BAD_INPUT);
    CHECK_CONTAINS(s->rig->error.message, "corrections");
}

TEST(Coordinates, EveryCallToTheDriverMayFail) {
    scene *s = open_scene(CP_MIXED);
    driver *watcher = &s->rig->driver;
    int call = 0;
    for (bool has_failed = true; has_failed;) {
        driver_fail_call(watcher, ++call);
        const cp_status status = transfer_and_scale(s);
        has_failed = check_fault_report(watcher, status, &s->rig->error);
        step_rig_stop(s->rig);
    }
    CHECK(call > 50);
}
