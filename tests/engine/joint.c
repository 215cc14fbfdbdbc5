/* The joint launch. A GPU of NVIDIA's takes it unasked; elsewhere it runs with barriers. */
#include "compare.h"

static setup joint_setup(cp_precision precision) {
    return (setup){precision, {.lanes = joint_lanes(), .launches = CP_LAUNCHES_JOINT, .list_capacity = 1}};
}

TEST(Joint, MatchesTheOracleForEachRequestAndAfterAStaleList) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 1);
    rig *r = rig_open(&s, joint_setup(CP_MIXED));
    check_engine(r, &s, FORCES_AND_ENERGY);
    check_engine(r, &s, CP_WANT_ENERGY);
    check_groups(r, &s, FORCES_AND_ENERGY, DIRECT_GROUP);
    const long long searches = rig_describe(r).searches;
    sample_jiggle(&s, 0.01, &(rng){1});
    s.positions[0][0] += 1;
    check_engine(r, &s, CP_WANT_FORCES);
    CHECK_EQUAL(rig_describe(r).searches, searches + 1);
    CHECK_EQUAL(rig_describe(r).joint_evaluations, 4);

    /* These take separate launches, on the same mesh. */
    check_groups(r, &s, CP_WANT_FORCES, RECIPROCAL_GROUP);
    check_engine(r, &s, CP_WANT_DETAILS);
    CHECK_EQUAL(rig_describe(r).joint_evaluations, 4);
    check_engine(r, &s, CP_WANT_FORCES);
}

TEST(Joint, TakesOneLaunchAfterTheRefreshAndRepeatsItsBits) {
    const sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 1);
    rig *r = rig_open(&s, joint_setup(CP_MIXED));
    rig_evaluate(r, &s, FORCES_AND_ENERGY);
    const outcome first = rig_evaluate(r, &s, FORCES_AND_ENERGY);
    for (int k = 0; k < 5; k++) {
        r->driver.launches = 0;
        const outcome again = rig_evaluate(r, &s, FORCES_AND_ENERGY);
        CHECK_EQUAL(r->driver.launches, 2);
        CHECK(same_bits(&first, &again));
    }
}

/* With so many atoms for each compute unit the pairs start first, and these planes take five stages. */
TEST(Joint, MatchesTheOracleInALargeSystem) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, 400, 1);
    s.model.coulomb_mesh = (cp_mesh){s.model.coulomb_mesh.alpha, {14, 60, 66}, 0};
    rig *r = rig_without_engine(400, joint_setup(CP_MIXED));
    r->driver.compute_units = 1;
    CHECK_OK(r, rig_try_start(r, &s));
    check_engine(r, &s, FORCES_AND_ENERGY);
    CHECK_EQUAL(rig_describe(r).joint_evaluations, 1);
}

static long long joint_evaluations_on(int card_index, int atom_count, int mesh_size) {
    sample s = sample_gas(CP_PME, cubic_box(6), atom_count, 1);
    s.model.coulomb_mesh = (cp_mesh){s.model.coulomb_mesh.alpha, {mesh_size, mesh_size, mesh_size}, 0};
    rig *r = rig_without_engine(atom_count, (setup){.precision = CP_SINGLE});
    r->driver = (driver){.is_dry = true, .card = &CARDS[card_index]};
    CHECK_OK(r, rig_try_start(r, &s));
    const cp_request request = rig_request(r, &s, CP_WANT_FORCES, BOTH_GROUPS);
    CHECK_OK(r, rig_try(r, &request, &(cp_result){0}));
    return rig_describe(r).joint_evaluations;
}

TEST(Joint, IsTakenWhereItIsSafeAndGains) {
    CHECK_EQUAL(joint_evaluations_on(H100, 8000, 48), 1);
    CHECK_EQUAL(joint_evaluations_on(H100, 8000, 128), 0);
    CHECK_EQUAL(joint_evaluations_on(H100, 250000, 48), 0);
    CHECK_EQUAL(joint_evaluations_on(MI210, 8000, 48), 0);
}

TEST_CASES(Joint, ServesWhatItCanOf, METHOD_COUNT, NULL) {
    const sample s = sample_fluid(index, index == CP_EWALD ? RECTANGULAR_BOX : TRICLINIC_BOX, FLUID_ATOMS, 1);
    rig *r = rig_open(&s, joint_setup(CP_MIXED));
    check_engine(r, &s, FORCES_AND_ENERGY);
    CHECK_EQUAL(rig_describe(r).joint_evaluations, index != CP_EWALD && index != CP_LJPME);
}

/* With counts that never grow, every wait runs out. */
TEST(Joint, ReportsAStallAndGivesNoPlausibleResult) {
    const sample s = sample_fluid(CP_PME, TRICLINIC_BOX, FLUID_ATOMS, 1);
    rig *r = rig_without_engine(FLUID_ATOMS, joint_setup(CP_MIXED));
    r->options.single_queue = true; /* so that the first verdict precedes the stall */
    r->driver.preamble = "#define MAX_POLLS 2000\n#define COUNTED 0\n";
    CHECK_OK(r, rig_try_start(r, &s));
    const cp_request request = rig_request(r, &s, CP_WANT_FORCES, BOTH_GROUPS);
    cp_result result;
    CHECK_OK(r, rig_try(r, &request, &result));
    const outcome found = rig_read(r, &request, &result);
    for (int i = 0; i < found.count; i++)
        CHECK(fabs(found.forces[i][0]) > 0.99 * CP_SATURATED_FORCE);
    check_refused(r, &s, CP_UNSUPPORTED, "CLUSTERPAIR_LAUNCHES=separate");
}
