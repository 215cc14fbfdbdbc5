/* Whole runs without OpenMM: forces, bonds, constraints, a thermostat, a barostat and the minimizer. */
#include "check.h"
#include "fluid.h"

#include <stdio.h>

/* Against the oracle, wherever the atoms and the box now are. */
static void check_energies(simulation_rig *s, fluid *f) {
    step_rig_read(s->rig, f->atoms);
    memcpy(f->sample.positions, f->atoms->positions, f->atoms->atom_count * sizeof(vec3));
    memcpy(f->sample.box.row, cp_simulation_get_moment(s->simulation).box, sizeof f->sample.box.row);
    const expectation pairs =
        oracle_evaluate(&f->sample, (oracle_options){.precision = CP_DOUBLE, .groups = BOTH_GROUPS});
    double springs = 0;
    for (int i = 0; i < f->spring_count; i++) {
        const double length =
            distance(f->atoms->positions[f->springs[i][0]], f->atoms->positions[f->springs[i][1]]);
        springs += f->spring_parameters[i][1] * pow(length - f->spring_parameters[i][0], 2) / 2;
    }
    CHECK(springs > 1);
    CHECK_NEAR(energy_of(s, BOND_GROUP), springs, 1e-9 * springs);
    CHECK_NEAR(energy_of(s, PAIR_GROUP), pairs.energy, pairs.energy_error);
    CHECK_NEAR(energy_of(s, ALL_GROUPS), pairs.energy + springs, pairs.energy_error + 1e-9 * springs);
}

TEST(Simulation, MinimizesAndThenRunsUnderABarostat) {
    fluid f = fluid_of(CP_PME, FLUID_ATOMS);
    simulation_rig *s = open_fluid(&f, CP_DOUBLE, 5);
    const double first_energy = energy_of(s, ALL_GROUPS), first_volume = volume_now(s);
    const cp_minimization task = {
        .tolerance = 10, .constraint_tolerance = 1e-8, .max_iterations = 20, .groups = ALL_GROUPS};
    cp_progress progress;
    CHECK_OK(s->rig, SIMULATE(s, minimize, &task, &progress));
    CHECK(progress.energy < first_energy - 100);
    CHECK_NEAR(energy_of(s, ALL_GROUPS), progress.energy, 1e-6);

    CHECK_OK(s->rig, SIMULATE(s, run, &LANGEVIN, 60));
    CHECK_EQUAL(cp_simulation_get_moment(s->simulation).step_count, 60);
    CHECK(fabs(volume_now(s) / first_volume - 1) > 1e-3);
    check_energies(s, &f);
    check_lengths(f.atoms, 1e-8, 0);
}

TEST(Simulation, GivesTheSameBitsHoweverTheStepsAreDivided) {
    fluid ends[2];
    double volumes[2];
    for (int k = 0; k < 2; k++) {
        ends[k] = fluid_of(CP_PME, FLUID_ATOMS);
        simulation_rig *s = open_fluid(&ends[k], CP_MIXED, 4);
        for (int done = 0, count = k == 0 ? 21 : 1; done < 21; done += count++)
            CHECK_OK(s->rig, SIMULATE(s, run, &LANGEVIN, count));
        step_rig_read(s->rig, ends[k].atoms);
        volumes[k] = volume_now(s);
    }
    CHECK(distance(ends[0].atoms->positions[0], ends[0].sample.positions[0]) > 1e-3);
    CHECK_EQUAL(volumes[0], volumes[1]);
    check_vectors("position", FLUID_ATOMS, ends[0].atoms->positions, ends[1].atoms->positions, 0);
    check_vectors("velocity", FLUID_ATOMS, ends[0].atoms->velocities, ends[1].atoms->velocities, 0);
}

/* The lists of the first two go stale at different steps, and the third's never. */
TEST(Simulation, HaltsOfSeveralEnginesChangeNoBit) {
    const cp_method methods[] = {CP_CUTOFF_PERIODIC, CP_CUTOFF_NONPERIODIC, CP_NO_CUTOFF};
    fluid ends[2];
    for (int waits = 0; waits < 2; waits++) {
        fluid *f = &ends[waits];
        *f = fluid_of(CP_CUTOFF_PERIODIC, FLUID_ATOMS);
        simulation_rig *s = open_fluid(f, CP_MIXED, 0);
        cp_model models[3];
        cp_pair_force forces[3];
        for (int k = 0; k < 3; k++) {
            models[k] = f->sample.model;
            models[k].method = methods[k];
            models[k].cutoff = 0.3 + 0.05 * k;
            forces[k] = (cp_pair_force){{.nonbonded = &models[k]}, PAIR_GROUP, 0, false};
        }
        cp_integrator hot = LANGEVIN;
        hot.thermal_energy = 20 * THERMAL_ENERGY;
        CHECK_OK(s->rig,
                 SIMULATE(s, set_pair_forces, forces, 3, CP_ALL_FORCES, &(cp_options){.timers = waits}));
        CHECK_OK(s->rig, SIMULATE(s, run, &hot, 150));
        step_rig_read(s->rig, f->atoms);
        for (int k = 0; k < 3; k++) {
            cp_description description;
            cp_simulation_describe_pair_force(s->simulation, k, 0, &description);
            CHECK_EQUAL(description.halts > 1, !waits && methods[k] != CP_NO_CUTOFF);
            CHECK_EQUAL(description.evaluations, 150);
        }
    }
    check_vectors("position", FLUID_ATOMS, ends[0].atoms->positions, ends[1].atoms->positions, 0);
    check_vectors("velocity", FLUID_ATOMS, ends[0].atoms->velocities, ends[1].atoms->velocities, 0);
}

