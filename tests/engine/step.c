/* The step against plain SHAKE on the CPU, for every way in which it divides the atoms. */
#include "check.h"
#include "device.h"
#include "parts.h"
#include "rig.h"
#include "step_rig.h"

static molecules *everything(void) {
    molecules *m = molecules_new();
    add_small_shapes(m, 20);
    add_polymer(m, 120);
    add_coupled_shapes(m, 12);
    add_sheet(m, 18);
    return m;
}

TEST_CASES(Step, LangevinMiddleFollowsTheOracle, 3, name_precision) {
    molecules *m = everything();
    step_rig *r = step_rig_open(m, (cp_precision)index);
    const cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    for (int i = 0; i < 4; i++) /* past a full turn of the momentum's slots */
        check_move(r, m, &move);
}

TEST(Step, VerletFollowsTheOracleAsItsSettingsChange) {
    molecules *m = everything();
    step_rig *r = step_rig_open(m, CP_MIXED);
    cp_move move = step_rig_move(r, CP_VERLET);
    for (int i = 0; i < 4; i++) {
        move.removes_drift = i % 3 != 0;
        move.step_size = 0.001 * (i + 1);
        move.tolerance = i % 2 ? 1e-5 : 1e-9;
        check_move(r, m, &move);
    }
}

/* Otherwise the energy drifts as fast as with OpenMM's solver. */
TEST(Step, CoupledLengthsEndFarInsideTheTolerance) {
    molecules *m = molecules_new();
    add_polymer(m, 30);
    add_coupled_shapes(m, 4);
    step_rig *r = step_rig_open(m, CP_MIXED);
    cp_move move = step_rig_move(r, CP_VERLET);
    for (int i = 0; i < 8; i++) {
        move.tolerance = 1e-6 * (1 << i);
        check_move(r, m, &move);
        check_lengths(m, move.tolerance / 16, 0);
    }
}

TEST(Step, RedundantLengthsNeedAgreeOnlyWithinTheTolerance) {
    for (int i = 1; i <= 4; i++) {
        molecules *m = molecules_new();
        add_methane(m);
        m->constraints[0].length *= 1 + i * 5e-6;
        step_rig *r = step_rig_open(m, CP_MIXED);
        cp_move move = step_rig_move(r, CP_VERLET);
        move.tolerance = 1e-5;
        CHECK_OK(r, WATCHED(r, cp_step_advance(r->step, &move, &r->error)));
        CHECK_EQUAL(step_rig_describe(r).patches, 1);
        step_rig_read(r, m);
        check_lengths(m, move.tolerance, 0);
    }
}

TEST(Step, SmallShapesNeedNoPatch) {
    molecules *m = molecules_new();
    add_small_shapes(m, 70);
    step_rig *r = step_rig_open(m, CP_MIXED);
    const cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    check_move(r, m, &move);
    const step_description parts = step_rig_describe(r);
    CHECK_EQUAL(parts.triangles, 2 * 70);
    CHECK_EQUAL(parts.stars, 4 * 70);
    CHECK_EQUAL(parts.loose_atoms, 3 * 70);
    CHECK_EQUAL(parts.patches + parts.pieces, 0);
}

TEST(Step, PiecesOfAPolymerAgreeAndThoseOfASheetGiveWayToTheWhole) {
    for (int is_sheet = 0; is_sheet < 2; is_sheet++) {
        molecules *m = molecules_new();
        is_sheet ? add_sheet(m, 24) : add_polymer(m, 400);
        step_rig *r = step_rig_open(m, CP_MIXED);
        const cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
        check_move(r, m, &move);
        const step_description parts = step_rig_describe(r);
        CHECK_EQUAL(parts.networks, 1);
        CHECK(parts.pieces > 5);
        CHECK_EQUAL(parts.whole_solves, is_sheet);
    }
}

TEST(Step, AHubMayHaveMoreConstraintsThanAPatch) {
    molecules *m = molecules_new();
    const int hub = add_atom(m, 500, -1, (double[3]){0});
    for (int i = 0; i < 300; i++) {
        double arm[3];
        random_vector(&m->random, 0.2, arm);
        add_constraint(m, add_atom(m, 2, hub, arm), hub);
    }
    step_rig *r = step_rig_open(m, CP_MIXED);
    const cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    check_move(r, m, &move);
}

