/* One minimization. The device takes every decision, so the CPU queues the same launches for each trial, and
 * learns of the end while the next one runs. */
#include "dynamics/run.h"

#include <string.h>

_Static_assert(CP_CONVERGED == OUTCOME_CONVERGED && CP_STOPPED == OUTCOME_STOPPED &&
                   CP_STALLED == OUTCOME_STALLED && CP_UNBOUNDED == OUTCOME_UNBOUNDED &&
                   CP_NOT_FINITE == OUTCOME_NOT_FINITE,
               "the interface and the kernels must agree");

typedef struct {
    Minimizer *minimizer;
    Run *run;
    cl_mem energies; /* NULL if an evaluation returns its whole energy */
    const cp_minimization *task;
    MinimizerWork work;
    double length_tolerance;
    Progress progress; /* as last read */
    double *gradient;  /* four values for each atom, if there is a report */
    bool has_placed;
    cp_error *error;
} Descent;

/* OpenMM's default tolerance. A tighter one may be beyond the precision, which is no news. */
#define FORCE_WORTH_A_WARNING 10

static Queue *queue_of(const Descent *descent) {
    return queue_for(descent->run->atoms.runtime, descent->error);
}

static Argument scalars_of(const Descent *descent) {
    return MIXED_SCALARS(descent->run->atoms.runtime, descent->work);
}

static cp_status begin_search(Descent *descent) {
    Minimizer *minimizer = descent->minimizer;
    TRY(LAUNCH(queue_of(descent), &minimizer->begin_search,
               groups_for(&minimizer->begin_search, descent->work.atom_count), scalars_of(descent),
               BUFFER(minimizer->search), MEMORY(descent->run->atoms.buffers.velocities),
               BUFFER(minimizer->pulls)));
    return cp_step_constrain_positions(&minimizer->solver, descent->length_tolerance, descent->error);
}

static cp_status place_atoms(Descent *descent) {
    Minimizer *minimizer = descent->minimizer;
    TRY(LAUNCH(queue_of(descent), &minimizer->place_trial,
               groups_for(&minimizer->place_trial, descent->work.atom_count), scalars_of(descent),
               BUFFER(minimizer->search), MEMORY(descent->run->atoms.buffers.order),
               POSITIONS(&descent->run->atoms), BUFFER(minimizer->pulls)));
    descent->has_placed = true;
    return CP_OK;
}

static cp_status evaluate_trial(Descent *descent) {
    TRY(place_atoms(descent));
    TRY(cp_step_correct_positions(&descent->minimizer->solver, descent->length_tolerance, descent->error));
    Run *run = descent->run;
    TRY(cp_simulation_place_sites(run, descent->error));
    run->leaves_energy_on_device = descent->energies != NULL;
    const cp_evaluation both = {CP_WANT_FORCES | CP_WANT_ENERGY, descent->task->groups};
    const cp_status status = cp_simulation_evaluate(run, both, &descent->work.host_energy, descent->error);
    run->leaves_energy_on_device = false;
    return status;
}

static cp_status judge_trial(Descent *descent) {
    Minimizer *minimizer = descent->minimizer;
    const cp_buffers *buffers = buffers_of(descent->run);
    Queue *queue = queue_of(descent);
    /* On a bond of 0.1 nm, this leaves a hundredth of the tolerance along the constraint. */
    const double rate_tolerance = 0.1 * descent->task->tolerance;
    TRY(cp_step_shift_velocities(&minimizer->solver, buffers->forces, buffers->force_stride, 1,
                                 rate_tolerance, descent->error));
    TRY(LAUNCH(queue, &minimizer->measure_trial, descent->work.row_count, scalars_of(descent),
               BUFFER(minimizer->search), POSITIONS(&descent->run->atoms), BUFFER(minimizer->pulls),
               MEMORY(descent->energies)));
    return LAUNCH(queue, &minimizer->judge_trial, 1, scalars_of(descent), BUFFER(minimizer->search));
}

static cp_status request_progress(Descent *descent) {
    Minimizer *minimizer = descent->minimizer;
    return cp_pinned_fetch(queue_of(descent), &minimizer->progress, &minimizer->search, sizeof(Progress),
                           NULL);
}

static cp_status await_progress(Descent *descent) {
    Minimizer *minimizer = descent->minimizer;
    TRY(cp_pinned_await(queue_of(descent)->runtime, &minimizer->progress));
    memcpy(&descent->progress, minimizer->progress.data, sizeof descent->progress);
    cp_widen(descent->progress.values, PROGRESS_VALUES, descent->run->atoms.runtime->mixed_size,
             descent->progress.values);
    return CP_OK;
}

static cp_progress progress_of(const Descent *descent) {
    const Progress *progress = &descent->progress;
    return (cp_progress){progress->iterations,
                         progress->evaluations,
                         progress->values[PROGRESS_ENERGY],
                         progress->values[PROGRESS_FORCE] / sqrt(descent->minimizer->averaged_count),
                         progress->values[PROGRESS_MISS],
                         (cp_outcome)progress->outcome};
}

