/* The kernel flavours: each against the oracle in a fluid, and along a scan of two atoms. */
#include "compare.h"
#include "flavour.h"

#include <stdlib.h>

/* Every value of every option, and every rule with each switch. CLUSTERPAIR_TEST_ALL_FLAVOURS runs all
 * combinations, which takes a kernel compilation for each. */
static const flavour CHOSEN[] = {
    {PLAIN, CP_POTENTIAL_SHIFT, GEOMETRIC, CP_POTENTIAL_SHIFT, NO_GRID},
    {PLAIN, CP_MODIFIER_NONE, GEOMETRIC, CP_MODIFIER_NONE, NO_GRID},
    {FIELD, CP_POTENTIAL_SHIFT, TABLE, CP_FORCE_SWITCH, NO_GRID},
    {FIELD, CP_MODIFIER_NONE, BERTHELOT, CP_POTENTIAL_SHIFT, NO_GRID},
    {FIELD, CP_POTENTIAL_SHIFT, TABLE_WITH_C4, CP_POTENTIAL_SWITCH, NO_GRID},
    {EWALD, CP_POTENTIAL_SHIFT, BERTHELOT, CP_POTENTIAL_SHIFT, NO_GRID},
    {EWALD, CP_MODIFIER_NONE, BERTHELOT, CP_POTENTIAL_SWITCH, NO_GRID},
    {EWALD, CP_MODIFIER_NONE, TABLE_WITH_C4, CP_CHARMM_FORCE_SWITCH, NO_GRID},
    {TABULATED, CP_POTENTIAL_SHIFT, BERTHELOT, CP_CHARMM_FORCE_SWITCH, NO_GRID},
    {EWALD_TWIN, CP_MODIFIER_NONE, TABLE_WITH_C4, CP_POTENTIAL_SHIFT, NO_GRID},
    {TABULATED_TWIN, CP_POTENTIAL_SHIFT, BERTHELOT, CP_FORCE_SWITCH, NO_GRID},
    {EWALD, CP_MODIFIER_NONE, BERTHELOT, CP_MODIFIER_NONE, GEOMETRIC_GRID},
    {EWALD_TWIN, CP_POTENTIAL_SHIFT, TABLE, CP_POTENTIAL_SHIFT, GEOMETRIC_GRID},
    {EWALD, CP_POTENTIAL_SHIFT, TABLE, CP_POTENTIAL_SHIFT, BERTHELOT_GRID},
};

static bool runs_all(void) {
    return getenv("CLUSTERPAIR_TEST_ALL_FLAVOURS") != NULL;
}

static flavour flavour_of_case(int index) {
    return runs_all() ? flavour_at(index) : CHOSEN[index];
}

static void name_case(int index, char *name, size_t capacity) {
    flavour_name(flavour_of_case(index), name, capacity);
}

static sample two_atoms(flavour f) {
    rng random = {1};
    sample s = sample_atoms(CP_CUTOFF_PERIODIC, cubic_box(3), 2, 0, &random);
    flavour_apply(f, &s);
    s.particles[0].type = 0;
    s.particles[1].type = 1;
    s.model.dispersion_correction = false;
    return s;
}

static void check_scan(rig *r, sample *s) {
    for (int step = 6; step < 36; step++) {
        test_note("two atoms %d/32 cutoffs apart", step);
        double x = s->model.cutoff * (step + 0.01) / 32 / 3;
        sample_place(s, 1, (vec3){x, 2 * x, -2 * x});
        check_groups(r, s, FORCES_AND_ENERGY, DIRECT_GROUP);
    }
}

/* By Simpson's rule, the work of the force over each two steps is the fall in energy. */
static void check_force_is_the_slope(rig *r, sample *s) {
    const double step = 1.0 / 256, start = FLAVOUR_SWITCH - 4 * step;
    double energy[3] = {0}, force[3] = {0}, scale = 0;
    for (int k = 0; start + k * step < cp_model_lj_cutoff(&s->model); k++) {
        test_note("the slope below %g nm", start + k * step);
        sample_place(s, 1, (vec3){start + k * step, 0, 0});
        outcome found = rig_evaluate_groups(r, s, FORCES_AND_ENERGY, DIRECT_GROUP);
        energy[k % 3] = found.energy;
        force[k % 3] = found.forces[1][0];
        scale = k == 0 ? fabs(force[0]) : scale;
        if (k == 0 || k % 2)
            continue;
        int first = (k - 2) % 3, middle = (k - 1) % 3, last = k % 3;
        CHECK_NEAR((force[first] + 4 * force[middle] + force[last]) / 6,
                   (energy[first] - energy[last]) / (2 * step), 1e-4 * scale);
    }
    CHECK(scale > 1e-3);
}

