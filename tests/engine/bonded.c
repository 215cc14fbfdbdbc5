/* The bonded terms against the slopes of their energies on the CPU. */
#include "bonded_sets.h"
#include "check.h"
#include "device.h"
#include "parts.h"
#include "rig.h"
#include "step_rig.h"

enum { TERMS = 140, ENERGY_COUNT = 2, DERIVATIVES = 3 }; /* more strips and tiles than accumulators */

typedef struct {
    molecules *m;
    step_rig *r;
    term_set sets[KIND_COUNT];
    BondedLaunch launch;
    BondedRequest request;
} bonded_rig;

static bonded_rig *random_terms(cp_precision precision) {
    bonded_rig *b = test_alloc(1, sizeof *b);
    molecules *m = b->m = molecules_new();
    for (int i = 0; i < SET_ATOMS; i++)
        add_atom(m, 12, -1, (double[3]){0});
    memset(m->forces, 0, sizeof m->forces);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        b->sets[kind] = random_set(&m->random, kind, kind % 2 * 31, TERMS);
    b->r = step_rig_without_handle(m, precision);
    const cp_move move = step_rig_move(b->r, CP_VERLET);
    b->request = (BondedRequest){.want = CP_WANT_FORCES | CP_WANT_ENERGY,
                                 .groups = ~0U,
                                 .positions = b->r->atoms.positions,
                                 .forces = move.forces,
                                 .energies = device_buffer(ENERGY_COUNT * sizeof(double)),
                                 .force_stride = move.force_stride,
                                 .energy_count = ENERGY_COUNT,
                                 .derivatives = device_buffer(ENERGY_COUNT * sizeof(double[DERIVATIVES])),
                                 .derivative_count = DERIVATIVES};
    return b;
}

#define BONDED(b, function, ...)                                                                             \
    WATCHED((b)->r, cp_bonded_##function(&(b)->launch.bonded, __VA_ARGS__, &(b)->r->error))

static cp_status try_create(bonded_rig *b, int set_count) {
    b->launch = (BondedLaunch){.bonded = {.runtime = b->r->runtime, .atom_count = b->r->count}};
    cp_status status = step_rig_attach(b->r);
    for (int kind = 0; kind < set_count && status == CP_OK; kind++)
        status = BONDED(b, add, &b->sets[kind].model);
    return status;
}

static cp_status try_evaluate(bonded_rig *b) {
    const double zeros[ENERGY_COUNT * DERIVATIVES] = {0};
    step_rig_write(b->r, b->m);
    write_reals(b->r->host.queue, b->request.energies, sizeof(double), ENERGY_COUNT, zeros);
    write_reals(b->r->host.queue, b->request.derivatives, sizeof(double), ENERGY_COUNT * DERIVATIVES, zeros);
    const cp_status status = WATCHED(b->r, cp_bonded_launch_lay(&b->launch, &b->r->error));
    return status != CP_OK ? status : WATCHED(b->r, cp_bonded_launch(&b->launch, &b->request, &b->r->error));
}

static double total_energy(const bonded_rig *b) {
    double energy = 0;
    for (const term_set *set = b->sets; set < b->sets + KIND_COUNT; set++)
        energy += b->request.groups >> set->model.group & 1 ? set_energy(set, b->m) : 0;
    return energy;
}

static double slope_by(const bonded_rig *b, double *variable) {
    const double start = *variable, shift = 1e-6;
    double slope = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        *variable = start + sign * shift;
        slope += sign * total_energy(b) / (2 * shift);
    }
    *variable = start;
    return slope;
}

/* Forces reach 1000, and so does the energy. */
static void check_terms(bonded_rig *b, double tolerance) {
    molecules *found = molecules_new(), *expected = molecules_new();
    double energies[ENERGY_COUNT], derivatives[ENERGY_COUNT * DERIVATIVES];
    CHECK_OK(b->r, try_evaluate(b));
    step_rig_read(b->r, found);
    read_reals(b->r->host.queue, b->request.energies, sizeof(double), ENERGY_COUNT, energies);
    read_reals(b->r->host.queue, b->request.derivatives, sizeof(double), ENERGY_COUNT * DERIVATIVES,
               derivatives);
    CHECK_NEAR(energies[0] + energies[1], b->request.want & CP_WANT_ENERGY ? total_energy(b) : 0, tolerance);
    for (int k = 0; k < DERIVATIVES; k++)
        CHECK_NEAR(derivatives[k] + derivatives[DERIVATIVES + k],
                   k == 1 ? slope_by(b, &b->sets[CP_FORMULA_TERMS].global) : 0, tolerance);
    for (int i = 0; i < 3 * b->r->count && b->request.want & CP_WANT_FORCES; i++)
        expected->forces[i / 3][i % 3] = -slope_by(b, &b->m->positions[i / 3][i % 3]);
    check_vectors("force", b->r->count, found->forces, expected->forces, tolerance);
}

