/* The minimizer without OpenMM, judged by plain SHAKE on the CPU. */
#include "check.h"
#include "device.h"
#include "rig.h"
#include "wells.h"

static molecules *with_a_network(void) {
    molecules *m = molecules_new();
    add_small_shapes(m, 3);
    add_coupled_shapes(m, 1);
    add_polymer(m, 80);
    return m;
}

/* With equal masses, to constrain velocities is to take their part along the free directions. */
static double free_force(wells *w) {
    wells_energy(w);
    molecules *m = molecules_new();
    *m = *w->now;
    int mobile_count = 0;
    for (int i = 0; i < m->atom_count; i++) {
        m->masses[i] = m->masses[i] > 0;
        mobile_count += m->masses[i] > 0;
        for (int axis = 0; axis < 3; axis++)
            m->velocities[i][axis] = m->masses[i] * m->forces[i][axis];
    }
    oracle_constrain_velocities(m);
    double squares = 0;
    for (int i = 0; i < m->atom_count; i++)
        for (int axis = 0; axis < 3; axis++)
            squares += m->velocities[i][axis] * m->velocities[i][axis];
    return sqrt(squares / mobile_count);
}

TEST_CASES(Minimizer, EndsWithinTheToleranceOnTheConstraints, 3, name_precision) {
    const molecules *start = with_a_network();
    wells *w = wells_open(start, (cp_precision)index);
    w->task.tolerance = index == CP_SINGLE ? 1 : 1e-2;
    CHECK_OK(w->rig, wells_minimize(w));
    CHECK_EQUAL(w->progress.outcome, CP_CONVERGED);
    CHECK(free_force(w) < w->task.tolerance);
    CHECK_NEAR(w->progress.energy, wells_energy(w), 1e-6 * w->progress.energy);
    check_lengths(w->now, 1e-7, index == CP_SINGLE ? 1e-6 : 0);
    for (int i = 0; i < start->atom_count; i++)
        CHECK(start->masses[i] > 0 || w->now->positions[i][0] == start->positions[i][0]);
}

/* Without that, the iterations would be several times the root of the stiffnesses' range, which is 32. */
TEST(Minimizer, LearnsEachAtomsStiffness) {
    molecules *m = molecules_new();
    for (int i = 0; i < 500; i++)
        add_atom(m, 1, -1, (double[3]){0});
    wells *w = wells_open(m, CP_MIXED);
    CHECK_OK(w->rig, wells_minimize(w));
    CHECK(free_force(w) < 1 && w->progress.iterations < 25);
}

static cp_status go_on(__attribute__((unused)) void *user, const cp_progress *progress,
                       const double *gradient, bool *stops, __attribute__((unused)) cp_error *error) {
    *stops = !isfinite(progress->energy + gradient[0]);
    return CP_OK;
}

TEST(Minimizer, GivesTheSameBitsWhetherOrNotTheCpuWaits) {
    wells *runs[2];
    for (int k = 0; k < 2; k++) {
        runs[k] = wells_open(with_a_network(), CP_MIXED);
        runs[k]->task.tolerance = 1e-3;
        runs[k]->task.report = k == 0 ? NULL : go_on;
        CHECK_OK(runs[k]->rig, wells_minimize(runs[k]));
        wells_energy(runs[k]);
    }
    CHECK(runs[0]->progress.evaluations > 64);
    CHECK_EQUAL(runs[0]->progress.evaluations, runs[1]->progress.evaluations);
    check_vectors("position", runs[0]->now->atom_count, runs[0]->now->positions, runs[1]->now->positions, 0);
}

TEST(Minimizer, SurvivesTheFailureOfEveryCallToTheDriver) {
    molecules *m = molecules_new();
    add_small_shapes(m, 1);
    wells *w = wells_open(m, CP_MIXED);
    w->task.max_iterations = 1;
    w->task.report = go_on;
    int call = 0;
    for (bool has_failed = true; has_failed;) {
        driver_fail_call(&w->rig->driver, ++call);
        step_rig_write(w->rig, m);
        has_failed = check_fault_report(&w->rig->driver, wells_minimize(w), &w->rig->error);
    }
    CHECK(call > 100);
}