TEST_CASES(Flavours, MatchTheOracle, runs_all() ? flavour_count() : COUNT_OF(CHOSEN), name_case) {
    sample fluid = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, FLUID_ATOMS, index);
    flavour_apply(flavour_of_case(index), &fluid);
    fluid.model.exclusions_use_reaction_field = fluid.model.method == CP_CUTOFF_PERIODIC && index % 3 != 1;
    check_engine(rig_open(&fluid, MIXED_SETUP), &fluid, EVERYTHING);

    sample pair = two_atoms(flavour_of_case(index));
    rig *r = rig_open(&pair, MIXED_SETUP);
    check_scan(r, &pair);
    /* The charges would drown the Lennard-Jones term. */
    pair.particles[0].charge = pair.particles[1].charge = 0;
    rig_update(r, &pair);
    check_scan(r, &pair);
    check_force_is_the_slope(r, &pair);
}

TEST(Flavours, SwitchFollowsShortAndLongCutoffs) {
    const double cutoffs[] = {0.7, 1.4};
    for (int k = 0; k < COUNT_OF(cutoffs); k++) {
        sample s = two_atoms((flavour){.electrostatics = EWALD});
        s.model.use_switch = true;
        sample_set_cutoff(&s, cutoffs[k]);
        rig *r = rig_open(&s, MIXED_SETUP);
        check_scan(r, &s);
        s.particles[0].charge = 0;
        rig_update(r, &s);
        check_scan(r, &s);
    }
}

/* The engine's polynomials must hold over any range of alpha r, or give way to the closed forms. */
TEST_CASES(Flavours, EwaldHoldsForWeakAndStrongScreening, 2, NULL) {
    sample s = two_atoms((flavour){.electrostatics = EWALD, .grid = GEOMETRIC_GRID});
    s.model.coulomb_mesh.alpha = s.model.dispersion_mesh.alpha = (index ? 7 : 1) / s.model.cutoff;
    check_scan(rig_open(&s, MIXED_SETUP), &s);
}

TEST(Flavours, DispersionCorrectionIsTheLostIntegral) {
    sample fluid = sample_fluid(CP_CUTOFF_PERIODIC, RECTANGULAR_BOX, 40, 1);
    for (int index = 0; index < flavour_count(); index += 2) {
        char name[128];
        flavour_name(flavour_at(index), name, sizeof name);
        test_note("%s", name);
        sample s = sample_copy(&fluid);
        flavour_apply(flavour_at(index), &s);
        double found = NAN, expected = oracle_dispersion_correction(&s.model);
        cp_error error;
        CHECK_THAT(cp_model_dispersion_correction(&s.model, &found, &error) == CP_OK, "%s", error.message);
        CHECK_NEAR(found, expected, 1e-10 * fabs(expected));
        CHECK_EQUAL(found == 0, s.model.method == CP_LJPME);
    }
}

/* A closed form for these cancels badly. */
TEST(Flavours, DispersionCorrectionHoldsForNarrowAndWideSwitches) {
    const double starts[] = {0.2, 0.89, 0.8999};
    sample s = sample_fluid(CP_CUTOFF_PERIODIC, RECTANGULAR_BOX, 40, 2);
    for (cp_modifier modifier = CP_POTENTIAL_SWITCH; modifier <= CP_CHARMM_FORCE_SWITCH; modifier++)
        for (int k = 0; k < COUNT_OF(starts); k++) {
            test_note("modifier %d from %g nm", modifier, starts[k]);
            s.model.lj_modifier = modifier;
            s.model.switch_distance = starts[k];
            double found = NAN, expected = oracle_dispersion_correction(&s.model);
            cp_error error;
            CHECK_THAT(cp_model_dispersion_correction(&s.model, &found, &error) == CP_OK, "%s",
                       error.message);
            CHECK_NEAR(found, expected, 1e-8 * fabs(expected));
        }
}