TEST(Step, ConstrainsDisplacementsAndVelocitiesOnTheirOwn) {
    molecules *m = everything(), *found = molecules_new();
    step_rig *r = step_rig_open(m, CP_MIXED);
    double (*expected)[3] = test_alloc(r->count, sizeof *expected),
           (*moves)[3] = test_alloc(r->count, sizeof *moves);
    for (int i = 0; i < r->count; i++)
        for (int axis = 0; axis < 3; axis++)
            expected[i][axis] = m->masses[i] == 0 ? 0 : 0.003 * m->velocities[i][axis];
    step_rig_write_vectors(r, r->displacements, expected);
    CHECK_OK(r,
             WATCHED(r, cp_step_constrain_displacements(r->step, r->displacements, 1e-8, false, &r->error)));
    CHECK_OK(r, WATCHED(r, cp_step_constrain_velocities(r->step, 1e-7, false, &r->error)));
    check_no_findings(r);
    oracle_constrain_displacements(m, expected);
    oracle_constrain_velocities(m);
    step_rig_read_vectors(r, r->displacements, moves);
    step_rig_read(r, found);
    check_vectors("displacement", r->count, moves, expected, 1e-8);
    check_vectors("velocity", r->count, found->velocities, m->velocities, 1e-6);
    check_vectors("position", r->count, found->positions, m->positions, 0);
}

TEST(Step, ClearsTheForcesAndOtherBuffersOnlyWhenAsked) {
    enum { WORDS = 5000 };
    molecules *m = everything(), *before = everything();
    step_rig *r = step_rig_open(m, CP_MIXED);
    double *words = test_alloc(WORDS + 1, sizeof *words);
    for (int i = 0; i <= WORDS; i++)
        words[i] = 1;
    cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    move.cleared[2].memory = device_buffer((WORDS + 1) * sizeof(float));
    move.cleared[2].words = WORDS;
    write_reals(r->host.queue, move.cleared[2].memory, sizeof(float), WORDS + 1, words);
    for (int clears = 0; clears < 2; clears++) {
        move.clears_forces = clears;
        check_move(r, m, &move);
        check_vectors("force", r->count, m->forces, clears ? molecules_new()->forces : before->forces,
                      0x1p-32);
        read_reals(r->host.queue, move.cleared[2].memory, sizeof(float), WORDS + 1, words);
        for (int i = 0; i <= WORDS; i++)
            CHECK_EQUAL(words[i], !clears || i == WORDS);
    }
}

TEST(Step, TheSameBitsWhetherTheMomentumIsKeptOrMeasured) {
    molecules *ends[2];
    for (int forgets = 0; forgets < 2; forgets++) {
        step_rig *r = step_rig_open(ends[forgets] = everything(), CP_MIXED);
        const cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
        for (int i = 0; i < 5; i++) {
            CHECK_OK(r, WATCHED(r, cp_step_advance(r->step, &move, &r->error)));
            if (forgets)
                r->step->knows_momentum = false;
        }
        step_rig_read(r, ends[forgets]);
    }
    check_vectors("position", ends[0]->atom_count, ends[0]->positions, ends[1]->positions, 0);
    check_vectors("velocity", ends[0]->atom_count, ends[0]->velocities, ends[1]->velocities, 0);
}

TEST(Step, ATolerancePastThePrecisionIsNoFailure) {
    molecules *m = molecules_new();
    add_small_shapes(m, 2);
    add_polymer(m, 120);
    for (cp_precision precision = CP_SINGLE; precision <= CP_DOUBLE; precision++) {
        step_rig *r = step_rig_open(m, precision);
        cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
        move.tolerance = 0;
        CHECK_OK(r, WATCHED(r, cp_step_advance(r->step, &move, &r->error)));
        CHECK_EQUAL(step_rig_describe(r).networks, 1);
    }
}
