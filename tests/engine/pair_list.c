/* The pairs that the kernel finds, against brute force, while atoms and box move. */
#include "compare.h"
#include "geometry.h"

#include <stdio.h>

/* Roomy enough for the list to leave out most pairs, and for several super-clusters. */
static const cell WIDE_BOX = {{{4.5, 0, 0}, {1.25, 4.25, 0}, {-1.5, 1.75, 4.75}}};
enum { GAS_ATOMS = 701 };

static void check_pairs_and_forces(rig *r, const sample *s) {
    check_pairs(r, s);
    check_engine(r, s, CP_WANT_FORCES);
}

static void name_boundary(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", index ? "periodic" : "open");
}

static sample wide_gas(bool periodic, uint64_t seed) {
    return sample_gas(periodic ? CP_CUTOFF_PERIODIC : CP_CUTOFF_NONPERIODIC, WIDE_BOX, GAS_ATOMS, seed);
}

/* Straight flights bring in new pairs as fast as any motion can. */
TEST_CASES(PairList, FollowsAHotDiluteGas, 2, name_boundary) {
    enum { STEPS = 60 };
    sample s = wide_gas(index, 1);
    rig *r = rig_open(&s, MIXED_SETUP);
    rng random = {1};
    vec3 *velocities = test_alloc(GAS_ATOMS, sizeof *velocities);
    for (int i = 0; i < GAS_ATOMS; i++)
        random_vector(&random, 0.011, velocities[i]);
    for (int step = 0; step < STEPS; step++) {
        test_note("step %d", step);
        CHECK(check_pairs(r, &s) > GAS_ATOMS);
        if (step % 6 == 0)
            check_engine(r, &s, CP_WANT_FORCES);
        for (int i = 0; i < GAS_ATOMS; i++)
            sample_move(&s, i, velocities[i]);
    }
    long long searches = rig_describe(r).searches;
    CHECK_THAT(searches > 1 && searches < STEPS, "%lld searches: no list was both reused and renewed",
               searches);
}

TEST_CASES(PairList, FollowsOneVeryFastAtom, 2, name_boundary) {
    sample s = wide_gas(index, 3);
    rig *r = rig_open(&s, MIXED_SETUP);
    rng random = {3};
    for (int step = 0; step < 16; step++) {
        test_note("step %d", step);
        check_pairs(r, &s);
        vec3 jump;
        random_vector(&random, 0.03 * pow(1.35, step), jump);
        sample_move(&s, step % 2 ? GAS_ATOMS - 1 : random_below(&random, GAS_ATOMS), jump);
    }
    check_engine(r, &s, CP_WANT_FORCES);
}

TEST(PairList, FollowsJumpsBetweenUnrelatedStates) {
    sample states[] = {wide_gas(true, 4), wide_gas(true, 5)};
    sample s = states[0];
    rig *r = rig_open(&s, MIXED_SETUP);
    for (int visit = 0; visit < 4; visit++) {
        s.positions = states[visit % 2].positions;
        check_engine(r, &s, CP_WANT_FORCES);
        check_pairs(r, &s);
    }
}

/* The atoms stand still in the box's frame, so only the strain brings pairs in. */
TEST(PairList, FollowsAMembraneBarostat) {
    sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(4.5), GAS_ATOMS, 6);
    rig *r = rig_open(&s, MIXED_SETUP);
    for (int step = 0; step < 30; step++) {
        test_note("step %d", step);
        check_pairs(r, &s);
        sample_strain(&s, 0, 0, 0.005);
        sample_strain(&s, 1, 1, 0.005);
        sample_strain(&s, 2, 2, -0.015);
        sample_round(&s);
    }
    check_engine(r, &s, FORCES_AND_ENERGY);
}

TEST(PairList, FollowsABoxThatShrinksAroundStillAtoms) {
    sample s = wide_gas(true, 7);
    rig *r = rig_open(&s, MIXED_SETUP);
    for (int step = 0; step < 24; step++) {
        test_note("step %d", step);
        check_pairs(r, &s);
        s.box.row[step % 3][step % 3] -= 1.0 / 32;
    }
    check_engine(r, &s, FORCES_AND_ENERGY);
}

TEST(PairList, FollowsRejectedBoxMoves) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 8);
    rig *r = rig_open(&s, MIXED_SETUP);
    const double strains[] = {0.001, -0.004, 0.03, -0.08, 0.5};
    for (int k = 0; k < COUNT_OF(strains); k++) {
        test_note("strain %g", strains[k]);
        sample trial = sample_copy(&s);
        for (int axis = 0; axis < 3; axis++)
            sample_strain(&trial, axis, axis, strains[k]);
        sample_round(&trial);
        check_engine(r, &s, CP_WANT_ENERGY);
        check_engine(r, &trial, CP_WANT_ENERGY);
        check_pairs_and_forces(r, &s);
    }
}

