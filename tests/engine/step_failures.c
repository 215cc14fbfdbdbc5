/* Constraints that cannot converge, bad input to the step, and failures of the driver under it. */
#include "check.h"
#include "parts.h"
#include "rig.h"
#include "step_rig.h"

static molecules *with_a_network(void) {
    molecules *m = molecules_new();
    add_small_shapes(m, 1);
    add_coupled_shapes(m, 1);
    add_polymer(m, 80);
    return m;
}

static cp_status try_move(step_rig *r, const cp_move *move) {
    return WATCHED(r, cp_step_advance(r->step, move, &r->error));
}

static void fling(molecules *m, int atom) {
    m->velocities[atom][0] = m->velocities[atom][2] = 400;
    m->velocities[atom][1] = -900;
}

/* In a triangle, a star, a patch and a network. */
TEST_CASES(StepFailures, AnAtomThatFliesOffBecomesNaNAndIsReportedOnce, 4, NULL) {
    molecules *m = with_a_network();
    const int atom = (int[]){1, 7, 22, m->atom_count - 1}[index];
    step_rig *r = step_rig_open(m, CP_MIXED);
    const cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    fling(m, atom);
    step_rig_write(r, m);
    CHECK_OK(r, try_move(r, &move));
    const cp_step_findings findings = step_rig_findings(r);
    CHECK(findings.runaway >= 0);
    CHECK_NEAR(findings.broken, atom, 12); /* a few bonds away at most */
    step_rig_read(r, m);
    CHECK(isnan(m->positions[atom][0]) && isnan(m->velocities[atom][0]));

    step_rig_write(r, m = with_a_network());
    r->step->knows_momentum = false;
    check_move(r, m, &move);
}

TEST(StepFailures, ContradictoryLengthsAreFoundWithoutACheck) {
    molecules *m = with_a_network();
    m->constraints[2].length = 0.25; /* a water's hydrogens, whose bonds are 0.096 nm long */
    step_rig *r = step_rig_open(m, CP_MIXED);
    const cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    for (int moves = 0; moves < 2 * CP_CHECK_INTERVAL; moves++)
        CHECK_OK(r, try_move(r, &move));
    CHECK(cp_step_has_findings(r->step));
    CHECK(step_rig_findings(r).broken >= 0);
}

TEST(StepFailures, ASlightContradictionSparesTheOtherMolecules) {
    molecules *m = with_a_network();
    const int first = m->atom_count, sound_constraints = m->constraint_count;
    add_methane(m);
    m->constraints[m->constraint_count - 1].length *= 1.01;
    step_rig *r = step_rig_open(m, CP_MIXED);
    cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    move.tolerance = 1e-6;
    for (int moves = 0; moves < 5; moves++)
        CHECK_OK(r, try_move(r, &move));
    const cp_step_findings findings = step_rig_findings(r);
    CHECK(findings.broken < 0 && findings.runaway < 0 && findings.strained >= first);
    step_rig_read(r, m);
    check_lengths(m, 0.005, 0);
    m->constraint_count = sound_constraints;
    check_lengths(m, move.tolerance, 0);
}

/* In a star, and in a network. */
TEST_CASES(StepFailures, AHostThatJudgesMovesGetsNoNaN, 2, NULL) {
    for (int judges = 0; judges < 2; judges++) {
        molecules *m = with_a_network();
        step_rig *r = step_rig_open(m, CP_MIXED);
        const int atom = index == 0 ? 7 : m->atom_count - 1;
        double (*moves)[3] = test_alloc(r->count, sizeof *moves);
        fling(m, atom);
        for (int i = 0; i < 3 * r->count; i++)
            moves[i / 3][i % 3] = 0.002 * m->velocities[i / 3][i % 3];
        step_rig_write_vectors(r, r->displacements, moves);
        CHECK_OK(r, WATCHED(r, cp_step_constrain_displacements(r->step, r->displacements, 1e-8, judges,
                                                               &r->error)));
        CHECK(step_rig_findings(r).broken >= 0);
        step_rig_read_vectors(r, r->displacements, moves);
        CHECK(judges ? isfinite(moves[atom][0]) : isnan(moves[atom][0]));
    }
}

TEST(StepFailures, ALooseAtomThatRunsAwayIsReported) {
    const double values[] = {NAN, INFINITY, 1e20};
    for (int k = 0; k < 2 * COUNT_OF(values); k++) {
        molecules *m = with_a_network();
        const int atom = add_atom(m, 40, -1, (double[3]){0});
        (k % 2 ? m->positions : m->velocities)[atom][k % 3] = values[k / 2];
        step_rig *r = step_rig_open(m, CP_MIXED);
        cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
        move.removes_drift = false;
        CHECK_OK(r, try_move(r, &move));
        CHECK_EQUAL(step_rig_findings(r).runaway, atom);
    }
}

static void check_refused(step_rig *r, const molecules *m, const char *cause) {
    CHECK_EQUAL(step_rig_start(r, m), CP_BAD_INPUT);
    CHECK_CONTAINS(r->error.message, cause);
    CHECK(!r->step->is_planned);
    step_rig_stop(r);
}

TEST(StepFailures, BadTopologiesAreRefused) {
    molecules *m = with_a_network();
    step_rig *r = step_rig_without_handle(m, CP_MIXED);
    check_refused(r, &(molecules){.atom_count = 1}, "the buffers have");
    m->constraints[4].length = NAN;
    check_refused(r, m, "length of constraint 4");
    m->constraints[3].atoms[1] = m->atom_count;
    check_refused(r, m, "constraint 3 must join");
    m->masses[2] = NAN;
    check_refused(r, m, "mass of particle 2");
    m->atom_count = 0;
    check_refused(r, m, "from 1 to");
}

TEST(StepFailures, BadMovesAreRefused) {
    step_rig *r = step_rig_open(with_a_network(), CP_MIXED);
    cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    move.step_size = INFINITY;
    CHECK_EQUAL(try_move(r, &move), CP_BAD_INPUT);
    CHECK_CONTAINS(r->error.message, "step size");
    move.step_size = 0.001;
    move.random = NULL;
    CHECK_EQUAL(try_move(r, &move), CP_BAD_INPUT);
    CHECK_CONTAINS(r->error.message, "random numbers");
    move.tolerance = NAN;
    CHECK_EQUAL(try_move(r, &move), CP_BAD_INPUT);
    CHECK_CONTAINS(r->error.message, "tolerance");
}

TEST(StepFailures, EveryCallToTheDriverMayFail) {
    const molecules *m = with_a_network();
    step_rig *r = step_rig_without_handle(m, CP_MIXED);
    const cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    int call = 0;
    for (bool has_failed = true; has_failed;) {
        driver_fail_call(&r->driver, ++call);
        step_rig_write(r, m);
        cp_status status = step_rig_start(r, m);
        status = status == CP_OK ? try_move(r, &move) : status;
        if (status == CP_OK)
            status = WATCHED(r, cp_step_constrain_positions(r->step, 1e-5, &r->error));
        if (status == CP_OK)
            status = WATCHED(r, cp_step_check(r->step, &(cp_step_findings){0}, &r->error));
        has_failed = check_fault_report(&r->driver, status, &r->error);
        step_rig_stop(r);
    }
    CHECK(call > 50);
}
