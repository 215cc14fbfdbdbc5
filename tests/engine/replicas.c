/* Copies of simulations that step together. */
#include "bonded_sets.h"
#include "check.h"
#include "collective_sample.h"
#include "device.h"
#include "fluid.h"
#include "mixture.h"
#include "parts.h"
#include "program_rig.h"

#define VERLET                                                                                               \
    ((cp_integrator){.step_size = 0.001, .tolerance = 1e-8, .groups = ALL_GROUPS, .drift_interval = 3})

/* In nm and nm/ps. A replica sums its forces in another order than its source. */
#define ROUNDING 1e-5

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

static void check_same(snapshot *found, snapshot *expected, double tolerance) {
    const int count = expected->atoms.atom_count;
    check_vectors("position", count, found->atoms.positions, expected->atoms.positions, tolerance);
    check_vectors("velocity", count, found->atoms.velocities, expected->atoms.velocities, tolerance);
    check_vectors("box", 3, found->moment.box, expected->moment.box, 0);
    CHECK_EQUAL(found->moment.step_count, expected->moment.step_count);
}

/* Two replicas of the present state must take the steps that the source takes. */
static void check_follows_source(replica_set *set, simulation_rig *s, const cp_integrator *integrator,
                                 int steps, double tolerance) {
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
        check_same(store(set, k, s, integrator), alone, tolerance);
    }
}

TEST(Replicas, TakeTheStepsOfTheirSource) {
    const fluid f = fluid_of(CP_PME, FLUID_ATOMS);
    simulation_rig *s = open_fluid(&f, CP_MIXED, 0);
    replica_set *set = open_set(s, 2);
    check_follows_source(set, s, &VERLET, 20, ROUNDING);
    check_follows_source(set, s, &VERLET, 10, ROUNDING);
    CHECK_EQUAL(cp_replicas_outcome(set->replicas, 0)->steps, 10);
    CHECK_NEAR(cp_replicas_outcome(set->replicas, 0)->time, 0.01, 1e-15);
}

/* Replica 1 of three under a barostat, so hot that its lists go stale. */
static snapshot *run_hot_replica(bool has_company, int steps_a_run) {
    enum { STEPS = 30 };
    const fluid f = fluid_of(CP_PME, FLUID_ATOMS);
    simulation_rig *s = open_fluid(&f, CP_MIXED, 4);
    replica_set *set = open_set(s, 3);
    cp_integrator hot = LANGEVIN;
    hot.thermal_energy *= 1000;
    load(set, 1, s, &hot);
    if (has_company) {
        load(set, 0, s, &VERLET);
        load(set, 2, s, &LANGEVIN);
    }
    for (int done = 0; done < STEPS; done += steps_a_run)
        CHECK_OK(set->rig, CALL(set, run, steps_a_run));
    snapshot *end = store(set, 1, s, &hot);
    CHECK(end->moment.box[0][0] != f.sample.box.row[0][0]);
    cp_description counts;
    cp_simulation_describe_pair_force(s->simulation, 0, 0, &counts);
    CHECK(counts.evaluations >= STEPS);
    CHECK(steps_a_run == 1 || counts.halts > 0);
    return end;
}

TEST(Replicas, GiveTheSameBitsTwice) {
    check_same(run_hot_replica(true, 30), run_hot_replica(true, 30), 0);
}

/* After a halt, the steps must find their Gaussians again. */
TEST(Replicas, KeepTheirCourseWhateverTheOthersDoAndWhereverRunsEnd) {
    check_same(run_hot_replica(true, 30), run_hot_replica(false, 1), 100 * ROUNDING);
}

TEST(Replicas, ShareTheirLaunches) {
    enum { STEPS = 12 };
    const fluid f = fluid_of(CP_PME, FLUID_ATOMS);
    simulation_rig *s = simulation_rig_open(f.atoms, CP_MIXED);
    s->rig->driver.compute_units = 1; /* both sets fill it, so they get equally many queues */
    CHECK_OK(s->rig, start_fluid(s, &f, 4));
    int launches[2];
    for (int k = 0, count = 4; k < 2; k++, count *= 4) {
        replica_set *set = open_set(s, count);
        for (int turn = 0; turn < 2; turn++) { /* the first uploads each replica's tables */
            for (int replica = 0; replica < count; replica++)
                load(set, replica, s, &LANGEVIN);
            s->rig->driver.launches = 0;
            CHECK_OK(set->rig, CALL(set, run, STEPS));
        }
        launches[k] = s->rig->driver.launches;
        CHECK_EQUAL(store(set, count - 1, s, &LANGEVIN)->moment.step_count, (k + 1) * STEPS);
    }
    CHECK_THAT(launches[0] > STEPS && launches[1] < 1.1 * launches[0],
               "4 replicas take %d launches, and 16 take %d", launches[0], launches[1]);
}

