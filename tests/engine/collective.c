/* Collective forces without OpenMM, against a closed form. */
#include "check.h"
#include "collective_sample.h"

static molecules *cloud(int count) {
    molecules *m = molecules_new();
    for (int i = 0; i < count; i++)
        add_atom(m, 12, -1, (vec3){0});
    return m;
}

static double mean(const molecules *m, int first, int end, int axis) {
    double sum = 0;
    for (int i = first; i < end; i++)
        sum += m->positions[i][axis];
    return sum / (end - first);
}

/* The best fit lays the reference along the atoms, so each is off by a fixed share of its arm. */
static double expected_energy(const molecules *m, double (*forces)[3]) {
    const int count = m->atom_count;
    double centre[3], gap[3], squares = 0, spring = 0;
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = mean(m, 0, count, axis);
        gap[axis] = mean(m, 0, FEW, axis) - mean(m, FEW, count, axis);
        spring += STIFFNESS * pow(gap[axis], 2) / 2;
        for (int i = 0; i < count; i++)
            squares += pow((SWELLING - 1) * (m->positions[i][axis] - centre[axis]), 2);
    }
    const double rmsd = sqrt(squares / count);
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            const double outward = (SWELLING - 1) * (m->positions[i][axis] - centre[axis]) / (count * rmsd);
            const double pull = STIFFNESS * gap[axis] / (i < FEW ? -FEW : count - FEW);
            forces[i][axis] = FACTOR * (outward * spring + rmsd * pull);
        }
    }
    return FACTOR * rmsd * spring;
}

static double energy_of(simulation_rig *s, unsigned want) {
    double energy = NAN;
    CHECK_OK(s->rig, SIMULATE(s, evaluate, (cp_evaluation){want, 1}, &energy));
    return energy;
}

TEST(Collective, MatchesAClosedForm) {
    molecules *m = cloud(1500), *found = molecules_new();
    simulation_rig *s = simulation_rig_open(m, CP_SINGLE);
    CHECK_OK(s->rig, simulation_rig_start(s));
    CHECK_EQUAL(energy_of(s, CP_WANT_ENERGY), 0); /* sets may be added after an evaluation */
    const cp_collective force = collective_sample(s, m);
    int number = -1;
    CHECK_OK(s->rig, SIMULATE(s, add_collective, &force, &number));
    const double expected = expected_energy(m, m->forces);
    CHECK_NEAR(energy_of(s, CP_WANT_ENERGY | CP_WANT_FORCES), expected, 1e-5 * expected);
    step_rig_read(s->rig, found);
    check_vectors("forces", m->atom_count, found->forces, m->forces, 1e-5);

    CHECK_OK(s->rig, SIMULATE(s, set_bonded_globals, force.function, (double[]){2 * FACTOR}));
    CHECK_NEAR(energy_of(s, CP_WANT_ENERGY), 2 * expected, 2e-5 * expected);
    const cp_rmsd itself = {m->atom_count, force.variables[0].rmsd.atoms, m->positions[0]};
    CHECK_OK(s->rig, SIMULATE(s, update_rmsd, number, 0, &itself));
    CHECK_EQUAL(energy_of(s, CP_WANT_ENERGY), 0);
}

TEST(Collective, ASmallForceSharesTheBondedLaunch) {
    molecules *m = cloud(100);
    simulation_rig *s = simulation_rig_open(m, CP_SINGLE);
    CHECK_OK(s->rig, simulation_rig_start(s));
    const cp_bonded_set bond = harmonic_bonds(0, 1, (int[]){0, 1}, (double[]){0, 2});
    CHECK_OK(s->rig, SIMULATE(s, add_bonded_set, &bond, &(int){0}));
    const cp_collective force = collective_sample(s, m);
    int launches[2];
    double energies[2];
    for (int k = 0; k < 2; k++) {
        if (k == 1)
            CHECK_OK(s->rig, SIMULATE(s, add_collective, &force, &(int){0}));
        s->rig->driver.launches = 0;
        energies[k] = energy_of(s, CP_WANT_ENERGY | CP_WANT_FORCES);
        launches[k] = s->rig->driver.launches;
    }
    CHECK(launches[0] > 0 && energies[0] > 0);
    CHECK_EQUAL(launches[1], launches[0]);
    const double expected = energies[0] + expected_energy(m, m->forces);
    CHECK_NEAR(energies[1], expected, 1e-5 * expected);
}

static void check_refusal(simulation_rig *s, cp_collective force, cp_variable second, const char *cause) {
    int number = -1;
    force.variables = (cp_variable[]){force.variables[0], second};
    CHECK_EQUAL(SIMULATE(s, add_collective, &force, &number), CP_BAD_INPUT);
    CHECK_CONTAINS(s->rig->error.message, cause);
}

TEST(Collective, RefusesBadInput) {
    const molecules *m = cloud(10);
    simulation_rig *s = simulation_rig_open(m, CP_SINGLE);
    CHECK_OK(s->rig, simulation_rig_start(s));
    cp_collective force = collective_sample(s, m);
    const int spring = force.variables[1].set;
    const double *ones = (double[]){1, 1, 1};
    check_refusal(s, force, (cp_variable){.set = 9}, "no set of bonded terms 9");
    check_refusal(s, force, (cp_variable){.set = CP_NO_SET, .rmsd = {1, (int[]){10}, ones}},
                  "particle 10 of 10");
    check_refusal(s, force,
                  (cp_variable){.set = spring, .centroids = {2, (int[]){0, 1, 1}, (int[]){0}, ones}},
                  "centroid 1 has no particles");
    check_refusal(s, force, (cp_variable){.set = spring, .centroids = {1, (int[]){0, 1}, (int[]){0}, ones}},
                  "1 of 1");
    force.function = spring;
    check_refusal(s, force, force.variables[1], "must be a formula");
    CHECK_EQUAL(SIMULATE(s, update_rmsd, 0, 0, &force.variables[0].rmsd), CP_BAD_INPUT);
    CHECK_EQUAL(energy_of(s, CP_WANT_ENERGY), 0);
}
