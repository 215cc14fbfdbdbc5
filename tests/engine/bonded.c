/* The bonded terms against the slopes of their energies on the CPU. */
#include "check.h"
#include "device.h"
#include "geometry.h"
#include "parts.h"
#include "rig.h"
#include "step_rig.h"

enum { TERMS = 400, ENERGY_COUNT = 2 }; /* more tiles than accumulators */

typedef struct {
    molecules *m;
    step_rig *r;
    cp_bonded_term terms[TERMS];
    Bonded bonded;
    BondedRequest request;
} bonded_rig;

static bonded_rig *random_terms(cp_precision precision) {
    bonded_rig *b = test_alloc(1, sizeof *b);
    molecules *m = b->m = molecules_new();
    for (int i = 0; i < 50; i++)
        add_atom(m, 12, -1, (double[3]){0});
    memset(m->forces, 0, sizeof m->forces);
    for (int i = 0; i < TERMS; i++) {
        const int first = random_below(&m->random, 40);
        b->terms[i] = (cp_bonded_term){
            2 + i % 3,  {first, first + 7, first + 2, first + 9}, i % 2 * 31,
            i % 11 - 3, random_between(&m->random, -5, 5),        random_between(&m->random, 0, 3)};
    }
    b->r = step_rig_without_handle(m, precision);
    const cp_move move = step_rig_move(b->r, CP_VERLET);
    b->request = (BondedRequest){CP_WANT_FORCES | CP_WANT_ENERGY,
                                 ~0U,
                                 b->r->atoms.positions,
                                 move.forces,
                                 device_buffer(ENERGY_COUNT * sizeof(double)),
                                 move.force_stride,
                                 ENERGY_COUNT};
    return b;
}

/* In two parts, as a host adds them. */
static cp_status try_create(bonded_rig *b) {
    b->bonded = (Bonded){.runtime = b->r->runtime, .atom_count = b->r->count};
    cp_status status = step_rig_attach(b->r);
    for (int first = 0; first < TERMS && status == CP_OK; first += TERMS / 2)
        status = WATCHED(b->r, cp_bonded_add(&b->bonded, b->terms + first, TERMS / 2, &b->r->error));
    return status;
}

static cp_status try_evaluate(bonded_rig *b) {
    step_rig_write(b->r, b->m);
    write_reals(b->r->host.queue, b->request.energies, sizeof(double), ENERGY_COUNT,
                (double[ENERGY_COUNT]){0});
    return WATCHED(b->r, cp_bonded_evaluate(&b->bonded, &b->request, &b->r->error));
}

static double term_energy(const molecules *m, const cp_bonded_term *term) {
    double arms[3][3];
    for (int k = 0; k < 3; k++)
        for (int axis = 0; axis < 3; axis++)
            arms[k][axis] = m->positions[term->atoms[k + 1]][axis] - m->positions[term->atoms[k]][axis];
    const double *u = arms[0], *v = arms[1], *w = arms[2];
    const double angle = acos(-dot(u, v) / sqrt(dot(u, u) * dot(v, v)));
    if (term->atom_count < 4)
        return term->strength / 2 * pow((term->atom_count == 2 ? sqrt(dot(u, u)) : angle) - term->ideal, 2);
    double volume = 0;
    for (int axis = 0; axis < 3; axis++)
        volume += u[axis] * (v[(axis + 1) % 3] * w[(axis + 2) % 3] - v[(axis + 2) % 3] * w[(axis + 1) % 3]);
    const double torsion = atan2(sqrt(dot(v, v)) * volume, dot(u, v) * dot(v, w) - dot(u, w) * dot(v, v));
    return term->strength * (1 + cos(term->periodicity * torsion - term->ideal));
}

static double total_energy(const bonded_rig *b) {
    double energy = 0;
    for (int i = 0; i < TERMS; i++)
        energy += b->request.groups >> b->terms[i].group & 1 ? term_energy(b->m, &b->terms[i]) : 0;
    return energy;
}

