/* A simulation's energies at other values of its globals. */
#include "bonded_sets.h"
#include "check.h"
#include "collective_sample.h"
#include "queries.h"

#include "clusterpair/replicas.h"
#include "terms/tail.h"

enum { ATOMS = 1000, STATES = 5, PAIR_GROUP = 1 << 0 };

/* The offsets', then a set of formula terms', and that of a collective force's function. */
enum { FORMULA_GLOBAL = QUERY_GLOBALS, FUNCTION_GLOBAL, GLOBALS };
static const double VALUES[STATES][GLOBALS] = {{0.1, 0.2, 0.3, 1.5, 2},
                                               {0.9, 0.2, 0.3, 1.5, 2},
                                               {0.1, 0.2, 0.3, 0.5, 2},
                                               {0.9, 0.2, 0.3, 1.5, 7},
                                               {0.5, 1.0, 0.0, 2.5, 0}};

typedef struct {
    sample sample;
    molecules *atoms;
    simulation_rig *rig;
    int formula_set, function_set;
} mix;

static mix open_mix(void) {
    mix m = {.sample = sample_fluid(CP_PME, cubic_box(3.2), ATOMS, 5), .atoms = molecules_new()};
    sample_add_offsets(&m.sample);
    m.sample.model.particle_offset_count = 6; /* so that most rows of the list meet none */
    for (int i = 0; i < ATOMS; i++)
        memcpy(m.atoms->positions[add_atom(m.atoms, 12, -1, (vec3){0})], m.sample.positions[i], sizeof(vec3));
    simulation_rig *s = m.rig = simulation_rig_open(m.atoms, CP_DOUBLE);
    CHECK_OK(s->rig, simulation_rig_start(s));
    cp_moment moment = {0};
    memcpy(moment.box, m.sample.box.row, sizeof moment.box);
    cp_simulation_set_moment(s->simulation, &moment);
    const cp_pair_force pairs = {{.nonbonded = &m.sample.model}, PAIR_GROUP, PAIR_GROUP, false};
    CHECK_OK(s->rig, SIMULATE(s, set_pair_forces, &pairs, 1, CP_ALL_FORCES, NULL));
    rng random = {1};
    const cp_bonded_kind kinds[] = {CP_HARMONIC_BONDS, CP_RB_TORSIONS, CP_FORMULA_TERMS};
    for (int k = 0; k < COUNT_OF(kinds); k++) {
        const term_set set = random_set(&random, kinds[k], 1, 150);
        CHECK_OK(s->rig, SIMULATE(s, add_bonded_set, &set.model, &m.formula_set));
    }
    cp_collective collective = collective_sample(s, m.atoms);
    m.function_set = collective.function;
    collective.group = 2;
    CHECK_OK(s->rig, SIMULATE(s, add_collective, &collective, &(int){0}));
    return m;
}

static double evaluate(const mix *m, unsigned groups) {
    double energy;
    CHECK_OK(m->rig->rig, SIMULATE(m->rig, evaluate, (cp_evaluation){CP_WANT_ENERGY, groups}, &energy));
    return energy;
}

static double evaluate_at(const mix *m, const double *globals, unsigned groups) {
    cp_simulation_set_globals(m->rig->simulation, 0, globals);
    CHECK_OK(m->rig->rig, SIMULATE(m->rig, set_bonded_globals, m->formula_set, globals + FORMULA_GLOBAL));
    CHECK_OK(m->rig->rig, SIMULATE(m->rig, set_bonded_globals, m->function_set, globals + FUNCTION_GLOBAL));
    return evaluate(m, groups);
}

static cp_status try_states(const mix *m, const double *globals, int count, unsigned groups,
                            double *energies) {
    return SIMULATE(m->rig, state_energies, &(cp_states){count, GLOBALS, globals, groups}, energies);
}

