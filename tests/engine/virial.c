/* The virial and the energy terms against the engine's own energy. */
#include "compare.h"

#include <stdio.h>

static const cp_method METHODS[] = {CP_CUTOFF_PERIODIC, CP_EWALD, CP_LJPME};

static void name_method(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", METHOD_NAMES[METHODS[index]]);
}

/* The energy has a kink wherever a pair crosses the cutoff, so the strain must stop short of that. */
static double strained_energy(rig *r, const sample *s, int to, int from, double amount) {
    sample strained = sample_copy(s);
    sample_strain(&strained, to, from, amount);
    CHECK_THAT(rig_count_pairs(r, &strained) == rig_count_pairs(r, s), "a pair crosses the cutoff");
    return rig_evaluate(r, &strained, CP_WANT_ENERGY).energy;
}

TEST_CASES(Virial, IsTheSlopeUnderFiniteStrain, COUNT_OF(METHODS), name_method) {
    const double strain = 1e-6;
    bool rectangular = METHODS[index] == CP_EWALD;
    sample s = sample_fluid(METHODS[index], rectangular ? RECTANGULAR_BOX : TRICLINIC_BOX, 120, 1);
    s.model.coulomb_modifier = s.model.lj_modifier = CP_POTENTIAL_SHIFT;
    s.model.exclusions_use_reaction_field = s.model.method == CP_CUTOFF_PERIODIC;
    s.particles[0].charge += 2;
    rig *r = rig_open(&s, DOUBLE_SETUP);
    check_engine(r, &s, CP_WANT_DETAILS);
    outcome details = rig_evaluate(r, &s, CP_WANT_DETAILS);
    double size = fabs(details.virial[0][0]) + fabs(details.virial[1][1]) + fabs(details.virial[2][2]);
    for (int from = 0; from < 3; from++)
        for (int to = rectangular ? from : 0; to <= from; to++) {
            test_note("component %d %d", to, from);
            double fall =
                strained_energy(r, &s, to, from, -strain) - strained_energy(r, &s, to, from, strain);
            CHECK_NEAR(details.virial[to][from], fall / (2 * strain), 1e-6 * size);
            CHECK_NEAR(details.virial[from][to], details.virial[to][from], 1e-12 * size);
        }

    double sum = 0;
    for (int term = 0; term < CP_TERM_COUNT; term++)
        sum += details.terms[term];
    CHECK_NEAR(sum, rig_evaluate(r, &s, CP_WANT_ENERGY).energy, 1e-6);
}

TEST(Virial, HoldsInSinglePrecision) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 2);
    check_engine(rig_open(&s, (setup){.precision = CP_SINGLE}), &s, CP_WANT_DETAILS);
}