TEST(PairList, FollowsABoxThatTurnsTriclinic) {
    sample s = sample_gas(CP_PME, cubic_box(3), FLUID_ATOMS, 9);
    rig *r = rig_open(&s, MIXED_SETUP);
    for (int step = 0; step < 16; step++) {
        test_note("step %d", step);
        check_pairs(r, &s);
        if (step % 5 == 0)
            check_engine(r, &s, CP_WANT_FORCES);
        sample_strain(&s, 0, 1, 0.002 * step);
        sample_strain(&s, 1, 2, -0.002 * step);
        sample_strain(&s, 0, 2, 0.002 * step);
        sample_round(&s);
    }
}

/* Every sign of the largest skews, in a box of exactly two cutoffs and in one just over. */
TEST_CASES(PairList, FindsEachPairOnceInTheSmallestBoxes, 2, NULL) {
    double edge = index ? 2.015625 : 2;
    sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(edge), 150, 10);
    sample_set_cutoff(&s, 1);
    for (int i = 0; i + 1 < s.model.particle_count; i += 2)
        sample_exclude(&s, i, i + 1);
    rig *r = rig_open(&s, MIXED_SETUP);
    rng random = {10};
    for (int skews = 0; skews < 27; skews++) {
        const int signs[3] = {skews % 3 - 1, skews / 3 % 3 - 1, skews / 9 - 1};
        test_note("skews %d %d %d", signs[0], signs[1], signs[2]);
        s.box.row[1][0] = signs[0] * edge / 2;
        s.box.row[2][0] = signs[1] * edge / 2;
        s.box.row[2][1] = signs[2] * edge / 2;
        check_pairs(r, &s);
        sample_jiggle(&s, 0.02, &random);
        check_pairs_and_forces(r, &s);
    }
}

TEST(PairList, FindsEachPairOnceInLongThinBoxes) {
    const cell boxes[] = {{{{24, 0, 0}, {12, 1.8125, 0}, {-12, 0.90625, 1.8125}}},
                          {{{1.8125, 0, 0}, {-0.90625, 24, 0}, {0.90625, 12, 1.8125}}},
                          {{{1.8125, 0, 0}, {0.90625, 1.8125, 0}, {0.90625, -0.90625, 24}}}};
    for (int k = 0; k < COUNT_OF(boxes); k++) {
        test_note("box %d", k);
        sample s = sample_gas(CP_CUTOFF_PERIODIC, boxes[k], GAS_ATOMS, 11);
        check_pairs_and_forces(rig_open(&s, MIXED_SETUP), &s);
    }
}

TEST(PairList, FindsAtomsManyCellsAway) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 12);
    s.model.periodic_exceptions = true;
    rig *r = rig_open(&s, MIXED_SETUP);
    /* Whole cells move these positions exactly, so the error allowed stays that of the home cell. */
    expectation at_home = expected_of(r, &s, BOTH_GROUPS);
    rng random = {12};
    for (int round = 0; round < 3; round++) {
        test_note("round %d", round);
        for (int i = 0; i < FLUID_ATOMS; i++)
            sample_move_by_cells(&s, i,
                                 (int[3]){random_below(&random, 21) - 10, random_below(&random, 21) - 10,
                                          random_below(&random, 21) - 10});
        check_pairs(r, &s);
        outcome found = rig_evaluate(r, &s, FORCES_AND_ENERGY);
        check_outcome(&found, &at_home, FORCES_AND_ENERGY);
    }
}

TEST(PairList, FindsAtomsOnTheFacesOfTheBox) {
    enum { SIDE = 6 };
    sample s = sample_gas(CP_PME, cubic_box(3), SIDE * SIDE * SIDE, 13);
    for (int i = 0; i < s.model.particle_count; i++) {
        const int site[3] = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE};
        for (int axis = 0; axis < 3; axis++) {
            const float faces[] = {0, 3, -1e-30F, nextafterf(3, 0), -3};
            s.positions[i][axis] = site[axis] ? 0.5 * site[axis] : faces[(i + axis) % COUNT_OF(faces)];
        }
    }
    check_pairs_and_forces(rig_open(&s, MIXED_SETUP), &s);
}