static long long pair_evaluations(const mix *m) {
    cp_description description;
    cp_simulation_describe_pair_force(m->rig->simulation, 0, 0, &description);
    return description.evaluations;
}

TEST(States, GiveTheEnergiesOfEvaluationsAndLeaveTheGlobals) {
    const mix m = open_mix();
    const unsigned choices[] = {~0U, 1, 2, 4, 8};
    for (int k = 0; k < COUNT_OF(choices); k++) {
        double energies[STATES];
        const double own = evaluate_at(&m, VALUES[1], ~0U);
        CHECK_OK(m.rig->rig, try_states(&m, VALUES[0], STATES, choices[k], energies));
        CHECK_EQUAL(evaluate(&m, ~0U), own);
        for (int state = 0; state < STATES; state++) {
            test_note("groups %x, state %d", choices[k], state);
            const double expected = evaluate_at(&m, VALUES[state], choices[k]);
            CHECK_NEAR(energies[state], expected, 1e-11 * fabs(expected));
        }
    }
}

TEST(States, EvaluateEachValueOnceAndWaitNoMoreForMany) {
    const mix m = open_mix();
    driver *counts = &m.rig->rig->driver;
    double energies[STATES];
    evaluate(&m, ~0U);
    CHECK_OK(m.rig->rig, try_states(&m, VALUES[0], STATES, ~0U, energies));
    counts->waits = 0;
    CHECK_OK(m.rig->rig, try_states(&m, VALUES[0], 1, ~0U, energies));
    const long long evaluations = pair_evaluations(&m);
    CHECK_EQUAL(counts->waits, 2); /* for the verdict, and for the energies */
    CHECK_OK(m.rig->rig, try_states(&m, VALUES[0], STATES, ~0U, energies));
    CHECK_EQUAL(counts->waits, 4);
    CHECK_EQUAL(pair_evaluations(&m) - evaluations, 3);
}

TEST(States, RefuseBadValuesAndGiveNaNAfterABlowUp) {
    const mix m = open_mix();
    step_rig *r = m.rig->rig;
    double energies[2];
    const double own = evaluate(&m, ~0U), bad[2][GLOBALS] = {{0, 0, 0, 9, 9}, {0, 0, -100, 8, 8}};
    CHECK_EQUAL(try_states(&m, bad[0], 2, ~0U, energies), CP_BAD_INPUT);
    CHECK_CONTAINS(r->error.message, "neither can be negative");
    CHECK_EQUAL(SIMULATE(m.rig, state_energies, &(cp_states){1, GLOBALS - 1, bad[0], ~0U}, energies),
                CP_BAD_INPUT);
    CHECK_CONTAINS(r->error.message, "5 globals");
    CHECK_EQUAL(evaluate(&m, ~0U), own);

    m.atoms->positions[ATOMS - 1][0] = NAN;
    step_rig_write(r, m.atoms);
    CHECK_OK(r, try_states(&m, VALUES[0], 2, ~0U, energies));
    CHECK(isnan(energies[0]) && isnan(energies[1]));
}

TEST(States, SurviveTheFailureOfEveryCallToTheDriver) {
    const mix m = open_mix();
    step_rig *r = m.rig->rig;
    double expected[2], found[2];
    const double own = evaluate(&m, ~0U);
    CHECK_OK(r, try_states(&m, VALUES[3], 2, ~0U, expected));
    int call = 0;
    for (bool has_failed = true; has_failed;) {
        const driver before = r->driver; /* the simulation lives on, with all that it holds */
        driver_fail_call(&r->driver, ++call);
        memcpy(r->driver.held, before.held, sizeof before.held);
        has_failed = check_fault_report(&r->driver, try_states(&m, VALUES[3], 2, ~0U, found), &r->error);
        CHECK_NEAR(evaluate(&m, ~0U), own, 1e-11 * fabs(own));
    }
    CHECK(call > 50);
    for (int state = 0; state < 2; state++)
        CHECK_NEAR(found[state], expected[state], 1e-11 * fabs(expected[state]));
}

