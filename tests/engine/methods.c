/* OpenMM's six methods, with their defaults. */
#include "compare.h"

#include <stdio.h>

static void name_method(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", METHOD_NAMES[index]);
}

static void name_method_and_precision(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s_%s", METHOD_NAMES[index % METHOD_COUNT],
             PRECISION_NAMES[index / METHOD_COUNT]);
}

TEST_CASES(Methods, MatchTheOracle, METHOD_COUNT *PRECISION_COUNT, name_method_and_precision) {
    cp_method method = index % METHOD_COUNT;
    sample s = sample_fluid(method, RECTANGULAR_BOX, FLUID_ATOMS, 1);
    rig *r = rig_open(&s, (setup){.precision = index / METHOD_COUNT});
    check_engine(r, &s, FORCES_AND_ENERGY);
    if (method == CP_EWALD)
        return;
    test_note("the triclinic box");
    sample skewed = sample_fluid(method, TRICLINIC_BOX, FLUID_ATOMS, 1);
    check_engine(rig_open(&skewed, (setup){.precision = index / METHOD_COUNT}), &skewed, FORCES_AND_ENERGY);
}

TEST_CASES(Methods, AnswerEveryRequest, METHOD_COUNT, name_method) {
    sample s = sample_fluid(index, index == CP_EWALD ? RECTANGULAR_BOX : TRICLINIC_BOX, FLUID_ATOMS, 2);
    check_every_request(rig_open(&s, MIXED_SETUP), &s);
}

TEST_CASES(Methods, KeepTheForceGroupsApart, METHOD_COUNT, name_method) {
    sample s = sample_fluid(index, RECTANGULAR_BOX, FLUID_ATOMS, 3);
    rig *r = rig_open(&s, MIXED_SETUP);
    const force_groups order[] = {RECIPROCAL_GROUP, DIRECT_GROUP, 0, BOTH_GROUPS, RECIPROCAL_GROUP};
    rng random = {3};
    for (int k = 0; k < COUNT_OF(order); k++) {
        test_note("request %d, groups %d", k, order[k]);
        check_groups(r, &s, EVERYTHING, order[k]);
        sample_jiggle(&s, 0.005, &random);
    }
}

/* The mesh works on sorted atoms too, so it must notice a jump that no pair kernel has seen. */
TEST(Methods, ReciprocalGroupAloneFollowsLargeMoves) {
    sample s = sample_gas(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 4);
    rig *r = rig_open(&s, MIXED_SETUP);
    rng random = {4};
    for (int step = 0; step < 3; step++) {
        check_groups(r, &s, FORCES_AND_ENERGY, RECIPROCAL_GROUP);
        sample_jiggle(&s, 1.5, &random);
    }
    check_engine(r, &s, FORCES_AND_ENERGY);
}

TEST(Methods, NoCutoffIgnoresTheCutoffAndTheSwitch) {
    sample s = sample_fluid(CP_NO_CUTOFF, cubic_box(6), FLUID_ATOMS, 5);
    s.model.use_switch = true;
    s.box = cubic_box(0);
    rig *r = rig_open(&s, MIXED_SETUP);
    check_engine(r, &s, FORCES_AND_ENERGY);
    CHECK_EQUAL(2 * (check_pairs(r, &s) + s.model.exception_count), FLUID_ATOMS * (FLUID_ATOMS - 1));
}

TEST(Methods, LjpmeIgnoresTheSwitch) {
    sample s = sample_fluid(CP_LJPME, RECTANGULAR_BOX, FLUID_ATOMS, 6);
    outcome plain = rig_evaluate(rig_open(&s, MIXED_SETUP), &s, FORCES_AND_ENERGY);
    s.model.use_switch = true;
    outcome switched = rig_evaluate(rig_open(&s, MIXED_SETUP), &s, FORCES_AND_ENERGY);
    CHECK(same_bits(&plain, &switched));
}

TEST(Methods, ReactionFieldFollowsTheDielectric) {
    sample s = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, FLUID_ATOMS, 7);
    s.model.dispersion_correction = false;
    const double dielectrics[] = {0, 4}; /* 0 does not stand for infinity */
    for (int k = 0; k < COUNT_OF(dielectrics); k++) {
        s.model.reaction_field_dielectric = dielectrics[k];
        check_engine(rig_open(&s, MIXED_SETUP), &s, FORCES_AND_ENERGY);
    }
}

TEST(Methods, DescriptionCountsTheWork) {
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, FLUID_ATOMS, 8);
    for (int timed = 0; timed < 2; timed++) {
        rig *r = rig_open(&s, (setup){CP_MIXED, {.timers = timed}});
        for (int k = 0; k < 3; k++)
            check_engine(r, &s, CP_WANT_FORCES);
        cp_description d = rig_describe(r);
        CHECK_EQUAL(d.evaluations, 3);
        CHECK_CONTAINS(d.flavour, "lorentz-berthelot");
        CHECK(d.device[0] != '\0' && d.searches >= 1 && d.list_radius >= s.model.cutoff);
        CHECK(d.list_entries > 0 && d.list_entries <= d.list_capacity && d.device_bytes > 0);
        CHECK_EQUAL(d.timers, timed);
        CHECK_EQUAL(d.stage_seconds[CP_STAGE_PAIRS] > 0, timed);
        CHECK_EQUAL(d.stage_seconds[CP_STAGE_SPREAD] > 0, timed);
    }
    for (int stage = 0; stage < CP_STAGE_COUNT; stage++)
        CHECK(cp_stage_name(stage)[0] != '\0');
}
