/* Very few atoms, clashes, and systems that have exploded. */
#include "compare.h"
#include "geometry.h"

#include <float.h>

static const int COUNTS[] = {1, 2, 7, 8, 9, 33, 65, 256, 257};

TEST_CASES(Padding, AddsNothing, COUNT_OF(COUNTS), NULL) {
    const cp_method methods[] = {CP_NO_CUTOFF, CP_LJPME};
    for (int k = 0; k < COUNT_OF(methods); k++) {
        test_note("%d atoms, %s", COUNTS[index], METHOD_NAMES[methods[k]]);
        sample s = sample_fluid(methods[k], TRICLINIC_BOX, COUNTS[index], index);
        for (int i = COUNTS[index] - 1; i >= 0; i--)
            sample_move(&s, i, (vec3){-s.positions[0][0], -s.positions[0][1], -s.positions[0][2]});
        rig *r = rig_open(&s, MIXED_SETUP);
        check_engine(r, &s, EVERYTHING);
        check_pairs(r, &s);
    }
}

TEST(Padding, AddsNothingInANearlyEmptyBox) {
    sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(100), 9, 1);
    sample_place(&s, 0, (vec3){0, 0, 0});
    sample_place(&s, 8, (vec3){99.5, 0, 0.25});
    rig *r = rig_open(&s, MIXED_SETUP);
    check_engine(r, &s, FORCES_AND_ENERGY);
    CHECK_EQUAL(check_pairs(r, &s), 1);
}

/* A wrapped sum would point anywhere and have any size, and a minimizer would believe it. */
TEST_CASES(Clashes, GiveTheForceOrSaturateAndLeaveNoTrace, PRECISION_COUNT, name_precision) {
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, 60, 2), calm = sample_copy(&s);
    rig *r = rig_open(&s, (setup){.precision = index});
    for (int step = 0; step < 12; step++) {
        double distance = 0.14 * pow(0.7, step);
        test_note("%g nm apart", distance);
        sample_place(&s, 59, s.positions[0]);
        sample_move(&s, 59, (vec3){distance * 0.8, -distance * 0.6, 0});
        expectation expected = expected_of(r, &s, BOTH_GROUPS);
        outcome found = rig_evaluate(r, &s, FORCES_AND_ENERGY);
        if (length(expected.forces[0]) < CP_SATURATED_FORCE) {
            check_outcome(&found, &expected, FORCES_AND_ENERGY);
            continue;
        }
        CHECK_NEAR(found.energy, expected.energy, expected.energy_error);
        for (int atom = 0; atom < 60; atom += 59) {
            CHECK(length(found.forces[atom]) > 0.99 * CP_SATURATED_FORCE);
            CHECK(found.forces[atom][0] * expected.forces[atom][0] > 0);
            CHECK(found.forces[atom][1] * expected.forces[atom][1] > 0);
        }
    }
    check_engine(r, &calm, FORCES_AND_ENERGY);
}

TEST(Clashes, AMeshForceTooLargeForTheBufferSaturates) {
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, FLUID_ATOMS, 4);
    s.particles[0].charge = s.particles[FLUID_ATOMS - 1].charge = 1e4;
    rig *r = rig_open(&s, MIXED_SETUP);
    const expectation expected = expected_of(r, &s, RECIPROCAL_GROUP);
    const cp_request request = rig_request(r, &s, CP_WANT_FORCES, RECIPROCAL_GROUP);
    cp_result result;
    CHECK_OK(r, rig_try(r, &request, &result));
    const outcome found = rig_read(r, &request, &result);
    const double *force = expected.forces[0];
    const double largest = fmax(fabs(force[0]), fmax(fabs(force[1]), fabs(force[2])));
    CHECK_THAT(largest > 2 * CP_SATURATED_FORCE, "the force is only %g", largest);
    for (int axis = 0; axis < 3; axis++)
        CHECK_NEAR(found.forces[0][axis], force[axis] / largest * CP_SATURATED_FORCE,
                   0.01 * CP_SATURATED_FORCE);
}