TEST(Replicas, HaveEveryKindOfForceAndFollowItsUpdates) {
    fluid f = fluid_of(CP_CUTOFF_PERIODIC, FLUID_ATOMS);
    const cp_integrator verlet = {.step_size = 0.0001, .tolerance = 1e-12, .groups = ALL_GROUPS};
    simulation_rig *s = simulation_rig_open(f.atoms, CP_DOUBLE);
    CHECK_OK(s->rig, simulation_rig_start(s));
    set_box(s, f.sample.box);
    const cp_collective collective = collective_sample(s, f.atoms);
    CHECK_OK(s->rig, SIMULATE(s, add_collective, &collective, &(int){0}));
    mixture *m = mixture_of(&f.sample);
    cp_pair_force forces[MIXTURE_FORCES];
    for (int k = 0; k < MIXTURE_FORCES; k++)
        forces[k] = (cp_pair_force){m->forces[k], PAIR_GROUP, 0, false};
    CHECK_OK(s->rig, SIMULATE(s, set_pair_forces, forces, MIXTURE_FORCES, CP_ALL_FORCES, NULL));
    const term_set mapped = random_set(&s->random, CP_MAPPED_TORSIONS, 1, 8),
                   formula = random_set(&s->random, CP_FORMULA_TERMS, 1, 8),
                   other = random_set(&s->random, CP_MAPPED_TORSIONS, 1, 8);
    int numbers[2];
    CHECK_OK(s->rig, SIMULATE(s, add_bonded_set, &mapped.model, &numbers[0]));
    replica_set *set = open_set(s, 2);
    load(set, 0, s, &verlet); /* which then lacks a set */
    CHECK_OK(s->rig, SIMULATE(s, add_bonded_set, &formula.model, &numbers[1]));
    check_follows_source(set, s, &verlet, 2, 1e-9);

    const double strength = 40;
    cp_simulation_set_globals(s->simulation, GROUPS, &strength);
    CHECK_OK(s->rig, SIMULATE(s, set_bonded_globals, numbers[1], &strength));
    CHECK_OK(s->rig, SIMULATE(s, set_bonded_globals, collective.function, &strength));
    check_follows_source(set, s, &verlet, 2, 1e-9);

    m->a[7] = formula.parameters[0] = 30;
    f.sample.particles[9].charge += 0.5;
    cp_rmsd fewer = collective.variables[0].rmsd;
    fewer.count /= 2;
    for (int k = OWN_FORCE; k <= ALL_PAIRS; k++)
        CHECK_OK(s->rig, SIMULATE(s, update_pair_force, k, m->forces[k], NULL));
    CHECK_OK(s->rig, SIMULATE(s, update_bonded_functions, numbers[0], &other.model));
    CHECK_OK(s->rig, SIMULATE(s, update_bonded_terms, numbers[1], 0, 1, formula.parameters));
    CHECK_OK(s->rig, SIMULATE(s, update_rmsd, 0, 0, &fewer));
    check_follows_source(set, s, &verlet, 2, 1e-9);
    /* Neither the globals nor the updates have needed a new copy. */
    CHECK_EQUAL(set->replicas->items[0].run->moment.evaluation_count, 3 * 2);
}

/* Free atoms of mass 2. */
static simulation_rig *open_gas(int count) {
    molecules *m = molecules_new();
    for (int i = 0; i < count; i++)
        add_atom(m, 2, -1, (vec3){0});
    simulation_rig *s = simulation_rig_open(m, CP_MIXED);
    CHECK_OK(s->rig, simulation_rig_start(s));
    set_box(s, cubic_box(3));
    return s;
}

