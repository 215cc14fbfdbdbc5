/* Engines that share the work of one model. */
#include "compare.h"

enum { MOST_PARTS = 3 };

static void open_parts(const sample *s, int count, rig **rigs) {
    CHECK(count > 0 && count <= MOST_PARTS);
    for (int part = 0; part < count; part++)
        rigs[part] = rig_open(s, (setup){CP_MIXED, {.part = part, .part_count = count}});
}

static void check_sum_of_parts(rig **rigs, int count, const sample *s, unsigned want) {
    outcome sum = rig_evaluate(rigs[0], s, want);
    for (int part = 1; part < count; part++) {
        outcome more = rig_evaluate(rigs[part], s, want);
        outcome_add(&sum, &more);
    }
    expectation expected = expected_of(rigs[0], s, BOTH_GROUPS);
    check_outcome(&sum, &expected, want);
}

TEST_CASES(Parts, AddUpToTheWhole, MOST_PARTS - 1, NULL) {
    int count = index + 2;
    sample unit = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 1),
           s = sample_tiled(&unit, (int[3]){3, 1, 1});
    rig *rigs[MOST_PARTS];
    open_parts(&s, count, rigs);
    rng random = {1};
    for (int step = 0; step < 3; step++) {
        test_note("step %d", step);
        check_sum_of_parts(rigs, count, &s, FORCES_AND_ENERGY);
        check_pairs_of_all(rigs, count, &s);
        sample_jiggle(&s, 0.01, &random);
        for (int i = 0; i < s.model.particle_count && step == 1; i++)
            sample_move(&s, i, (vec3){1.3, 0.7, 0});
    }
    check_sum_of_parts(rigs, count, &s, CP_WANT_DETAILS);
}

TEST(Parts, EachTakeAFairShare) {
    sample s = sample_gas(CP_PME, cubic_box(5), 2000, 2);
    rig *rigs[2];
    open_parts(&s, 2, rigs);
    size_t second = rig_count_pairs(rigs[1], &s);
    CHECK_NEAR((double)second / (double)check_pairs_of_all(rigs, 2, &s), 0.5, 0.2);
}

/* Only part 0 has work in the reciprocal group, yet all must go on agreeing about the regions. */
TEST(Parts, StayInStepThroughReciprocalRequests) {
    sample s = sample_gas(CP_PME, cubic_box(4), 900, 3);
    rig *rigs[2];
    open_parts(&s, 2, rigs);
    check_sum_of_parts(rigs, 2, &s, FORCES_AND_ENERGY);
    sample elsewhere = sample_copy(&s);
    sample_jiggle(&elsewhere, 1, &(rng){3});
    for (int part = 0; part < 2; part++)
        rig_evaluate_groups(rigs[part], &elsewhere, FORCES_AND_ENERGY, RECIPROCAL_GROUP);
    sample_jiggle(&s, 0.02, &(rng){4});
    check_sum_of_parts(rigs, 2, &s, FORCES_AND_ENERGY);
    check_pairs_of_all(rigs, 2, &s);
}

TEST(Parts, MayOutnumberTheAtoms) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, 2, 4);
    rig *rigs[MOST_PARTS];
    open_parts(&s, MOST_PARTS, rigs);
    check_sum_of_parts(rigs, MOST_PARTS, &s, FORCES_AND_ENERGY);
}