static cp_status try_update(bonded_rig *b) {
    cp_status status = CP_OK;
    for (int kind = 0; kind < KIND_COUNT && status == CP_OK; kind++) {
        const int each = b->sets[kind].model.parameter_count;
        double *changed = b->sets[kind].parameters + 120 * each;
        for (int k = 0; k < 10 * each; k++)
            changed[k] = 1;
        status = BONDED(b, update_terms, kind, 120, 10, changed);
    }
    return status;
}

static cp_status try_new_maps(bonded_rig *b) {
    term_set *mapped = &b->sets[CP_MAPPED_TORSIONS];
    mapped->model.maps = random_set(&b->m->random, CP_MAPPED_TORSIONS, 0, 1).model.maps;
    return BONDED(b, update_functions, CP_MAPPED_TORSIONS, &mapped->model);
}

static cp_status try_new_global(bonded_rig *b) {
    b->sets[CP_FORMULA_TERMS].global += 0.25;
    return BONDED(b, set_globals, CP_FORMULA_TERMS, &b->sets[CP_FORMULA_TERMS].global);
}

TEST(Bonded, ForcesAreTheSlopesForEachRequestAndAfterAnUpdate) {
    bonded_rig *b = random_terms(CP_DOUBLE);
    CHECK_OK(b->r, try_create(b, KIND_COUNT));
    check_terms(b, 1e-5);
    b->request.groups = 1U << 31;
    for (b->request.want = 0; b->request.want <= CP_WANT_ENERGY; b->request.want += CP_WANT_ENERGY) {
        CHECK_OK(b->r, try_new_global(b));
        check_terms(b, 1e-5);
    }
    CHECK_OK(b->r, try_update(b));
    b->request.groups = ~0U;
    b->request.want = CP_WANT_FORCES;
    check_terms(b, 1e-5);
    CHECK_OK(b->r, try_new_maps(b));
    check_terms(b, 1e-5);
}

TEST(Simulator, BondedTerms) {
    bonded_rig *b = random_terms(CP_MIXED);
    CHECK_OK(b->r, try_create(b, KIND_COUNT));
    check_terms(b, 1e-2);
}

static void check_refused(bonded_rig *b, cp_bonded_kind kind, const char *cause) {
    CHECK_EQUAL(BONDED(b, add, &b->sets[kind].model), CP_BAD_INPUT);
    CHECK_CONTAINS(b->r->error.message, cause);
}

TEST(Bonded, TermsMayBeAddedAfterAnEvaluation) {
    bonded_rig *b = random_terms(CP_DOUBLE);
    CHECK_OK(b->r, try_create(b, 1));
    CHECK_OK(b->r, try_evaluate(b));
    for (int kind = 1; kind < KIND_COUNT; kind++)
        CHECK_OK(b->r, BONDED(b, add, &b->sets[kind].model));
    check_terms(b, 1e-5);
}

TEST(Bonded, BadInputIsRefused) {
    bonded_rig *b = random_terms(CP_MIXED);
    CHECK_OK(b->r, try_create(b, KIND_COUNT));
    CHECK_EQUAL(BONDED(b, update_terms, 0, TERMS - 1, 2, b->sets[0].parameters), CP_BAD_INPUT);
    CHECK_EQUAL(BONDED(b, update_terms, KIND_COUNT, 0, 1, b->sets[0].parameters), CP_BAD_INPUT);
    b->request.forces = NULL;
    CHECK_EQUAL(try_evaluate(b), CP_BAD_INPUT);
    b->sets[CP_PERIODIC_TORSIONS].parameters[3] = 1 << 30;
    check_refused(b, CP_PERIODIC_TORSIONS, "periodicity");
    b->sets[CP_HARMONIC_BONDS].points[15] = SET_ATOMS;
    check_refused(b, CP_HARMONIC_BONDS, "term 7 names particle 50");
    b->sets[CP_HARMONIC_ANGLES].model.group = 32;
    check_refused(b, CP_HARMONIC_ANGLES, "a group from");
    b->sets[CP_MAPPED_TORSIONS].parameters[5] = 2;
    check_refused(b, CP_MAPPED_TORSIONS, "map 2 of 2");
    b->sets[CP_FORMULA_TERMS].model.formula.measure_count = 2;
    check_refused(b, CP_FORMULA_TERMS, "illegal index");
    CHECK_EQUAL(b->launch.bonded.set_count, KIND_COUNT);
}

TEST(Bonded, EveryCallToTheDriverMayFail) {
    bonded_rig *b = random_terms(CP_DOUBLE);
    cp_status (*const stages[])(bonded_rig *) = {try_evaluate, try_new_global, try_evaluate, try_update};
    int call = 0;
    for (bool has_failed = true; has_failed;) {
        driver_fail_call(&b->r->driver, ++call);
        cp_status status = try_create(b, KIND_COUNT);
        for (int k = 0; k < (int)COUNT_OF(stages) && status == CP_OK; k++)
            status = stages[k](b);
        has_failed = check_fault_report(&b->r->driver, status, &b->r->error);
        step_rig_stop(b->r);
    }
    CHECK(call > 35);
}
