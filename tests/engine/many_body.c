/* A force that depends on each atom's sum over its partners. tests/python has the expressions. */
#include "solvent.h"

#include <stdio.h>

static rig *open_solvent(const solvent *m, setup how) {
    rig *r = rig_without_engine(m->force.model.particle_count, how);
    CHECK_OK(r, solvent_try_start(r, m));
    return r;
}

static void name_method(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", METHOD_NAMES[index]);
}

/* The counts leave the last cluster and the last block full or not, with an odd or an even count of blocks.
 */
TEST_CASES(ManyBody, MatchesASumOverAllPairs, CP_CUTOFF_PERIODIC + 1, name_method) {
    static const int COUNTS[] = {1, 2, 31, 64, 75, 121};
    for (int k = 0; k < COUNT_OF(COUNTS); k++) {
        test_note("%d atoms", COUNTS[k]);
        sample s = sample_fluid((cp_method)index, TRICLINIC_BOX, COUNTS[k], k);
        const solvent *m = solvent_of(&s);
        rig *r = open_solvent(m, MIXED_SETUP);
        for (int step = 0; step < 2; step++) {
            const outcome expected = solvent_expected(m);
            outcome found, again;
            CHECK_OK(r, solvent_try(r, m, FORCES_AND_ENERGY, false, &found));
            check_solvent(&found, &expected);
            CHECK_OK(r, solvent_try(r, m, CP_WANT_ENERGY, false, &again));
            CHECK_OK(r, solvent_try(r, m, FORCES_AND_ENERGY, false, &again));
            CHECK(same_bits(&found, &again));
            sample_jiggle(&s, 0.02, &(rng){k});
        }
    }
}

TEST(ManyBody, SharesTheNonbondedTraversal) {
    const sample s = sample_fluid(CP_NO_CUTOFF, TRICLINIC_BOX, 75, 1);
    const solvent *m = solvent_of(&s);
    rig *r = open_solvent(m, MIXED_SETUP);
    outcome together, expected = solvent_expected(m);
    CHECK_OK(r, solvent_try(r, m, FORCES_AND_ENERGY, true, &together));
    const outcome solute = rig_evaluate(rig_open(&s, MIXED_SETUP), &s, FORCES_AND_ENERGY);
    outcome_add(&expected, &solute);
    check_solvent(&together, &expected);
    cp_description description;
    cp_engine_describe(r->engine, 1, &description);
    CHECK_EQUAL(description.traversal, rig_describe(r).traversal);
}

TEST(ManyBody, EachCallFailsInTurn) {
    const sample s = sample_fluid(CP_NO_CUTOFF, TRICLINIC_BOX, 20, 1);
    const solvent *m = solvent_of(&s);
    const outcome expected = solvent_expected(m);
    rig *r = rig_without_engine(20, MIXED_SETUP);
    for (int call = 1;; call++) {
        test_note("call %d", call);
        outcome found;
        driver_fail_call(&r->driver, call);
        cp_status status = solvent_try_start(r, m);
        if (status == CP_OK)
            status = solvent_try(r, m, FORCES_AND_ENERGY, false, &found);
        CHECK_EQUAL(status == CP_OK, r->driver.failed_call == NULL);
        if (status == CP_OK) {
            check_solvent(&found, &expected);
            CHECK(call > 50);
            break;
        }
        rig_stop(r);
    }
}

TEST(ManyBody, RefusesWhatItCannotMean) {
    const sample s = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, 9, 1);
    static const char *const WORDS[] = {"no switch", "reads a sum", "reads a partner", "not a node",
                                        "illegal index"};
    for (int k = 0; k < COUNT_OF(WORDS); k++) {
        cp_custom_model *model = &solvent_of(&s)->force.model;
        cp_many_body *parts = &model->many_body;
        model->long_range_correction = k == 0;
        parts->summands[1] = k == 1 ? model->energy : k == 3 ? -1 : parts->summands[1];
        parts->own_energy = k == 2 ? model->energy : parts->own_energy;
        parts->is_used = k != 4;
        cp_error error;
        CHECK_EQUAL(cp_custom_model_check(model, &error), CP_BAD_INPUT);
        CHECK_CONTAINS(error.message, WORDS[k]);
    }
}