static void name_barostat(int index, char *name, size_t capacity) {
    (void)snprintf(name, capacity, "%s", (const char *[]){"isotropic", "anisotropic", "membrane"}[index]);
}

/* N molecules without forces fill (N + 1) kT / P on average. Their atoms would fill nearly twice that. */
TEST_CASES(Simulation, BarostatGivesAnIdealGasItsVolume, 3, name_barostat) {
    enum { MOLECULES = 20, SETTLING = 500, SAMPLES = 4000 };
    molecules *m = molecules_new();
    int molecule_of_atom[2 * MOLECULES], number;
    for (int k = 0; k < MOLECULES; k++) {
        const int first = add_atom(m, 12, -1, (vec3){0}), second = add_atom(m, 12, first, (vec3){0.1, 0, 0});
        add_constraint(m, first, second);
        molecule_of_atom[first] = molecule_of_atom[second] = k;
    }
    const double expected = 27;
    const double pressure = (MOLECULES + 1) * THERMAL_ENERGY / expected;
    const cp_barostat barostat = {.kind = (cp_barostat_kind)index,
                                  .interval = 1,
                                  .is_free = {false, true, false},
                                  .couples_plane = true,
                                  .pressures = {pressure, pressure, pressure},
                                  .thermal_energy = THERMAL_ENERGY};
    simulation_rig *s = simulation_rig_open(m, CP_MIXED);
    CHECK_OK(s->rig, simulation_rig_start(s));
    set_box(s, cubic_box(2));
    CHECK_OK(s->rig, SIMULATE(s, add_barostat, &barostat, molecule_of_atom, MOLECULES, &number));
    CHECK_OK(s->rig, SIMULATE(s, run, &LANGEVIN, SETTLING));
    double mean = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        CHECK_OK(s->rig, SIMULATE(s, run, &LANGEVIN, 1));
        mean += volume_now(s) / SAMPLES;
    }
    CHECK_NEAR(mean, expected, 0.05 * expected); /* about four standard errors */
    const cp_moment end = cp_simulation_get_moment(s->simulation);
    CHECK_EQUAL(end.box[0][0] == end.box[1][1], index != CP_ANISOTROPIC);
    CHECK_EQUAL(end.box[2][2] == 2, index != CP_ISOTROPIC);
    step_rig_read(s->rig, m);
    check_lengths(m, 1e-7, 1e-6);
}

TEST(Simulation, FailsAfterABlowUpUntilItGetsANewState) {
    fluid f = fluid_of(CP_PME, FLUID_ATOMS);
    simulation_rig *s = open_fluid(&f, CP_MIXED, 0);
    const double sound = energy_of(s, ALL_GROUPS);
    f.atoms->positions[7][1] = NAN;
    CHECK_OK(s->rig, SIMULATE(s, set_positions, f.atoms->positions[0]));
    CHECK(isnan(energy_of(s, ALL_GROUPS)) && cp_simulation_lacks_forces(s->simulation));
    for (int attempt = 0; attempt < 2; attempt++) {
        CHECK_EQUAL(SIMULATE(s, run, &LANGEVIN, 1), CP_BLOWN_UP);
        CHECK_CONTAINS(s->rig->error.message, "Particle coordinate is NaN");
    }
    CHECK_EQUAL(WATCHED(s->rig, cp_simulation_prepare_checkpoint(s->simulation, &s->rig->error)),
                CP_BLOWN_UP);
    CHECK_OK(s->rig, SIMULATE(s, set_positions, f.sample.positions[0]));
    CHECK_OK(s->rig, SIMULATE(s, set_velocities, f.atoms->velocities[0]));
    CHECK_NEAR(energy_of(s, ALL_GROUPS), sound, 1e-5 * fabs(sound));
    CHECK_OK(s->rig, SIMULATE(s, run, &LANGEVIN, 2 * CP_CHECK_INTERVAL + 1));
}

TEST(Simulation, KeepsItsPairForcesWhenNewOnesAreRefused) {
    const fluid f = fluid_of(CP_PME, FLUID_ATOMS);
    simulation_rig *s = open_fluid(&f, CP_MIXED, 0);
    const double before = energy_of(s, ALL_GROUPS);
    sample bad = sample_copy(&f.sample);
    bad.model.method = CP_CUTOFF_NONPERIODIC;
    bad.model.cutoff = -1;
    const cp_pair_force forces[] = {{{.nonbonded = &f.sample.model}, PAIR_GROUP, 0, false},
                                    {{.nonbonded = &bad.model}, PAIR_GROUP, 0, false}};
    CHECK_EQUAL(SIMULATE(s, set_pair_forces, forces, 2, CP_ALL_FORCES, NULL), CP_BAD_INPUT);
    CHECK_CONTAINS(s->rig->error.message, "cutoff");
    CHECK_EQUAL(SIMULATE(s, set_pair_forces, forces, 1, 1, NULL), CP_BAD_INPUT);
    CHECK_CONTAINS(s->rig->error.message, "no pair force 1");
    CHECK_EQUAL(energy_of(s, ALL_GROUPS), before);
}

TEST(Simulation, SurvivesTheFailureOfEveryCallToTheDriver) {
    const fluid f = fluid_of(CP_CUTOFF_PERIODIC, 12);
    simulation_rig *s = simulation_rig_open(f.atoms, CP_MIXED);
    int call = 0;
    for (bool has_failed = true; has_failed;) {
        step_rig_write(s->rig, f.atoms);
        driver_fail_call(&s->rig->driver, ++call);
        cp_status status = start_fluid(s, &f, 1);
        if (status == CP_OK)
            status = SIMULATE(s, run, &LANGEVIN, 1);
        has_failed = check_fault_report(&s->rig->driver, status, &s->rig->error);
        simulation_rig_stop(s);
    }
    CHECK(call > 200);
}
