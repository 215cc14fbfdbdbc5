/* Every kernel of the barrier path, on systems small enough for a simulator that looks for races. */
#include "compare.h"
#include "queries.h"
#include "solvent.h"
#include "wells.h"

static const setup BARRIERS = {CP_MIXED, {.lanes = CP_LANES_BARRIER, .list_capacity = 1}};

static sample small_fluid(cp_method method, int count, int mesh_size) {
    sample s = sample_fluid(method, method == CP_EWALD ? RECTANGULAR_BOX : TRICLINIC_BOX, count, 1);
    for (int axis = 0; axis < 3; axis++)
        s.model.coulomb_mesh.size[axis] = s.model.dispersion_mesh.size[axis] = mesh_size;
    return s;
}

TEST(Simulator, PairsAndMeshes) {
    sample s = small_fluid(CP_LJPME, 70, 8);
    rig *r = rig_open(&s, BARRIERS);
    check_engine(r, &s, EVERYTHING);
    sample_jiggle(&s, 0.01, &(rng){1});
    check_engine(r, &s, CP_WANT_FORCES);
}

TEST(Simulator, Queries) {
    sample s = small_fluid(CP_CUTOFF_PERIODIC, 40, 8);
    sample_add_offsets(&s);
    rig *r = rig_open(&s, BARRIERS);
    const answers expected = expected_answers(&s);
    answers found;
    CHECK_OK(r, try_queries(r, &s, CP_WANT_FORCES | CP_WANT_DETAILS, &found));
    check_answers(&found, &expected, 1e-4);
    check_sums(r, 1100);
}

TEST(Simulator, ManyBodySweeps) {
    for (cp_method method = CP_NO_CUTOFF; method <= CP_CUTOFF_PERIODIC; method++) {
        const sample s = small_fluid(method, 67, 8);
        const solvent *m = solvent_of(&s);
        const outcome expected = solvent_expected(m);
        rig *r = rig_without_engine(67, BARRIERS);
        outcome found;
        CHECK_OK(r, solvent_try_start(r, m));
        CHECK_OK(r, solvent_try(r, m, FORCES_AND_ENERGY, false, &found));
        check_solvent(&found, &expected);
    }
}

TEST(Simulator, WaveSum) {
    sample s = small_fluid(CP_EWALD, 70, 2);
    check_groups(rig_open(&s, BARRIERS), &s, FORCES_AND_ENERGY, RECIPROCAL_GROUP);
}

TEST(Simulator, SortAndSearchOverSeveralGroups) {
    sample s = sample_gas(CP_PME, cubic_box(40), 1100, 2);
    s.model.coulomb_mesh = small_fluid(CP_PME, 1, 8).model.coulomb_mesh;
    check_groups(rig_open(&s, BARRIERS), &s, FORCES_AND_ENERGY, DIRECT_GROUP);
}

/* In double precision and the least local memory, a plane of this grid takes several work-groups. */
TEST(Simulator, TransformOfLargePlanes) {
    sample s = small_fluid(CP_PME, 9, 8);
    memcpy(s.model.coulomb_mesh.size, (int[3]){5, 44, 39}, sizeof s.model.coulomb_mesh.size);
    rig *r = rig_without_engine(9, (setup){CP_DOUBLE, BARRIERS.options});
    r->driver.local_bytes = 32768;
    CHECK_OK(r, rig_try_start(r, &s));
    check_groups(r, &s, FORCES_AND_ENERGY, RECIPROCAL_GROUP);
    CHECK_EQUAL(r->fft.runs, 0);
}

TEST(Simulator, StepWithEveryKindOfConstraint) {
    molecules *m = molecules_new();
    add_small_shapes(m, 1);
    add_coupled_shapes(m, 1);
    add_sheet(m, 15);
    step_rig *r = step_rig_open(m, CP_MIXED);
    cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    move.clears_forces = true;
    move.tolerance = 1e-6;
    check_move(r, m, &move);
    CHECK_EQUAL(step_rig_describe(r).whole_solves, 1);
}

TEST(Simulator, Minimizer) {
    molecules *m = molecules_new();
    add_small_shapes(m, 1);
    add_coupled_shapes(m, 1);
    wells *w = wells_open(m, CP_MIXED);
    w->task.max_iterations = 8; /* past the first probes */
    const double start = wells_energy(w);
    CHECK_OK(w->rig, wells_minimize(w));
    CHECK_EQUAL(w->progress.iterations, 8);
    CHECK(wells_energy(w) < start);
}

TEST(Simulator, ConstraintsWithoutASolution) {
    molecules *m = molecules_new();
    add_small_shapes(m, 1);
    add_methane(m);
    m->constraints[m->constraint_count - 1].length *= 1.01;
    m->velocities[m->atom_count - 1][0] = m->velocities[m->atom_count - 1][1] = 900;
    step_rig *r = step_rig_open(m, CP_MIXED);
    CHECK_OK(r, WATCHED(r, cp_step_constrain_positions(r->step, 1e-5, &r->error)));
    CHECK(step_rig_findings(r).strained >= 0);
    const cp_move move = step_rig_move(r, CP_LANGEVIN_MIDDLE);
    CHECK_OK(r, WATCHED(r, cp_step_advance(r->step, &move, &r->error)));
    CHECK(step_rig_findings(r).broken >= 0);
}
