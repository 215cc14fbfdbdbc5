/* Parameters that change in a live engine: offsets and updates. */
#include "compare.h"
#include "flavour.h"

#include <stdio.h>

static const cp_method METHODS[] = {CP_CUTOFF_PERIODIC, CP_EWALD, CP_PME, CP_LJPME};

static void name_method(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", METHOD_NAMES[METHODS[index]]);
}

static const double DEFAULTS[] = {0.25, 0};
/* Atom 6 has no Lennard-Jones term until its offset gives it one, and atom 0 has two offsets. */
static const cp_offset PARTICLE_OFFSETS[] = {
    {0, 0, 1.5, 0.02, 0.5}, {1, 0, -0.25, 0.01, 0}, {1, 6, 0, 0, 2}, {0, 200, 0.5, -0.03, 1}};

/* The first exception is a plain exclusion until its offset acts. */
static void add_offsets(sample *s) {
    s->exceptions[0].sigma = 0.1;
    cp_offset *on_exceptions = test_alloc(3, sizeof *on_exceptions);
    on_exceptions[0] = (cp_offset){1, 0, 0.3, 0.02, 0.75};
    on_exceptions[1] = (cp_offset){0, s->model.exception_count - 1, -0.2, 0, 0};
    on_exceptions[2] = (cp_offset){0, 0, 0.1, 0, 0};
    s->model.global_count = COUNT_OF(DEFAULTS);
    s->model.global_defaults = DEFAULTS;
    s->model.particle_offset_count = COUNT_OF(PARTICLE_OFFSETS);
    s->model.particle_offsets = PARTICLE_OFFSETS;
    s->model.exception_offset_count = 3;
    s->model.exception_offsets = on_exceptions;
}

TEST_CASES(Offsets, FollowTheGlobals, COUNT_OF(METHODS), name_method) {
    sample s = sample_fluid(METHODS[index], RECTANGULAR_BOX, FLUID_ATOMS, 1);
    add_offsets(&s);
    rig *r = rig_open(&s, MIXED_SETUP);
    const double *globals[] = {NULL, (double[]){1, 0}, (double[]){1, 1}, (double[]){0, 0.5}, NULL};
    for (int k = 0; k < COUNT_OF(globals); k++) {
        test_note("values %d", k);
        s.globals = globals[k];
        check_groups(r, &s, EVERYTHING, k == 2 ? RECIPROCAL_GROUP : BOTH_GROUPS);
        check_engine(r, &s, FORCES_AND_ENERGY);
    }
}

TEST(Offsets, ChangeChargesUnderATable) {
    const cp_offset offset = {0, 3, 1, 0, 0};
    sample s = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, FLUID_ATOMS, 2);
    flavour_apply((flavour){FIELD, CP_POTENTIAL_SHIFT, TABLE, CP_FORCE_SWITCH, NO_GRID}, &s);
    add_offsets(&s);
    s.model.particle_offset_count = 1;
    s.model.particle_offsets = &offset;
    s.model.exclusions_use_reaction_field = true;
    s.globals = (double[]){-1, 1};
    check_engine(rig_open(&s, MIXED_SETUP), &s, EVERYTHING);
}

TEST(Offsets, ThatMakeAParameterInvalidAreRefused) {
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, FLUID_ATOMS, 3);
    add_offsets(&s);
    rig *r = rig_open(&s, MIXED_SETUP);
    s.globals = (double[]){0, -1};
    check_refused(r, &s, CP_BAD_INPUT, "epsilon");
    check_refused(r, &s, CP_BAD_INPUT, "epsilon");
    s.globals = (double[]){NAN, 0};
    check_refused(r, &s, CP_BAD_INPUT, "finite");
    s.globals = NULL;
    check_engine(r, &s, FORCES_AND_ENERGY);
}

/* Without the plasma term these two would differ by 20 kJ/mol. */
TEST(Offsets, NetChargeLeavesTheEnergyIndependentOfAlpha) {
    double energies[2];
    for (int k = 0; k < 2; k++) {
        sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, FLUID_ATOMS, 4);
        add_offsets(&s);
        s.globals = (double[]){4, 0};
        s.model.coulomb_mesh = (cp_mesh){k ? 4.5 : 4.2, {64, 64, 64}, 0};
        energies[k] = rig_evaluate(rig_open(&s, MIXED_SETUP), &s, FORCES_AND_ENERGY).energy;
    }
    CHECK_NEAR(energies[0], energies[1], 0.1);
}

static void change_parameters(sample *s, rng *random) {
    for (int i = 0; i < s->model.particle_count; i++) {
        s->particles[i].charge = random_between(random, -0.8, 0.9);
        s->particles[i].sigma = random_between(random, 0.15, 0.25);
        s->particles[i].epsilon = random_below(random, 2) * random_between(random, 0.5, 2);
        s->particles[i].type = random_below(random, SAMPLE_TYPES);
    }
    for (int e = 0; e < s->model.exception_count; e++) {
        s->exceptions[e].charge_product = random_below(random, 2) * 0.1;
        s->exceptions[e].sigma = 0.12;
        s->exceptions[e].epsilon = random_below(random, 2) * 0.4;
    }
}