TEST(Replicas, StoreEachParticleWhereTheTargetNowHasIt) {
    enum { ATOMS = 5 };
    static const int order[ATOMS] = {3, 0, 4, 1, 2};
    simulation_rig *s = open_gas(ATOMS);
    replica_set *set = open_set(s, 2);
    const snapshot *start = snapshot_of(s);
    load(set, 0, s, NULL);
    CHECK_CL(clEnqueueWriteBuffer(s->rig->host.queue, s->rig->atoms.order, CL_TRUE, 0, sizeof order, order, 0,
                                  NULL, NULL));
    const snapshot *moved = store(set, 0, s, NULL);
    load(set, 1, s, NULL);
    cp_replicas_empty(set->replicas, 1);
    const snapshot *again = store(set, 1, s, NULL);
    for (int place = 0; place < ATOMS; place++) {
        CHECK_EQUAL(moved->atoms.positions[place][1], start->atoms.positions[order[place]][1]);
        CHECK_EQUAL(moved->atoms.velocities[place][2], start->atoms.velocities[order[place]][2]);
        CHECK_EQUAL(again->atoms.positions[place][1], moved->atoms.positions[place][1]);
    }
}

/* The known answers that the generator's authors give. */
TEST(Replicas, DrawFromPhilox) {
    const struct {
        Offset key, stream, index;
        unsigned words[4];
    } cases[] = {{0, 0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
                 {~0ULL, ~0ULL, ~0ULL, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
                 {0x299f31d0a4093822,
                  0x0370734413198a2e,
                  0x85a308d3243f6a88,
                  {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};
    for (int k = 0; k < (int)COUNT_OF(cases); k++)
        for (int word = 0; word < 4; word++)
            CHECK_EQUAL(philox(cases[k].key, cases[k].stream, cases[k].index).words[word],
                        cases[k].words[word]);
}

/* The mean of a^p b^q over the velocities. */
static double moment_of(const snapshot *a, int p, const snapshot *b, int q) {
    double sum = 0;
    for (int k = 0; k < 3 * a->atoms.atom_count; k++)
        sum += pow(a->atoms.velocities[k / 3][k % 3], p) * pow(b->atoms.velocities[k / 3][k % 3], q);
    return sum / (3 * a->atoms.atom_count);
}

/* Each may be off by four standard deviations. */
static void check_independent_unit_gaussians(snapshot *const *draws, int count) {
    const double margin = 4 / sqrt(3 * draws[0]->atoms.atom_count);
    for (int k = 0; k < count; k++) {
        test_note("draw %d", k);
        CHECK_NEAR(moment_of(draws[k], 1, draws[k], 0), 0, margin);
        CHECK_NEAR(moment_of(draws[k], 2, draws[k], 0), 1, sqrt(2) * margin);
        CHECK_NEAR(moment_of(draws[k], 4, draws[k], 0), 3, sqrt(96) * margin);
        for (int j = 0; j < k; j++)
            CHECK_NEAR(moment_of(draws[k], 1, draws[j], 1), 0, margin);
    }
}

/* Both thermostats leave nothing of the old velocities. */
TEST_CASES(Replicas, HaveNewNoiseInEachMemberLoadAndStep, 2, NULL) {
    enum { STEPS = 5 };
    const cp_integrator integrators[] = {
        {.scheme = CP_LANGEVIN_MIDDLE, .step_size = 0.001, .friction = 1e6, .thermal_energy = 2},
        {.step_size = 0.001, .collisions = {100, 2}}};
    const cp_integrator *integrator = &integrators[index];
    simulation_rig *s = open_gas(MAX_MOLECULE_ATOMS);
    int *groups = test_alloc(MAX_MOLECULE_ATOMS, sizeof *groups);
    CHECK_OK(s->rig, SIMULATE(s, set_collision_groups, groups));
    replica_set *set = open_set(s, 3);
    const rng seed = s->random;
    load(set, 0, s, integrator);
    s->random = seed;
    load(set, 1, s, integrator);
    CHECK_OK(set->rig, CALL(set, load, 2, s->simulation, integrator, 1));
    snapshot *draws[3 * STEPS];
    for (int k = 0; k < 3 * STEPS; k++) {
        if (k % 3 == 0)
            CHECK_OK(set->rig, CALL(set, run, 1));
        draws[k] = store(set, k % 3, s, integrator);
    }
    check_independent_unit_gaussians(draws, 3 * STEPS);
}

/* The volume of an ideal gas has the mean (N + 1) kT / P, and the relative variance 1 / (N + 1). */
TEST(Replicas, KeepTheirOwnPressures) {
    enum { ATOMS = 24, SAMPLES = 40, STEPS = 25 };
    simulation_rig *s = open_gas(ATOMS);
    int molecule_of_atom[ATOMS];
    for (int i = 0; i < ATOMS; i++)
        molecule_of_atom[i] = i;
    cp_barostat barostat = {.interval = 1, .groups = ALL_GROUPS, .thermal_energy = THERMAL_ENERGY};
    CHECK_OK(s->rig, SIMULATE(s, add_barostat, &barostat, molecule_of_atom, ATOMS, &(int){0}));
    s->simulation->barostats[0].reaches[0].size = 8;
    replica_set *set = open_set(s, 2);
    const double volumes[] = {20, 40};
    double means[2] = {0};
    for (int k = 0; k < 2; k++) {
        barostat.pressures[0] = (ATOMS + 1) * THERMAL_ENERGY / volumes[k];
        cp_simulation_set_barostat(s->simulation, 0, &barostat);
        load(set, k, s, &VERLET);
    }
    for (int sample = 0; sample < SAMPLES; sample++) {
        CHECK_OK(set->rig, CALL(set, run, STEPS));
        for (int k = 0; k < 2; k++) {
            store(set, k, s, &VERLET);
            means[k] += volume_now(s) / SAMPLES;
        }
    }
    for (int k = 0; k < 2; k++)
        CHECK_NEAR(means[k] / volumes[k], 1, 4 / sqrt((ATOMS + 1) * SAMPLES));

    /* The count of steps to the next move travels both ways, and so does the reach. */
    barostat.interval = 5;
    cp_simulation_set_barostat(s->simulation, 0, &barostat);
    for (int k = 0; k < 2; k++) {
        s->simulation->barostats[0].reaches[0] = (Reach){.size = 1};
        load(set, k, s, &VERLET);
        CHECK_OK(set->rig, CALL(set, run, 3));
        store(set, k, s, &VERLET);
        CHECK_EQUAL(s->simulation->barostats[0].reaches[0].attempts, k);
    }
}

static void draw_constants(void *user, double *uniform, double *gaussian) {
    *uniform = *gaussian = ++*(int *)user / 1000.0;
}

static cp_status share_nothing(UNUSED void *user, UNUSED int global, UNUSED double value,
                               UNUSED cp_error *error) {
    return CP_OK;
}

static cp_integrator with_program(simulation_rig *s, const cp_instruction *instructions, int count,
                                  int parameters) {
    const cp_program_description description = {instructions, count, parameters, PROGRAM_GLOBALS, 1, 0};
    const cp_program_callbacks callbacks = {test_alloc(1, sizeof(int)), .draw = draw_constants,
                                            .share = share_nothing};
    cp_integrator integrator = VERLET;
    CHECK_OK(s->rig, SIMULATE(s, add_program, &description, &callbacks, &integrator.program));
    const double *zeros = test_alloc(3 * s->rig->count, sizeof *zeros);
    CHECK_OK(s->rig, WATCHED(s->rig, cp_program_set_variable(integrator.program, 0, zeros, &s->rig->error)));
    return integrator;
}

static double global_of(const cp_integrator *integrator, int global) {
    double value = NAN;
    CHECK(cp_program_get_global(integrator->program, global, &value, &(cp_error){0}) == CP_OK);
    return value;
}

#define SET_GLOBAL(result, formula)                                                                          \
    {                                                                                                        \
        .action = CP_SET_GLOBAL, .target = (result), .sides = {                                              \
            {.node_count = COUNT_OF(formula), .nodes = (formula)}                                            \
        }                                                                                                    \
    }

TEST(Replicas, RunAProgramAndCarryItsVariables) {
    const cp_node faster[] = {{CP_OP_GLOBAL, .index = CP_STEP_SIZE},
                              {CP_OP_CONSTANT, .value = 1.0625},
                              {CP_OP_MULTIPLY, .arguments = {0, 1}}};
    const cp_instruction instructions[] = {
        {.action = CP_UPDATE_STATE},
        PER_DOF(CP_SET_PER_DOF, CP_VELOCITY, -1, KICK, VELOCITY, FORCE, MASS),
        PER_DOF(CP_SET_PER_DOF, CP_POSITION, -1, DRIFT, POSITION, VELOCITY, MASS),
        {.action = CP_CONSTRAIN_POSITIONS},
        PER_DOF(CP_SET_PER_DOF, CP_FIRST_VARIABLE, -1, DRIFT, FIRST_VARIABLE, VELOCITY, MASS),
        PER_DOF(CP_SUM, TOTAL, -1, A_B, FIRST_VARIABLE, FIRST_VARIABLE, MASS),
        SET_GLOBAL(CP_STEP_SIZE, faster)};
    snapshot *ends[2];
    double totals[2];
    for (int has_replica = 0; has_replica < 2; has_replica++) {
        const fluid f = fluid_of(CP_PME, FLUID_ATOMS);
        simulation_rig *s = open_fluid(&f, CP_MIXED, 0);
        const cp_integrator integrator = with_program(s, instructions, COUNT_OF(instructions), 0);
        replica_set *set = open_set(s, 1);
        for (int part = 0; part < 3; part++) {
            if (part == 1 && has_replica) {
                load(set, 0, s, &integrator);
                CHECK_OK(set->rig, CALL(set, run, 2));
                CHECK_OK(set->rig, CALL(set, run, 1));
                store(set, 0, s, &integrator);
                CHECK_NEAR(cp_replicas_outcome(set->replicas, 0)->step_size, 0.001 * pow(1.0625, 3), 1e-15);
            } else {
                restore(s, snapshot_of(s));
                CHECK_OK(s->rig, SIMULATE(s, run, &integrator, 3));
            }
        }
        ends[has_replica] = snapshot_of(s);
        totals[has_replica] = global_of(&integrator, TOTAL);
    }
    check_same(ends[1], ends[0], ROUNDING);
    CHECK(totals[0] > 0);
    CHECK_NEAR(totals[1] / totals[0], 1, ROUNDING);
}

TEST(Replicas, DrawForAProgram) {
    enum { STEPS = 2000 };
    const cp_node uniforms[] = {{CP_OP_GLOBAL, .index = TOTAL},
                                {CP_OP_GLOBAL, .index = CP_UNIFORM},
                                {CP_OP_ADD, .arguments = {0, 1}}},
                  squares[] = {{CP_OP_GLOBAL, .index = TALLY},
                               {CP_OP_GLOBAL, .index = CP_GAUSSIAN},
                               {CP_OP_MULTIPLY, .arguments = {1, 1}},
                               {CP_OP_ADD, .arguments = {0, 2}}};
    const cp_instruction globals[] = {SET_GLOBAL(TOTAL, uniforms), SET_GLOBAL(TALLY, squares)},
                         vectors[] = {PER_DOF(CP_SET_PER_DOF, CP_VELOCITY, -1, A, GAUSSIANS, MASS, MASS)};
    simulation_rig *s = open_gas(MAX_MOLECULE_ATOMS);
    const cp_integrator counter = with_program(s, globals, COUNT_OF(globals), 0),
                        shaker = with_program(s, vectors, 1, 0);
    replica_set *set = open_set(s, 2);
    double sums[2];
    snapshot *draws[2];
    for (int k = 0; k < 2; k++) /* as the same member, so only the source's draws tell them apart */
        CHECK_OK(set->rig, CALL(set, load, k, s->simulation, &counter, 0));
    CHECK_OK(set->rig, CALL(set, run, STEPS));
    for (int k = 0; k < 2; k++) {
        store(set, k, s, &counter);
        sums[k] = global_of(&counter, TOTAL);
        CHECK_NEAR(sums[k] / STEPS, 0.5, 4 / sqrt(12 * STEPS));
        CHECK_NEAR(global_of(&counter, TALLY) / STEPS, 1, 4 * sqrt(2.0 / STEPS));
        CHECK_OK(set->rig, CALL(set, load, k, s->simulation, &shaker, 0));
    }
    CHECK(sums[0] != sums[1]);
    CHECK_OK(set->rig, CALL(set, run, 1));
    for (int k = 0; k < 2; k++)
        draws[k] = store(set, k, s, &shaker);
    check_independent_unit_gaussians(draws, 2);
}

TEST(Replicas, CarryTheirChains) {
    enum { ATOMS = 6 };
    const cp_chain chains[] = {{THERMAL_ENERGY, 50, 3 * ATOMS - 3, 3, 1, 1, {1}}, {0.1, 80, 3, 2, 1, 1, {1}}};
    const cp_bath_layout layout = {&(cp_atom_pair){0, 1}, 1, (int[ATOMS]){0}, 1, 3};
    snapshot *ends[2];
    for (int has_replica = 0; has_replica < 2; has_replica++) {
        simulation_rig *s = open_gas(ATOMS);
        cp_integrator integrator = {.scheme = CP_NOSE_HOOVER, .step_size = 0.001};
        CHECK_OK(s->rig, SIMULATE(s, add_bath, &layout, &integrator.bath));
        CHECK_OK(s->rig, WATCHED(s->rig, cp_bath_set_chains(integrator.bath, chains, &s->rig->error)));
        CHECK_OK(s->rig, SIMULATE(s, run, &integrator, has_replica ? 5 : 10));
        if (has_replica) {
            replica_set *set = open_set(s, 1);
            load(set, 0, s, &integrator);
            CHECK_OK(set->rig, CALL(set, run, 5));
            store(set, 0, s, &integrator);
        }
        CHECK_OK(s->rig, SIMULATE(s, run, &integrator, 5));
        ends[has_replica] = snapshot_of(s);
    }
    check_same(ends[1], ends[0], 1e-12);
}

static void count_warning(void *user, const char *text) {
    CHECK_CONTAINS(text, "could not be solved");
    ((simulation_rig *)user)->reservations++;
}

TEST(Replicas, LeaveTheirWarningsToTheTarget) {
    molecules *m = molecules_new();
    add_methane(m);
    m->constraints[0].length *= 1.02;
    simulation_rig *s = simulation_rig_open(m, CP_MIXED);
    s->setup.callbacks.warn = count_warning;
    CHECK_OK(s->rig, simulation_rig_start(s));
    replica_set *set = open_set(s, 2);
    for (int k = 0; k < 2; k++)
        load(set, k, s, &VERLET);
    CHECK_OK(set->rig, CALL(set, run, 2));
    CHECK_EQUAL(s->reservations, 0);
    for (int k = 0; k < 2; k++) {
        store(set, k, s, &VERLET);
        CHECK_EQUAL(s->reservations, 1);
    }
}

TEST(Replicas, BlowUpAlone) {
    const fluid f = fluid_of(CP_PME, FLUID_ATOMS);
    simulation_rig *s = open_fluid(&f, CP_MIXED, 0);
    replica_set *set = open_set(s, 2);
    const snapshot *start = snapshot_of(s);
    cp_integrator reckless = VERLET;
    reckless.step_size = 1;
    load(set, 0, s, &reckless);
    load(set, 1, s, &VERLET);
    CHECK_OK(s->rig, SIMULATE(s, run, &VERLET, 5));
    snapshot *alone = snapshot_of(s);
    CHECK_OK(set->rig, CALL(set, run, 5));
    const cp_replica_outcome *outcome = cp_replicas_outcome(set->replicas, 0);
    CHECK_EQUAL(outcome->status, CP_BLOWN_UP);
    CHECK_CONTAINS(outcome->error.message, "Particle coordinate is NaN");

    CHECK_OK(set->rig, CALL(set, store, 0, s->simulation, &VERLET));
    CHECK_EQUAL(SIMULATE(s, run, &VERLET, 1), CP_BLOWN_UP);
    check_same(store(set, 1, s, &VERLET), alone, ROUNDING);
    restore(s, start);
    check_follows_source(set, s, &VERLET, 2, ROUNDING);
}

TEST(Replicas, RefuseWhatTheyCannotDo) {
    const cp_node one[] = {{CP_OP_CONSTANT, .value = 1}};
    const cp_expression side = {.node_count = 1, .nodes = one};
    const cp_instruction setter[] = {SET_GLOBAL(CP_FIRST_PARAMETER, one)},
                         laggard[] = {
                             PER_DOF(CP_SET_PER_DOF, CP_POSITION, -1, DRIFT, POSITION, VELOCITY, MASS),
                             {.action = CP_IF, .sides = {side, side}},
                             {.action = CP_CONSTRAIN_POSITIONS},
                             {.action = CP_END}};
    const fluid f = fluid_of(CP_PME, FLUID_ATOMS);
    simulation_rig *s = open_fluid(&f, CP_MIXED, 0), *gas = open_gas(3),
                   *precise = open_fluid(&f, CP_DOUBLE, 0);
    const cp_integrator setting = with_program(s, setter, 1, 1),
                        lagging = with_program(s, laggard, COUNT_OF(laggard), 0);
    CHECK(cp_why_no_replica(s->simulation, &VERLET) == NULL);
    CHECK_CONTAINS(cp_why_no_replica(s->simulation, &lagging), "later step");
    CHECK(cp_are_alike(s->simulation, &VERLET, open_fluid(&f, CP_MIXED, 0)->simulation, &VERLET));
    CHECK(!cp_are_alike(s->simulation, &VERLET, s->simulation, &LANGEVIN));
    CHECK(!cp_are_alike(s->simulation, &setting, s->simulation, &lagging));

    replica_set *set = open_set(s, 1);
    CHECK_EQUAL(CALL(set, store, 0, s->simulation, NULL), CP_BAD_INPUT);
    CHECK_EQUAL(CALL(set, load, 1, s->simulation, NULL, 0), CP_BAD_INPUT);
    CHECK_EQUAL(CALL(set, load, 0, precise->simulation, NULL, 0), CP_BAD_INPUT);
    CHECK_EQUAL(CALL(set, load, 0, s->simulation, &setting, 0), CP_UNSUPPORTED);
    CHECK_CONTAINS(s->rig->error.message, "sets a parameter");
    load(set, 0, s, NULL);
    CHECK_EQUAL(CALL(set, store, 0, gas->simulation, NULL), CP_BAD_INPUT);
    const cp_pair_force pairs = {{.nonbonded = &f.sample.model}, PAIR_GROUP, PAIR_GROUP, false};
    CHECK_OK(s->rig,
             SIMULATE(s, set_pair_forces, &pairs, 1, CP_ALL_FORCES, &(cp_options){.host_fft_only = true}));
    CHECK_CONTAINS(cp_why_no_replica(s->simulation, NULL), "Fourier");
}

TEST(Replicas, HaveACapacityThatFitsOneBuffer) {
    const fluid f = fluid_of(CP_PME, FLUID_ATOMS);
    simulation_rig *s = simulation_rig_open(f.atoms, CP_MIXED);
    s->rig->driver.max_buffer_bytes = 16 << 20;
    CHECK_OK(s->rig, start_fluid(s, &f, 1));
    const int capacity = cp_replicas_capacity(s->simulation);
    CHECK(capacity > 2);
    replica_set *set = open_set(s, 100);
    int count = 0;
    while (count < 100 && CALL(set, load, count, s->simulation, &LANGEVIN, count) == CP_OK)
        count++;
    CHECK(count > 2 * capacity && count < 100);
    CHECK_EQUAL(CALL(set, load, count, s->simulation, &LANGEVIN, count), CP_OUT_OF_MEMORY);
    store(set, 0, s, &LANGEVIN); /* nothing is lost */
}

static cp_status go_round(replica_set *set, simulation_rig *s) {
    cp_status status = WATCHED(s->rig, cp_replicas_create(s->simulation, 1, &set->replicas, &s->rig->error));
    if (status == CP_OK)
        status = CALL(set, load, 0, s->simulation, &LANGEVIN, 0);
    if (status == CP_OK)
        status = CALL(set, run, 1);
    const cp_replica_outcome *outcome = status == CP_OK ? cp_replicas_outcome(set->replicas, 0) : NULL;
    if (outcome != NULL && outcome->status != CP_OK) {
        s->rig->error = outcome->error;
        return outcome->status;
    }
    return status == CP_OK ? CALL(set, store, 0, s->simulation, &LANGEVIN) : status;
}

/* The rig checks in the end that nothing has leaked. */
TEST(Replicas, ReportEveryFault) {
    simulation_rig *s = open_gas(3);
    int call = 0;
    for (bool has_failed = true; has_failed;) {
        replica_set set = {.rig = s->rig};
        s->rig->driver.calls = 0;
        s->rig->driver.failed_call = NULL;
        s->rig->driver.failing_call = ++call;
        const cp_status status = go_round(&set, s);
        has_failed = check_fault_report(&s->rig->driver, status, &s->rig->error);
        s->rig->driver.failing_call = 0;
        close_set(&set);
    }
    CHECK(call > 100);
}
