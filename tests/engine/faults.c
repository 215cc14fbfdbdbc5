/* Every call that the engine makes to the driver, the allocator or the host's transform fails in turn. */
#include "compare.h"
#include "flavour.h"
#include "listing.h"

#include <stdio.h>

enum { ATOMS = 24 };
typedef enum { CREATE, EVALUATE, DETAIL, UPDATE, EVALUATE_ELSEWHERE, LIST, STEP_COUNT } step;

/* One engine's life, which takes it through growth, new parameters and a second search. */
typedef struct {
    sample first, later;
    expectation expected_first, expected_later;
} life;

static const struct {
    const char *name;
    cp_method method;
    cp_options options;
} CASES[] = {{"Ewald", CP_EWALD, {.list_capacity = 1}},
             {"tableAndTimers", CP_CUTOFF_PERIODIC, {.timers = true}},
             {"PmeOnTheHostsTransform", CP_PME, {.host_fft_only = true}},
             {"LJPME", CP_LJPME, {0}}};

static void name_case(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", CASES[index].name);
}

static life plan_life(const rig *r, cp_method method) {
    life plan = {.first = sample_fluid(method, RECTANGULAR_BOX, ATOMS, 1)};
    cp_model *model = &plan.first.model;
    if (method == CP_CUTOFF_PERIODIC)
        flavour_apply((flavour){FIELD, CP_POTENTIAL_SHIFT, TABLE, CP_FORCE_SWITCH, NO_GRID}, &plan.first);
    for (int axis = 0; axis < 3; axis++)
        model->coulomb_mesh.size[axis] = model->dispersion_mesh.size[axis] = method == CP_EWALD ? 2 : 8;
    plan.later = sample_copy(&plan.first);
    plan.later.particles[0].charge = 1;
    for (int i = 0; i < ATOMS; i++)
        sample_move(&plan.later, i, (vec3){0.75, 0.5, 0});
    plan.expected_first = expected_of(r, &plan.first, BOTH_GROUPS);
    plan.expected_later = expected_of(r, &plan.later, BOTH_GROUPS);
    return plan;
}

static cp_status try_evaluation(rig *r, const sample *s, const expectation *expected, unsigned want) {
    cp_request request = rig_request(r, s, want, BOTH_GROUPS);
    cp_result result;
    cp_status status = rig_try(r, &request, &result);
    if (status == CP_OK) {
        outcome found = rig_read(r, &request, &result);
        check_outcome(&found, expected, want);
    }
    return status;
}

static cp_status try_listing(rig *r, const sample *s) {
    int pairs[ATOMS * ATOMS][2];
    size_t count = 0;
    cp_request request = rig_request(r, s, CP_WANT_FORCES, BOTH_GROUPS);
    return WATCHED(r, list_engine_pairs(r->engine, &request, pairs, COUNT_OF(pairs), &count, &r->error));
}

static cp_status try_step(rig *r, const life *plan, step which) {
    switch (which) {
    case CREATE:
        return rig_try_start(r, &plan->first);
    case EVALUATE:
        return try_evaluation(r, &plan->first, &plan->expected_first, FORCES_AND_ENERGY);
    case DETAIL:
        return try_evaluation(r, &plan->first, &plan->expected_first, CP_WANT_DETAILS);
    case UPDATE:
        return rig_try_update(r, &plan->later);
    case EVALUATE_ELSEWHERE:
        return try_evaluation(r, &plan->later, &plan->expected_later, FORCES_AND_ENERGY);
    default:
        return try_listing(r, &plan->later);
    }
}

/* Returns the step that failed, or STEP_COUNT. */
static step live_until_failure(rig *r, const life *plan, cp_status *status) {
    for (step which = CREATE; which < STEP_COUNT; which++) {
        *status = try_step(r, plan, which);
        if (*status != CP_OK)
            return which;
        CHECK_THAT(!r->driver.failed_call, "the failure of %s was ignored", r->driver.failed_call);
    }
    return STEP_COUNT;
}

/* The failed step works when tried again, and so does the evaluation after it. */
static void check_recovery(rig *r, const life *plan, step failed) {
    if (failed == CREATE) {
        CHECK(r->engine == NULL);
        check_nothing_held(&r->driver);
    }
    CHECK_OK(r, try_step(r, plan, failed));
    if (failed == CREATE || failed == UPDATE)
        CHECK_OK(r, try_step(r, plan, failed + 1));
}

/* Each call fails twice: once the engine is used further, and once it is destroyed as the failure left it. */
TEST_CASES(Faults, OfEachCallAreReportedAndLeakNothing, COUNT_OF(CASES), name_case) {
    rig *r = rig_without_engine(ATOMS, (setup){CP_MIXED, CASES[index].options});
    life plan = plan_life(r, CASES[index].method);
    int trial = 0;
    for (step failed = CREATE; failed != STEP_COUNT; trial++) {
        driver_fail_call(&r->driver, trial / 2 + 1);
        cp_status status = CP_OK;
        failed = live_until_failure(r, &plan, &status);
        if (check_fault_report(&r->driver, status, &r->error) && trial % 2) {
            test_note("call %d, %s in step %d", trial / 2 + 1, r->driver.failed_call, failed);
            check_recovery(r, &plan, failed);
        }
        rig_stop(r);
    }
    CHECK_THAT(trial > 200, "only %d trials: the calls do not reach the watcher", trial);
}

TEST(Faults, OfTheHostsTransformArePassedOn) {
    rig *r = rig_without_engine(ATOMS, (setup){CP_MIXED, {.host_fft_only = true}});
    life plan = plan_life(r, CP_LJPME);
    for (step failed = CREATE; failed != STEP_COUNT;) {
        r->fft.calls = 0;
        test_note("call %d", ++r->fft.failing_call);
        cp_status status = CP_OK;
        failed = live_until_failure(r, &plan, &status);
        if (failed != STEP_COUNT) {
            CHECK_EQUAL(status, CP_OPENCL_FAILED);
            CHECK_CONTAINS(r->error.message, HOST_FFT_FAILURE);
            check_recovery(r, &plan, failed);
        }
        rig_stop(r);
    }
    CHECK(r->fft.failing_call > 12);
}

TEST(Leaks, NoneInFiveHundredEngines) {
    rig *r = rig_without_engine(ATOMS, MIXED_SETUP);
    life plan = plan_life(r, CP_PME);
    for (int k = 0; k < 500; k++) {
        CHECK_OK(r, try_step(r, &plan, CREATE));
        CHECK_OK(r, try_step(r, &plan, EVALUATE));
        CHECK(r->driver.held[HELD_BUFFERS] > 0 && r->driver.held[HELD_HOST_MEMORY] > 0);
        rig_stop(r);
    }
}

TEST_CASES(Leaks, NoneInALongRun, 2, NULL) {
    rig *r = rig_without_engine(ATOMS, (setup){CP_MIXED, {.timers = index}});
    life plan = plan_life(r, CP_PME);
    CHECK_OK(r, try_step(r, &plan, CREATE));
    driver early = {0};
    for (int round = 0; round < 50; round++) {
        rig_update(r, &plan.first);
        for (step which = EVALUATE; which < STEP_COUNT; which++)
            CHECK_OK(r, try_step(r, &plan, which));
        early = round == 1 ? r->driver : early;
    }
    for (int kind = 0; kind < HELD_KINDS; kind++)
        CHECK_EQUAL(r->driver.held[kind], early.held[kind]);
}