TEST(PairList, CutoffIsStrict) {
    sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(4), 2, 14);
    sample_set_cutoff(&s, 1);
    rig *r = rig_open(&s, MIXED_SETUP);
    sample_place(&s, 0, (vec3){1, 1, 1});
    sample_place(&s, 1, (vec3){2, 1, 1});
    CHECK_EQUAL(check_pairs(r, &s), 0);
    sample_move(&s, 1, (vec3){-0x1p-16, 0, 0});
    CHECK_EQUAL(check_pairs(r, &s), 1);
}

TEST(PairList, GrowsWithinOneEvaluation) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 15);
    rig *r = rig_open(&s, (setup){CP_MIXED, {.list_capacity = 1}});
    check_engine(r, &s, FORCES_AND_ENERGY);
    CHECK(rig_describe(r).list_growths > 0);
    check_pairs(r, &s);
}

TEST(PairList, GrowsUnderSuddenCompression) {
    sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(16), 1500, 16);
    rig *r = rig_open(&s, (setup){CP_MIXED, {.list_capacity = 1}});
    check_engine(r, &s, FORCES_AND_ENERGY);
    cp_description before = rig_describe(r);
    for (int axis = 0; axis < 3; axis++)
        sample_strain(&s, axis, axis, -0.875);
    check_engine(r, &s, FORCES_AND_ENERGY);
    CHECK(rig_describe(r).list_growths > before.list_growths);
    check_pairs(r, &s);
}

TEST(PairList, FindsADropletAndItsStrays) {
    sample s = sample_fluid(CP_CUTOFF_PERIODIC, cubic_box(2), FLUID_ATOMS, 17);
    s.box = cubic_box(40);
    for (int i = 0; i < FLUID_ATOMS; i += 60)
        sample_move(&s, i, (vec3){0.1 * i, 20, -0.05 * i});
    check_pairs_and_forces(rig_open(&s, MIXED_SETUP), &s);
}

/* Quick tests in low precision come before the exact one, and their error grows with a cluster's size. */
TEST(PairList, FindsPairsJustInsideTheCutoffAtAnyScale) {
    enum { PAIRS = 300 };
    const double cutoffs[] = {0x1p-9, 1, 512}, edges_in_cutoffs[] = {2.5, 6, 40, 400};
    for (int k = 0; k < COUNT_OF(cutoffs) * COUNT_OF(edges_in_cutoffs); k++) {
        double cutoff = cutoffs[k % COUNT_OF(cutoffs)],
               edge = cutoff * edges_in_cutoffs[k / COUNT_OF(cutoffs)];
        test_note("cutoff %g nm, box %g nm", cutoff, edge);
        rng random = {k};
        sample s = sample_atoms(CP_CUTOFF_PERIODIC, cubic_box(edge), 2 * PAIRS, 0, &random);
        s.model.cutoff = cutoff;
        for (int i = 0; i < 2 * PAIRS; i += 2) {
            vec3 apart;
            random_vector(&random, cutoff - 3 * oracle_position_error(CP_MIXED, edge + cutoff), apart);
            for (int axis = 0; axis < 3; axis++) {
                s.positions[i][axis] = (float)random_between(&random, 0, edge);
                s.positions[i + 1][axis] = (float)(s.positions[i][axis] + apart[axis]);
            }
        }
        CHECK(check_pairs(rig_open(&s, MIXED_SETUP), &s) >= PAIRS);
    }
}

/* Enough atoms for every level of the search's hierarchy to have several members. */
TEST(PairList, FindsThePairsOfNineThousandAtoms) {
    const cell box = {{{9, 0, 0}, {2.5, 8.5, 0}, {-3, 3.5, 9.5}}};
    sample s = sample_gas(CP_CUTOFF_PERIODIC, box, 9001, 18);
    for (int i = 0; i + 4500 < s.model.particle_count; i += 3) {
        sample_place(&s, i + 4500, s.positions[i]);
        sample_move(&s, i + 4500, (vec3){0.5, -0.25, 0.5});
        sample_exclude(&s, i, i + 4500);
    }
    rig *r = rig_open(&s, MIXED_SETUP);
    rig_count_pairs(r, &s);
    sample_jiggle(&s, 0.03, &(rng){18});
    check_pairs(r, &s);
}

/* The search holds 640 entries of a row in local memory, and scans again for the rest. */
TEST(PairList, HasRowsLongerThanTheSearchHolds) {
    const sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(1.85), 3200, 1);
    rig *r = rig_open(&s, MIXED_SETUP);
    check_pairs(r, &s);
    CHECK(rig_describe(r).list_entries > 640 * (size_t)rig_describe(r).clusters);
}