static cp_status report(Descent *descent) {
    const Minimizer *minimizer = descent->minimizer;
    const size_t count = (size_t)descent->work.atom_count, size = descent->run->atoms.runtime->real_size;
    const size_t bytes = 4 * count * size;
    TRY(cp_buffer_read(queue_of(descent), &minimizer->search,
                       descent->work.sections.forces + descent->progress.base * bytes, bytes,
                       descent->gradient));
    cp_widen(descent->gradient, 4 * count, size, descent->gradient);
    for (size_t i = 0; i < 3 * count; i++)
        descent->gradient[i] = -descent->gradient[i / 3 * 4 + i % 3];
    const cp_progress progress = progress_of(descent);
    bool stops = false;
    TRY(descent->task->report(descent->task->user, &progress, descent->gradient, &stops, descent->error));
    if (stops && descent->progress.outcome == SEARCHING)
        descent->progress.outcome = OUTCOME_STOPPED;
    return CP_OK;
}

static cp_status search_in_step(Descent *descent) {
    while (descent->progress.outcome == SEARCHING) {
        const int iterations = descent->progress.iterations;
        TRY(evaluate_trial(descent));
        TRY(judge_trial(descent));
        TRY(request_progress(descent));
        TRY(await_progress(descent));
        if (descent->task->report != NULL && descent->progress.iterations > iterations &&
            descent->progress.base != ORIGIN)
            TRY(report(descent));
    }
    return CP_OK;
}

/* The device never idles, at the price of a few evaluations too many. A read costs as much as a launch, so a
 * long search makes fewer. */
static cp_status search_ahead(Descent *descent) {
    TRY(evaluate_trial(descent));
    while (descent->progress.outcome == SEARCHING) {
        TRY(judge_trial(descent));
        for (int unread = smaller(descent->progress.evaluations / 32, 8); unread > 0; unread--) {
            TRY(evaluate_trial(descent));
            TRY(judge_trial(descent));
        }
        TRY(request_progress(descent));
        TRY(evaluate_trial(descent));
        TRY(await_progress(descent));
    }
    return CP_OK;
}

static cp_status search(Descent *descent) {
    TRY(begin_search(descent));
    /* An evaluation that returns its whole energy has waited for the device already. */
    const bool waits = descent->task->report != NULL || descent->energies == NULL;
    return waits ? search_in_step(descent) : search_ahead(descent);
}

static cp_status check_task(const cp_minimization *task, cp_error *error) {
    REQUIRE(task->tolerance >= 0, "the tolerance of a minimization must be zero or positive, but it is %g",
            task->tolerance);
    REQUIRE(task->max_iterations >= 0,
            "the most iterations of a minimization must be positive, or 0 for no limit, but it is %d",
            task->max_iterations);
    REQUIRE(task->constraint_tolerance >= 0, "the constraint tolerance must not be negative, but it is %g",
            task->constraint_tolerance);
    return CP_OK;
}

static cp_status tell_of(const Run *run, const cp_progress *progress, double tolerance, cp_error *error) {
    if (progress->outcome == CP_NOT_FINITE) /* in OpenMM's words, which scripts look for */
        return FAIL(error, CP_BLOWN_UP, "Energy or force at minimization starting point is infinite or NaN.");
    if (progress->outcome == CP_UNBOUNDED)
        cp_warn(run, "the energy has no minimum: it falls for as far as particles move, as under a constant "
                     "pull. The minimizer has put them back where they were.");
    if (progress->outcome == CP_STALLED && !(progress->force <= fmax(tolerance, FORCE_WORTH_A_WARNING))) {
        cp_error warning;
        cp_set_message(
            &warning,
            "the minimizer can lower the energy no further, but the root mean square force is still "
            "%.3g kJ/mol/nm. The energy may have a jump or a kink there, charges may have collapsed "
            "onto each other, or a force may be NaN.",
            progress->force);
        cp_warn(run, warning.message);
    }
    return CP_OK;
}

cp_status cp_simulation_minimize(Run *run, const cp_minimization *task, cp_progress *progress,
                                 cp_error *error) {
    Minimizer *minimizer = &run->minimizer;
    TRY(cp_minimizer_prepare(minimizer, &run->solver, error));
    /* So that the bits follow from the positions alone. */
    cp_pair_forces_tell_engines(&run->potential.pairs, cp_engine_forget_list);
    cl_mem energies = run->heeds_shortcuts ? buffers_of(run)->energies : NULL;
    Descent descent = {
        minimizer, run, energies, task, minimizer->constants, .progress.outcome = SEARCHING, .error = error};
    TRY(check_task(task, error));
    descent.work.energy_count = energies != NULL ? buffers_of(run)->energy_count : 0;
    descent.work.max_iterations = task->max_iterations;
    descent.work.tolerance = task->tolerance * sqrt(minimizer->averaged_count);
    /* A bond that is off by this share of its length changes its neighbours' forces by less than a hundredth
     * of the tolerance. */
    descent.length_tolerance = fmin(task->constraint_tolerance, fmin(1e-7 * task->tolerance, 1e-5));
    TRY(ALLOCATE(error, descent.gradient, task->report != NULL ? 4 * (size_t)descent.work.atom_count : 0));

    const cp_status status = search(&descent);
    free(descent.gradient);
    /* The first failure is the one to report. */
    cp_error later;
    descent.error = status == CP_OK ? error : &later;
    descent.work.is_over = true;
    cp_status placed = descent.has_placed ? place_atoms(&descent) : CP_OK;
    if (placed == CP_OK)
        placed = cp_simulation_place_sites(run, descent.error);
    *progress = progress_of(&descent);
    TRY(status);
    TRY(placed);
    return tell_of(run, progress, task->tolerance, error);
}