TEST(Clashes, AllAtomsAtOnePointGiveNoPlausibleEnergy) {
    enum { ATOMS = 1000 };
    sample s = sample_gas(CP_PME, cubic_box(8), ATOMS, 3), heap = sample_copy(&s);
    for (int i = 0; i < ATOMS; i++)
        sample_place(&heap, i, (vec3){1, 2, 3});
    rig *r = rig_open(&s, MIXED_SETUP);
    check_engine(r, &s, FORCES_AND_ENERGY);
    CHECK_EQUAL(2 * check_pairs(r, &heap), ATOMS * (ATOMS - 1));
    CHECK(!isfinite(rig_evaluate(r, &heap, FORCES_AND_ENERGY).energy));
    check_engine(r, &s, FORCES_AND_ENERGY);
}

static const cp_method METHODS[] = {CP_NO_CUTOFF, CP_CUTOFF_NONPERIODIC, CP_EWALD, CP_LJPME};

TEST_CASES(Explosions, PositionsThatAreNotNumbersAreRefused, COUNT_OF(METHODS), NULL) {
    const double values[] = {NAN, INFINITY, -FLT_MAX};
    sample s = sample_fluid(METHODS[index], RECTANGULAR_BOX, FLUID_ATOMS, 4);
    rig *r = rig_open(&s, MIXED_SETUP);
    for (int k = 0; k < 2 * COUNT_OF(values); k++) {
        test_note("%g in %s", values[k / 2], k % 2 ? "every atom" : "one atom");
        sample bad = sample_copy(&s);
        for (int i = k % 2 ? 0 : FLUID_ATOMS - 1; i < FLUID_ATOMS; i++)
            bad.positions[i][k % 3] = values[k / 2];
        check_refused(r, &bad, CP_BLOWN_UP, "NaN");
        check_refused(r, &bad, CP_BLOWN_UP, "NaN");
        check_engine(r, &s, FORCES_AND_ENERGY);
    }
}

/* Rounding has erased the atoms' places in the box, so any answer will do, or an error. */
TEST_CASES(Explosions, NeitherHangNorHarmTheNextEvaluation, COUNT_OF(METHODS), NULL) {
    sample s =
        sample_fluid(METHODS[index], METHODS[index] == CP_EWALD ? RECTANGULAR_BOX : TRICLINIC_BOX, 100, 5);
    sample flying = sample_copy(&s);
    rig *r = rig_open(&s, MIXED_SETUP);
    rng random = {5};
    cp_status status = CP_OK;
    for (int power = 2; power <= 30; power += 2) {
        test_note("1e%d nm away", power);
        sample_jiggle(&flying, pow(10, power), &random);
        cp_request request = rig_request(r, &flying, FORCES_AND_ENERGY, BOTH_GROUPS);
        cp_result result;
        status = rig_try(r, &request, &result);
        CHECK_THAT(status == CP_OK || status == CP_BLOWN_UP, "%s", r->error.message);
        if (status == CP_OK)
            rig_read(r, &request, &result);
    }
    CHECK_EQUAL(status, CP_BLOWN_UP);
    check_engine(r, &s, FORCES_AND_ENERGY);
}

TEST(Explosions, OneRunawayAtomLeavesTheOthersRight) {
    sample s = sample_fluid(CP_CUTOFF_NONPERIODIC, RECTANGULAR_BOX, FLUID_ATOMS, 6);
    s.model.exception_count = 0;
    sample_place(&s, 0, (vec3){10, 10, 10});
    rig *r = rig_open(&s, MIXED_SETUP);
    expectation expected = expected_of(r, &s, BOTH_GROUPS);
    for (int power = 3; power < 13; power += 3) {
        test_note("1e%d nm away", power);
        sample_place(&s, 0, (vec3){pow(10, power), -pow(10, power), 1});
        outcome found = rig_evaluate(r, &s, FORCES_AND_ENERGY);
        check_outcome(&found, &expected, FORCES_AND_ENERGY);
    }
}