/* Forces reach 1000, and so does the energy. */
static void check_terms(bonded_rig *b, double tolerance) {
    molecules *found = molecules_new(), *expected = molecules_new();
    double energies[ENERGY_COUNT];
    CHECK_OK(b->r, try_evaluate(b));
    step_rig_read(b->r, found);
    read_reals(b->r->host.queue, b->request.energies, sizeof(double), ENERGY_COUNT, energies);
    CHECK_NEAR(energies[0] + energies[1], b->request.want & CP_WANT_ENERGY ? total_energy(b) : 0, tolerance);
    for (int i = 0; i < 3 * b->r->count && b->request.want & CP_WANT_FORCES; i++) {
        double *coordinate = &b->m->positions[i / 3][i % 3];
        const double start = *coordinate, shift = 1e-6;
        for (int sign = -1; sign <= 1; sign += 2) {
            *coordinate = start + sign * shift;
            expected->forces[i / 3][i % 3] -= sign * total_energy(b) / (2 * shift);
        }
        *coordinate = start;
    }
    check_vectors("force", b->r->count, found->forces, expected->forces, tolerance);
}

TEST(Bonded, ForcesAreTheSlopesForEachRequestAndAfterAnUpdate) {
    bonded_rig *b = random_terms(CP_DOUBLE);
    CHECK_OK(b->r, try_create(b));
    check_terms(b, 1e-5);
    b->request.groups = 1U << 31;
    b->request.want = CP_WANT_ENERGY;
    check_terms(b, 1e-5);
    for (int i = 100; i < 110; i++)
        b->terms[i].strength = b->terms[i].ideal = b->terms[i].periodicity = 2;
    CHECK_OK(b->r, WATCHED(b->r, cp_bonded_update(&b->bonded, 100, b->terms + 100, 10, &b->r->error)));
    b->request.want = CP_WANT_FORCES;
    check_terms(b, 1e-5);
}

TEST(Simulator, BondedTerms) {
    bonded_rig *b = random_terms(CP_MIXED);
    CHECK_OK(b->r, try_create(b));
    check_terms(b, 1e-2);
}

static void check_refused(bonded_rig *b, const char *cause) {
    step_rig_stop(b->r);
    CHECK_OK(b->r, try_create(b));
    CHECK_EQUAL(try_evaluate(b), CP_BAD_INPUT);
    CHECK_CONTAINS(b->r->error.message, cause);
}

TEST(Bonded, TermsMayBeAddedAfterAnEvaluation) {
    bonded_rig *b = random_terms(CP_DOUBLE);
    b->bonded = (Bonded){.runtime = b->r->runtime, .atom_count = b->r->count};
    CHECK_OK(b->r, step_rig_attach(b->r));
    CHECK_OK(b->r, WATCHED(b->r, cp_bonded_add(&b->bonded, b->terms, 1, &b->r->error)));
    CHECK_OK(b->r, try_evaluate(b));
    CHECK_OK(b->r, WATCHED(b->r, cp_bonded_add(&b->bonded, b->terms + 1, TERMS - 1, &b->r->error)));
    check_terms(b, 1e-5);
}

TEST(Bonded, BadInputIsRefused) {
    bonded_rig *b = random_terms(CP_MIXED);
    CHECK_OK(b->r, try_create(b));
    CHECK_EQUAL(WATCHED(b->r, cp_bonded_update(&b->bonded, TERMS - 1, b->terms, 2, &b->r->error)),
                CP_BAD_INPUT);
    b->request.forces = NULL;
    CHECK_EQUAL(try_evaluate(b), CP_BAD_INPUT);
    b->terms[8].periodicity = 1 << 30;
    check_refused(b, "periodicity");
    b->terms[7].atoms[1] = 50;
    check_refused(b, "term 7 names particle 50");
    b->terms[6].group = 32;
    check_refused(b, "term 6 must have");
}

TEST(Bonded, EveryCallToTheDriverMayFail) {
    bonded_rig *b = random_terms(CP_MIXED);
    int call = 0;
    for (bool has_failed = true; has_failed;) {
        driver_fail_call(&b->r->driver, ++call);
        cp_status status = try_create(b);
        status = status == CP_OK ? try_evaluate(b) : status;
        has_failed = check_fault_report(&b->r->driver, status, &b->r->error);
        step_rig_stop(b->r);
    }
    CHECK(call > 20);
}
