/* Brownian, Drude, Nose-Hoover and Andersen dynamics without OpenMM, against what each must give. */
#include "check.h"
#include "simulation_rig.h"

#define THERMAL_ENERGY 2.5
enum { PAIRS = 300, ATOMS = 2 * PAIRS };
static const double LIGHT = 0.5, HEAVY = 16;

/* Free atoms, of which each light one sits beside a heavy one. */
typedef struct {
    simulation_rig *s;
    molecules *atoms;
    cp_atom_pair pairs[PAIRS];
    int subsystems[ATOMS];
} gas;

static gas *open_gas(void) {
    gas *g = test_alloc(1, sizeof *g);
    g->atoms = molecules_new();
    for (int k = 0; k < PAIRS; k++) {
        const int parent = add_atom(g->atoms, HEAVY, -1, (vec3){0});
        g->pairs[k] = (cp_atom_pair){add_atom(g->atoms, LIGHT, parent, (vec3){0.001}), parent};
    }
    g->s = simulation_rig_open(g->atoms, CP_MIXED);
    CHECK_OK(g->s->rig, simulation_rig_start(g->s));
    return g;
}

static cp_bath *add_bath(gas *g, int subsystem_count) {
    const cp_bath_layout layout = {g->pairs, PAIRS, g->subsystems, subsystem_count, 3};
    cp_bath *bath;
    CHECK_OK(g->s->rig, SIMULATE(g->s, add_bath, &layout, &bath));
    return bath;
}

static void run(gas *g, const cp_integrator *integrator, int steps) {
    CHECK_OK(g->s->rig, SIMULATE(g->s, run, integrator, steps));
    step_rig_read(g->s->rig, g->atoms);
}

/* Of the pairs' centres of mass, and within the pairs. */
static void sum_kinetic_energies(const gas *g, double energies[2]) {
    energies[0] = energies[1] = 0;
    for (int k = 0; k < 3 * PAIRS; k++) {
        const double light = g->atoms->velocities[g->pairs[k / 3].first][k % 3],
                     heavy = g->atoms->velocities[g->pairs[k / 3].second][k % 3];
        energies[0] += pow(LIGHT * light + HEAVY * heavy, 2) / (2 * (LIGHT + HEAVY));
        energies[1] += pow(light - heavy, 2) * LIGHT * HEAVY / (2 * (LIGHT + HEAVY));
    }
}

/* Each is a sum of 3 PAIRS squares of Gaussians, and may be off by four standard deviations. */
static void check_equipartition(const gas *g, double centres, double relative) {
    double energies[2];
    sum_kinetic_energies(g, energies);
    CHECK_NEAR(energies[0] / (1.5 * PAIRS * centres), 1, 4 * sqrt(2.0 / (3 * PAIRS)));
    CHECK_NEAR(energies[1] / (1.5 * PAIRS * relative), 1, 4 * sqrt(2.0 / (3 * PAIRS)));
}

TEST(Thermostats, BrownianStepsFollowEinstein) {
    gas *g = open_gas();
    cp_integrator brownian = {
        .scheme = CP_BROWNIAN, .step_size = 0.002, .friction = 50, .thermal_energy = THERMAL_ENERGY};
    run(g, &brownian, 2);
    const double apparent = 2 * THERMAL_ENERGY / (brownian.friction * brownian.step_size);
    check_equipartition(g, apparent, apparent);
    brownian.friction = 0;
    CHECK_EQUAL(SIMULATE(g->s, run, &brownian, 1), CP_BAD_INPUT);
    CHECK_CONTAINS(g->s->rig->error.message, "positive friction");
}

TEST(Thermostats, DrudePairsReachTwoTemperatures) {
    gas *g = open_gas();
    const cp_integrator drude = {.scheme = CP_DRUDE_LANGEVIN,
                                 .step_size = 0.001,
                                 .friction = 500,
                                 .thermal_energy = THERMAL_ENERGY,
                                 .bath = add_bath(g, 0),
                                 .relative_friction = 800,
                                 .relative_thermal_energy = 0.1};
    run(g, &drude, 12);
    check_equipartition(g, THERMAL_ENERGY, 0.1);
}

