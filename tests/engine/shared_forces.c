/* Several forces in one engine, custom ones among them. tests/python has the expressions. */
#include "mixture.h"

enum { CUSTOM_FORCES = 1 << ALL_PAIRS | 1 << GROUPS };

static rig *open_mixture(const mixture *m, setup how) {
    rig *r = rig_without_engine(m->s->model.particle_count, how);
    CHECK_OK(r, mixture_try_start(r, m));
    return r;
}

static void check_custom(rig *r, const mixture *m, unsigned mask) {
    outcome found;
    CHECK_OK(r, mixture_try(r, m, mask, &found));
    check_mixture(m, mask, &found);
}

TEST(SharedForces, TwoNonbondedForcesTakeOneSort) {
    sample first = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 1), second = sample_copy(&first);
    for (int i = 0; i < FLUID_ATOMS; i++)
        second.particles[i].charge *= -0.5;
    rig *r = rig_without_engine(FLUID_ATOMS, MIXED_SETUP);
    const cp_force forces[] = {{.nonbonded = &first.model}, {.nonbonded = &second.model}};
    CHECK_OK(r, WATCHED(r, cp_engine_create(&r->host, forces, 2, &r->options, &r->engine, &r->error)));
    outcome apart[2], together = {0};
    for (int k = 0; k < 3; k++) {
        const cp_selection selections[] = {{k != 1, k != 1, NULL}, {k != 0, k != 0, NULL}};
        cp_request request = rig_request(r, &first, FORCES_AND_ENERGY, BOTH_GROUPS);
        request.selections = selections;
        cp_result result;
        CHECK_OK(r, rig_try(r, &request, &result));
        *(k < 2 ? &apart[k] : &together) = rig_read(r, &request, &result);
    }
    for (int k = 0; k < 2; k++) {
        const expectation expected = expected_of(r, k == 0 ? &first : &second, BOTH_GROUPS);
        check_outcome(&apart[k], &expected, FORCES_AND_ENERGY);
    }
    outcome_add(&apart[0], &apart[1]);
    CHECK_NEAR(together.energy, apart[0].energy, 1e-9 * fabs(apart[0].energy));
    for (int i = 0; i < FLUID_ATOMS; i++)
        CHECK_NEAR(together.forces[i][0], apart[0].forces[i][0], 1e-4);
    CHECK_EQUAL(rig_describe(r).searches, 1);
}

/* Over a thousand partners are searched for, not listed. */
TEST(SharedForces, MissNoPairAsAtomsMove) {
    sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(3.5), 1100, 1);
    mixture *m = mixture_of(&s);
    rig *r = open_mixture(m, MIXED_SETUP);
    rng random = {2};
    for (int step = 0; step < 12; step++) {
        test_note("step %d", step);
        check_custom(r, m, CUSTOM_FORCES);
        sample_jiggle(&s, 0.06, &random);
        m->g += 0.25;
    }
    const long long searches = rig_describe(r).searches;
    CHECK(searches > 1 && searches < 12);
}

TEST(Simulator, InteractionGroups) {
    sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(40), 1100, 2);
    for (int i = 0; i < 40; i++)
        sample_place(&s, i * i / 2 + i, (vec3){0.03 * i - 0.5, 0.01 * i, 0.1});
    mixture *m = mixture_of(&s);
    check_custom(open_mixture(m, (setup){CP_MIXED, {.lanes = CP_LANES_BARRIER}}), m, 1 << GROUPS);
}

TEST(SharedForces, BadModelsAreRefused) {
    const char *const words[] = {"particles", "periodic", "node", "ascending", "exactly one"};
    for (int k = 0; k < COUNT_OF(words); k++) {
        sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, 24, 1);
        mixture *m = mixture_of(&s);
        cp_custom_model *bad = &m->custom[GROUPS];
        m->custom[ALL_PAIRS].particle_count -= k == 0;
        m->custom[ALL_PAIRS].exclusion_count = 0;
        bad->method = k == 1 ? CP_NO_CUTOFF : bad->method;
        bad->energy += k == 2 ? 100 : 0;
        *(int *)bad->groups->first = k == 3 ? 5 : 0;
        m->forces[GROUPS].nonbonded = k == 4 ? &s.model : NULL;
        rig *r = rig_without_engine(24, MIXED_SETUP);
        CHECK_EQUAL(mixture_try_start(r, m), CP_BAD_INPUT);
        CHECK_CONTAINS(r->error.message, words[k]);
    }
}

static cp_status live(rig *r, mixture *m, outcome *found) {
    const int particle = 1;
    const cp_changes changes = {.particle_count = 1, .particles = &particle};
    m->a[particle] = m->s->particles[particle].charge = 1;
    cp_status status = r->engine == NULL ? mixture_try_start(r, m) : CP_OK;
    if (status == CP_OK)
        status = mixture_try(r, m, ~0U, found);
    m->a[particle] = m->s->particles[particle].charge = 2;
    for (int k = 0; status == CP_OK && k < MIXTURE_FORCES; k++)
        status = WATCHED(r, cp_engine_update(r->engine, k, m->forces[k], &changes, &r->error));
    return status == CP_OK ? mixture_try(r, m, ~0U, found) : status;
}

TEST(Faults, OfSharedForcesAreReportedAndLeakNothing) {
    static const double lambda = 0.5;
    static const cp_offset offset = {.target = 2, .charge = 0.5};
    sample s = sample_fluid(CP_CUTOFF_PERIODIC, RECTANGULAR_BOX, 24, 1);
    s.model.global_count = s.model.particle_offset_count = 1;
    s.model.global_defaults = &lambda;
    s.model.particle_offsets = &offset;
    mixture *m = mixture_of(&s);
    m->custom[ALL_PAIRS].long_range_correction = m->custom[GROUPS].long_range_correction = true;
    rig *r = rig_without_engine(24, MIXED_SETUP);
    outcome expected, found;
    CHECK_OK(r, live(r, m, &expected));
    int call = 0;
    do {
        rig_stop(r);
        test_note("call %d", ++call);
        r->driver = (driver){.failing_call = call};
        const cp_status status = live(r, m, &found);
        CHECK_EQUAL(status != CP_OK, r->driver.failed_call != NULL);
        r->driver.failing_call = 0;
        CHECK_OK(r, live(r, m, &found));
        CHECK_NEAR(found.energy, expected.energy, 1e-6 * fabs(expected.energy));
        CHECK_NEAR(found.forces[1][0], expected.forces[1][0], 1e-5 * fabs(expected.forces[1][0]));
    } while (r->driver.failed_call != NULL);
    CHECK(call > 100);
}