TEST_CASES(Updates, TakeEffectAtOnce, COUNT_OF(METHODS), name_method) {
    sample s = sample_fluid(METHODS[index], RECTANGULAR_BOX, FLUID_ATOMS, 5);
    for (int i = 0; i < FLUID_ATOMS; i++)
        s.particles[i].charge = s.particles[i].epsilon = 0;
    rig *r = rig_open(&s, MIXED_SETUP);
    rng random = {5};
    for (int round = 0; round < 3; round++) {
        test_note("round %d", round);
        check_engine(r, &s, FORCES_AND_ENERGY);
        change_parameters(&s, &random);
        rig_update(r, &s);
    }
    check_engine(r, &s, EVERYTHING);
}

TEST(Updates, TakeNewOffsetsAndDefaults) {
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, FLUID_ATOMS, 6);
    add_offsets(&s);
    rig *r = rig_open(&s, MIXED_SETUP);
    check_engine(r, &s, FORCES_AND_ENERGY);
    s.model.global_defaults = (double[]){1, 1};
    s.model.particle_offset_count = 3;
    s.model.exception_offset_count = 1;
    rig_update(r, &s);
    check_engine(r, &s, EVERYTHING);
}

/* The first r^-4 term needs another kernel. */
TEST(Updates, TakeANewTable) {
    sample s = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, FLUID_ATOMS, 7);
    flavour f = {FIELD, CP_POTENTIAL_SHIFT, TABLE, CP_POTENTIAL_SWITCH, NO_GRID};
    flavour_apply(f, &s);
    rig *r = rig_open(&s, MIXED_SETUP);
    check_engine(r, &s, FORCES_AND_ENERGY);
    f.rule = TABLE_WITH_C4;
    flavour_apply(f, &s);
    s.type_pairs[SAMPLE_TYPES * SAMPLE_TYPES - 1] = s.type_pairs[SAMPLE_TYPES + 1];
    change_parameters(&s, &(rng){7});
    rig_update(r, &s);
    check_engine(r, &s, EVERYTHING);
}

TEST(Updates, AfterALongWalkEqualAFreshEngine) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 8);
    rig *r = rig_open(&s, MIXED_SETUP);
    rng random = {8};
    for (int step = 0; step < 250; step++) {
        for (int i = 0; i < FLUID_ATOMS; i++)
            sample_move(&s, i, (vec3){0.004, 0.002, 0});
        sample_jiggle(&s, 0.001, &random);
        rig_evaluate_groups(r, &s, CP_WANT_FORCES, step % 50 ? DIRECT_GROUP : BOTH_GROUPS);
    }
    s.particles[17] = (cp_particle){-0.9, 0.2, 0.7, 0};
    rig_update(r, &s);
    check_engine(r, &s, FORCES_AND_ENERGY);
    cp_engine_forget_list(r->engine);
    outcome walked = rig_evaluate(r, &s, FORCES_AND_ENERGY);
    outcome fresh = rig_evaluate(rig_open(&s, MIXED_SETUP), &s, FORCES_AND_ENERGY);
    CHECK(same_bits(&walked, &fresh));
}

TEST(Updates, IgnoreOtherSettings) {
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, FLUID_ATOMS, 9);
    rig *r = rig_open(&s, MIXED_SETUP);
    sample other = s;
    other.model.method = CP_CUTOFF_PERIODIC;
    other.model.use_switch = true;
    other.model.dispersion_correction = false;
    sample_set_cutoff(&other, 0.5);
    rig_update(r, &other);
    check_engine(r, &s, EVERYTHING);
}

TEST(Updates, ThatAreRefusedChangeNothing) {
    const char *const causes[] = {"particles", "exceptions", "exception", "sigma", "global"};
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, FLUID_ATOMS, 10);
    s.model.exception_count = 20;
    rig *r = rig_open(&s, MIXED_SETUP);
    outcome before = rig_evaluate(r, &s, FORCES_AND_ENERGY);
    for (int k = 0; k < COUNT_OF(causes); k++) {
        test_note("case %d", k);
        sample bad = sample_copy(&s);
        bad.particles[0].charge = 5;
        bad.model.particle_count -= k == 0;
        bad.model.exception_count -= k == 1;
        bad.exceptions[3].second += k == 2 ? 100 : 0;
        bad.particles[FLUID_ATOMS - 1].sigma *= k == 3 ? -1 : 1;
        if (k == 4)
            add_offsets(&bad);
        CHECK_EQUAL(rig_try_update(r, &bad), CP_BAD_INPUT);
        CHECK_CONTAINS(r->error.message, causes[k]);
        outcome after = rig_evaluate(r, &s, FORCES_AND_ENERGY);
        CHECK(same_bits(&before, &after));
    }
}

TEST(Updates, AreNotMadeByChangingTheCallersArrays) {
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, FLUID_ATOMS, 11), given = sample_copy(&s);
    rig *r = rig_open(&given, MIXED_SETUP);
    memset(given.particles, 0xff, FLUID_ATOMS * sizeof *given.particles);
    memset(given.exceptions, 0xff, s.model.exception_count * sizeof *given.exceptions);
    check_engine(r, &s, FORCES_AND_ENERGY);
}