TEST(Thermostats, CollisionsReplaceTheVelocitiesOfTheirGroups) {
    gas *g = open_gas();
    int groups[ATOMS];
    for (int i = 0; i < ATOMS; i++)
        groups[i] = i / 2;
    CHECK_OK(g->s->rig, SIMULATE(g->s, set_collision_groups, groups));
    CHECK_OK(g->s->rig, SIMULATE(g->s, collide, &(cp_collisions){INFINITY, THERMAL_ENERGY}));
    step_rig_read(g->s->rig, g->atoms);
    check_equipartition(g, THERMAL_ENERGY, THERMAL_ENERGY);

    /* 68% of a Gaussian lies within 1. */
    CHECK_OK(g->s->rig, SIMULATE(g->s, collide_in_next_move, &(cp_collisions){1, 0}));
    run(g, &(cp_integrator){.scheme = CP_VERLET, .step_size = 0.001}, 1);
    int stopped = 0;
    for (int k = 0; k < PAIRS; k++) {
        const bool has_stopped = g->atoms->velocities[g->pairs[k].first][0] == 0;
        CHECK_EQUAL(g->atoms->velocities[g->pairs[k].second][0] == 0, has_stopped);
        stopped += has_stopped;
    }
    CHECK_NEAR(stopped, 0.683 * PAIRS, 4 * sqrt(0.683 * 0.317 * PAIRS));
}

TEST(Thermostats, ChainsTakeUpWhatTheAtomsLose) {
    gas *g = open_gas();
    step_rig *r = g->s->rig;
    const cp_integrator nose_hoover = {.scheme = CP_NOSE_HOOVER, .step_size = 0.001, .bath = add_bath(g, 1)};
    double before[2], after[2], measured[2], bath;
    sum_kinetic_energies(g, before);
    const cp_chain chains[] = {{before[0] / (4 * PAIRS), 20, 3 * PAIRS, 3, 4, 1, {1}},
                               {before[1] / (4 * PAIRS), 30, 3 * PAIRS, 2, 2, 2, {0.5, 0.5}}};
    CHECK_OK(r, WATCHED(r, cp_bath_set_chains(nose_hoover.bath, chains, &r->error)));
    run(g, &nose_hoover, 15);
    sum_kinetic_energies(g, after);
    CHECK_OK(r, WATCHED(r, cp_bath_kinetic_energies(nose_hoover.bath, 0, measured, &r->error)));
    CHECK_OK(r, WATCHED(r, cp_bath_energy(nose_hoover.bath, 0, &bath, &r->error)));
    for (int k = 0; k < 2; k++) {
        CHECK(after[k] < 0.95 * before[k]);
        CHECK_NEAR(measured[k] / after[k], 1, 1e-12);
    }
    CHECK_NEAR((before[0] + before[1] - after[0] - after[1]) / bath, 1, 1e-2);
}

TEST(Thermostats, BadBathsAreRefused) {
    gas *g = open_gas();
    const cp_error *error = &g->s->rig->error;
    cp_bath *bath;
    CHECK_EQUAL(SIMULATE(g->s, check_pairs, (cp_atom_pair[]){{0, ATOMS}}, 1), CP_BAD_INPUT);
    CHECK_CONTAINS(error->message, "names particle 600");
    CHECK_EQUAL(SIMULATE(g->s, check_pairs, (cp_atom_pair[]){{0, 1}, {2, 1}}, 2), CP_UNSUPPORTED);
    CHECK_CONTAINS(error->message, "particle 1 is in two");
    g->subsystems[3] = 1;
    CHECK_EQUAL(SIMULATE(g->s, add_bath, &(cp_bath_layout){g->pairs, PAIRS, g->subsystems, 2, 3}, &bath),
                CP_BAD_INPUT);
    CHECK_CONTAINS(error->message, "do not share a subsystem");
    CHECK_EQUAL(SIMULATE(g->s, run, &(cp_integrator){.scheme = CP_NOSE_HOOVER}, 1), CP_BAD_INPUT);
    CHECK_CONTAINS(error->message, "needs a bath");
    CHECK_EQUAL(SIMULATE(g->s, collide, &(cp_collisions){1, 1}), CP_BAD_INPUT);
    CHECK_CONTAINS(error->message, "groups");
}
