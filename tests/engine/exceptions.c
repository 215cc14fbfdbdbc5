/* Exceptions and exclusions, near and far. */
#include "compare.h"

static const cp_method METHODS[] = {CP_CUTOFF_PERIODIC, CP_PME, CP_LJPME};

static void exclude_or_except(sample *s, int first, int second) {
    bool plain = s->model.exception_count % 2;
    sample_add_exception(s, (cp_exception){first, second, plain ? 0 : 0.1, 0.1, plain ? 0 : 0.5});
}

/* Partners anywhere: beyond the cutoff, across the box, or near only in another image. */
TEST_CASES(Exceptions, ReachAnyDistanceWithThePeriodicFlagOnAndOff, 2 * COUNT_OF(METHODS), NULL) {
    sample s = sample_fluid(METHODS[index / 2], TRICLINIC_BOX, FLUID_ATOMS, 1);
    s.model.periodic_exceptions = index % 2;
    s.model.exclusions_use_reaction_field = s.model.method == CP_CUTOFF_PERIODIC;
    for (int i = 0; i < 100; i++)
        exclude_or_except(&s, i, FLUID_ATOMS - 1 - i);
    rig *r = rig_open(&s, MIXED_SETUP);
    check_engine(r, &s, EVERYTHING);

    test_note("after moves by whole cells, which leave the list valid");
    for (int i = 0; i < FLUID_ATOMS; i += 3)
        sample_move_by_cells(&s, i, (int[3]){i % 2, i % 5 - 2, -(i % 4 == 0)});
    check_engine(r, &s, EVERYTHING);
    check_pairs(r, &s);
}

TEST(Exceptions, PeriodicFlagMeansNothingWithoutABox) {
    sample s = sample_fluid(CP_CUTOFF_NONPERIODIC, RECTANGULAR_BOX, FLUID_ATOMS, 2);
    s.model.periodic_exceptions = s.model.exclusions_use_reaction_field = true;
    for (int i = 0; i < 100; i++)
        exclude_or_except(&s, i, FLUID_ATOMS - 1 - i);
    check_engine(rig_open(&s, MIXED_SETUP), &s, EVERYTHING);
}

TEST(Exceptions, OneAtomMayHaveOneWithEveryOther) {
    sample s = sample_gas(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 3);
    for (int i = 0; i < FLUID_ATOMS; i++)
        if (i != 100)
            exclude_or_except(&s, 100, i);
    rig *r = rig_open(&s, MIXED_SETUP);
    check_engine(r, &s, EVERYTHING);
    check_pairs(r, &s);
}

TEST(Exceptions, EveryPairMayBeExcluded) {
    enum { ATOMS = 150 };
    sample gas = sample_gas(CP_PME, TRICLINIC_BOX, ATOMS, 4);
    rng random = {4};
    sample s = sample_atoms(CP_PME, TRICLINIC_BOX, ATOMS, ATOMS * ATOMS, &random);
    s.positions = gas.positions;
    for (int i = 0; i < ATOMS; i++)
        for (int j = 0; j < i; j++)
            sample_exclude(&s, i, j);
    rig *r = rig_open(&s, MIXED_SETUP);
    check_engine(r, &s, FORCES_AND_ENERGY);
    CHECK_EQUAL(check_pairs(r, &s), 0);
}

/* As a Drude particle sits on its parent, and then leaves it. */
TEST_CASES(Exceptions, ExcludedAtomsMayOverlap, COUNT_OF(METHODS), NULL) {
    rng random = {5};
    sample s = sample_atoms(METHODS[index], RECTANGULAR_BOX, 3, 1, &random);
    s.model.exclusions_use_reaction_field = s.model.method == CP_CUTOFF_PERIODIC;
    sample_exclude(&s, 0, 1);
    sample_place(&s, 2, (vec3){0.25, 0.25, 0});
    rig *r = rig_open(&s, MIXED_SETUP);
    const double distances[] = {0, 0x1p-80, 0x1p-30, 0x1p-16, 0x1p-8, 0x1p-4};
    for (int k = 0; k < COUNT_OF(distances); k++) {
        test_note("%g nm apart", distances[k]);
        s.positions[1][2] = distances[k];
        check_engine(r, &s, EVERYTHING);
    }
}

TEST(Exceptions, AtomsThatDoNotInteractMayOverlap) {
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, 60, 6);
    s.particles[59] = (cp_particle){.sigma = 1};
    s.model.exception_count = 0;
    sample_place(&s, 59, s.positions[0]);
    sample_move(&s, 59, (vec3){0x1p-10, 0, 0});
    check_engine(rig_open(&s, MIXED_SETUP), &s, FORCES_AND_ENERGY);
}
