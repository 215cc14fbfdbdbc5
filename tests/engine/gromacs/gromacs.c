/* The flavours that come from GROMACS, against values from GROMACS itself. */
#include "compare.h"
#include "flavour.h"
#include "geometry.h"

#include "values.h"

#include <float.h>

/* Of the typical size of each quantity. GROMACS worked in single precision. */
static const double TOLERANCE = 2e-5;

static void name_run(int index, char *name, size_t capacity) {
    flavour_name(RUNS[index].flavour, name, capacity);
}

static cp_type_pair table_entry(int a, int b) {
    bool fixed = (a == NBFIX.first && b == NBFIX.second) || (b == NBFIX.first && a == NBFIX.second);
    double sigma = fixed ? NBFIX.sigma : (CHAIN[a].sigma + CHAIN[b].sigma) / 2;
    double epsilon = fixed ? NBFIX.epsilon : sqrt(CHAIN[a].epsilon * CHAIN[b].epsilon);
    return (cp_type_pair){4 * epsilon * pow(sigma, 12), 4 * epsilon * pow(sigma, 6), 0};
}

static sample chains(flavour f) {
    sample s = sample_atoms(CP_PME, BOX, ATOMS, 2 * ATOMS, &(rng){0});
    s.model.type_count = TYPES;
    for (int k = 0; k < TYPES * TYPES; k++)
        s.type_pairs[k] = table_entry(k / TYPES, k % TYPES);
    for (int i = 0; i < ATOMS; i++) {
        s.particles[i] = CHAIN[i % TYPES];
        sample_place(&s, i, POSITIONS[i]);
        for (int j = i - i % TYPES; j < i; j++) {
            cp_exception exception = i - j == 3 ? ONE_FOUR : (cp_exception){.sigma = 1};
            exception.first = j;
            exception.second = i;
            sample_add_exception(&s, exception);
        }
    }
    flavour_apply(f, &s);
    s.model.coulomb_mesh.curvature = 0;
    memcpy(s.model.coulomb_mesh.size, GRID, sizeof GRID);
    memcpy(s.model.dispersion_mesh.size, GRID, sizeof GRID);
    s.model.exclusions_use_reaction_field = s.model.method == CP_CUTOFF_PERIODIC;
    s.model.dispersion_correction = false;
    return s;
}

/* GROMACS counts the self terms as short range, so only the totals compare. Its virial is -1/2 of ours. */
static void check_run(int index, const outcome *details, vec3 *forces) {
    const double *is = details->terms;
    const double terms[] = {is[CP_TERM_LENNARD_JONES] + is[CP_TERM_LJ_RECIPROCAL],
                            is[CP_TERM_COULOMB] + is[CP_TERM_COULOMB_RECIPROCAL],
                            is[CP_TERM_LENNARD_JONES_14], is[CP_TERM_COULOMB_14]};
    /* The Coulomb total is what remains when the self term and the exclusions' terms cancel. */
    double rounding[COUNT_OF(terms)] = {0};
    for (int i = 0; i < ATOMS; i++)
        rounding[1] += 8 * FLT_EPSILON * COULOMB_CONSTANT * pow(CHAIN[i % TYPES].charge, 2) / FLAVOUR_CUTOFF;
    for (int k = 0; k < COUNT_OF(terms); k++)
        CHECK_NEAR(terms[k], RUNS[index].terms[k], TOLERANCE * fabs(RUNS[index].terms[k]) + rounding[k]);
    double virial_size = 0, force_size = 0;
    for (int a = 0; a < 3; a++)
        virial_size += length(RUNS[index].virial[a]);
    for (int i = 0; i < KEPT_FORCES; i++)
        force_size += length(RUNS[index].forces[i]) / KEPT_FORCES;
    for (int a = 0; a < 3; a++) {
        for (int b = 0; b < 3; b++)
            CHECK_NEAR(-details->virial[a][b] / 2, RUNS[index].virial[a][b], TOLERANCE * virial_size);
        for (int i = 0; i < KEPT_FORCES; i++)
            CHECK_NEAR(forces[i][a], RUNS[index].forces[i][a], TOLERANCE * force_size);
    }
}

TEST_CASES(Gromacs, GivesTheSameEnergiesForcesAndVirial, COUNT_OF(RUNS), name_run) {
    sample s = chains(RUNS[index].flavour);
    s.model.reaction_field_dielectric = RUNS[index].dielectric;
    rig *r = rig_open(&s, MIXED_SETUP);
    outcome details = rig_evaluate(r, &s, CP_WANT_DETAILS);
    check_run(index, &details, rig_evaluate(r, &s, FORCES_AND_ENERGY).forces);
}

TEST(Gromacs, GivesTheSameDispersionCorrections) {
    for (int k = 0; k < COUNT_OF(CORRECTIONS); k++) {
        test_note("modifier %d", CORRECTIONS[k].modifier);
        sample s = chains((flavour){FIELD, CP_POTENTIAL_SHIFT, BERTHELOT, CORRECTIONS[k].modifier, NO_GRID});
        s.model.dispersion_correction = true;
        s.model.cutoff = CORRECTION_CUTOFF;
        s.model.switch_distance = CORRECTION_SWITCH;
        for (int i = 0; i < ATOMS; i++)
            s.particles[i] = CHAIN[0];
        double found = NAN, expected = CORRECTIONS[k].energy_times_volume;
        cp_error error;
        CHECK_THAT(cp_model_dispersion_correction(&s.model, &found, &error) == CP_OK, "%s", error.message);
        CHECK_NEAR(found, expected, TOLERANCE * fabs(expected));
    }
}