TEST(States, AreEachReplicasOwn) {
    enum { LOADED = 2 };
    const mix m = open_mix();
    step_rig *r = m.rig->rig;
    cp_replicas *replicas;
    CHECK_OK(r, WATCHED(r, cp_replicas_create(m.rig->simulation, LOADED + 1, &replicas, &r->error)));
    double expected[LOADED][STATES], found[LOADED + 1][STATES];
    cp_inquiry inquiries[LOADED + 1];
    for (int k = 0; k <= LOADED; k++)
        inquiries[k] = (cp_inquiry){.states = {STATES, GLOBALS, VALUES[0], ~0U}, .energies = found[k]};
    for (int k = 0; k < LOADED; k++) {
        m.atoms->positions[10][0] += 0.01;
        step_rig_write(r, m.atoms);
        CHECK_OK(r, try_states(&m, VALUES[0], STATES, ~0U, expected[k]));
        CHECK_OK(r, WATCHED(r, cp_replicas_load(replicas, k, m.rig->simulation, NULL, k, &r->error)));
    }
    CHECK_OK(r, WATCHED(r, cp_replicas_energies(replicas, inquiries, &r->error)));
    driver_watch(&r->driver);
    cp_replicas_destroy(replicas);
    driver_watch(NULL);
    for (int state = 0; state < STATES; state++) {
        for (int k = 0; k < LOADED; k++)
            CHECK_NEAR(found[k][state], expected[k][state], 1e-11 * fabs(expected[k][state]));
        CHECK(found[0][state] != found[1][state] && isnan(found[LOADED][state]));
    }
}

/* The correction of lambda p1 / r^6 for two particles. `integrates` says whether it was not yet known. */
static double tail_energy(KnownTails *known, double lambda, double second_parameter, bool *integrates) {
    const cp_node nodes[] = {{.operation = CP_OP_GLOBAL},
                             {.operation = CP_OP_FIRST},
                             {.operation = CP_OP_DISTANCE, .index = -6},
                             {.operation = CP_OP_MULTIPLY, .arguments = {0, 1}},
                             {.operation = CP_OP_MULTIPLY, .arguments = {3, 2}}};
    const cp_custom_model model = {.method = CP_CUTOFF_PERIODIC,
                                   .cutoff = 1,
                                   .expression = {.node_count = COUNT_OF(nodes), .nodes = nodes},
                                   .particle_count = 2,
                                   .parameter_count = 1,
                                   .parameters = (double[]){1, second_parameter}};
    Pool pool = {0};
    Formula formula;
    Tail tail;
    cp_error error;
    double energy = 0;
    CHECK(cp_formula_create(&model.expression, &formula, &error) == CP_OK);
    double *values = test_alloc(formula.count, sizeof *values);
    cp_formula_evaluate_globals(&formula, &lambda, NULL, values);
    CHECK(cp_tail_create(&pool, &formula, &model, &formula.numbers[4], &tail, &error) == CP_OK);
    CHECK(cp_tail_sum(&tail, values, 0, known, &energy, &error) == CP_OK);
    *integrates = tail.memos != NULL;
    cp_pool_release(&pool);
    cp_formula_free(&formula);
    return energy;
}

TEST(States, ShareTheCorrectionsOfEqualForcesAlone) {
    KnownTails *known = test_alloc(1, sizeof *known);
    const double cases[][2] = {{1, 1}, {0.5, 1}, {1, 3}};
    for (int round = 0; round < 2; round++) {
        for (int k = 0; k < COUNT_OF(cases); k++) {
            bool integrates;
            const double expected = tail_energy(NULL, cases[k][0], cases[k][1], &integrates);
            CHECK(expected > 0);
            CHECK_EQUAL(tail_energy(known, cases[k][0], cases[k][1], &integrates), expected);
            CHECK_EQUAL(integrates, round == 0);
        }
    }
}
