/* One minimization. The device takes every decision, so the CPU queues the same launches for each trial, and
 * learns of the end while the next one runs. */
#include "dynamics/minimizer/state.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(CP_CONVERGED == OUTCOME_CONVERGED && CP_STOPPED == OUTCOME_STOPPED &&
                   CP_STALLED == OUTCOME_STALLED && CP_UNBOUNDED == OUTCOME_UNBOUNDED &&
                   CP_NOT_FINITE == OUTCOME_NOT_FINITE,
               "the interface and the kernels must agree");

typedef struct {
    cp_minimizer *minimizer;
    const cp_minimization *task;
    MinimizerWork work;
    double length_tolerance;
    Progress progress; /* as last read */
    double *gradient;  /* four values for each atom, if there is a report */
    bool has_placed;
    cp_error *error;
} Run;

static Argument scalars_of(const Run *run) {
    return MIXED_SCALARS(&run->minimizer->host.runtime, run->work);
}

static cp_status begin_search(Run *run) {
    cp_minimizer *minimizer = run->minimizer;
    TRY(LAUNCH_ON_ATOMS(&minimizer->host, &minimizer->begin_search, scalars_of(run),
                        BUFFER(minimizer->search), MEMORY(minimizer->host.buffers.velocities),
                        BUFFER(minimizer->pulls)));
    return cp_step_constrain_positions(minimizer->solver, run->length_tolerance, run->error);
}

static cp_status place_atoms(Run *run) {
    cp_minimizer *minimizer = run->minimizer;
    TRY(LAUNCH_ON_ATOMS(&minimizer->host, &minimizer->place_trial, scalars_of(run), BUFFER(minimizer->search),
                        MEMORY(minimizer->host.buffers.order), POSITIONS(&minimizer->host),
                        BUFFER(minimizer->pulls)));
    run->has_placed = true;
    return CP_OK;
}

static cp_status evaluate_trial(Run *run) {
    TRY(place_atoms(run));
    TRY(cp_step_correct_positions(run->minimizer->solver, run->length_tolerance, run->error));
    return run->task->evaluate(run->task->user, &run->work.host_energy, run->error);
}

static cp_status judge_trial(Run *run) {
    cp_minimizer *minimizer = run->minimizer;
    const cp_minimization *task = run->task;
    Queue *queue = &minimizer->host.queue;
    /* On a bond of 0.1 nm, this leaves a hundredth of the tolerance along the constraint. */
    const double rate_tolerance = 0.1 * task->tolerance;
    TRY(cp_step_shift_velocities(minimizer->solver, task->forces, task->force_stride, 1, rate_tolerance,
                                 run->error));
    TRY(LAUNCH(queue, &minimizer->measure_trial, run->work.row_count, scalars_of(run),
               BUFFER(minimizer->search), POSITIONS(&minimizer->host), BUFFER(minimizer->pulls),
               MEMORY(task->energies)));
    return LAUNCH(queue, &minimizer->judge_trial, 1, scalars_of(run), BUFFER(minimizer->search));
}

static cp_status request_progress(Run *run) {
    cp_minimizer *minimizer = run->minimizer;
    return cp_pinned_fetch(&minimizer->host.queue, &minimizer->progress, &minimizer->search, sizeof(Progress),
                           NULL);
}

static cp_status await_progress(Run *run) {
    cp_minimizer *minimizer = run->minimizer;
    TRY(cp_pinned_await(&minimizer->host.runtime, &minimizer->progress));
    memcpy(&run->progress, minimizer->progress.data, sizeof run->progress);
    cp_widen(run->progress.values, PROGRESS_VALUES, minimizer->host.runtime.mixed_size, run->progress.values);
    return CP_OK;
}

static cp_progress progress_of(const Run *run) {
    const Progress *progress = &run->progress;
    return (cp_progress){progress->iterations, progress->evaluations, progress->values[PROGRESS_ENERGY],
                         progress->values[PROGRESS_FORCE] / sqrt(run->minimizer->averaged_count),
                         progress->values[PROGRESS_MISS]};
}

static cp_status report(Run *run) {
    const cp_minimizer *minimizer = run->minimizer;
    const size_t count = (size_t)run->work.atom_count, size = minimizer->host.runtime.real_size;
    const size_t bytes = 4 * count * size;
    TRY(cp_buffer_read(&minimizer->host.queue, &minimizer->search,
                       run->work.sections.forces + run->progress.base * bytes, bytes, run->gradient));
    cp_widen(run->gradient, 4 * count, size, run->gradient);
    for (size_t i = 0; i < 3 * count; i++)
        run->gradient[i] = -run->gradient[i / 3 * 4 + i % 3];
    const cp_progress progress = progress_of(run);
    bool stops = false;
    TRY(run->task->report(run->task->user, &progress, run->gradient, &stops, run->error));
    if (stops && run->progress.outcome == SEARCHING)
        run->progress.outcome = OUTCOME_STOPPED;
    return CP_OK;
}

static cp_status search_in_step(Run *run) {
    while (run->progress.outcome == SEARCHING) {
        const int iterations = run->progress.iterations;
        TRY(evaluate_trial(run));
        TRY(judge_trial(run));
        TRY(request_progress(run));
        TRY(await_progress(run));
        if (run->task->report != NULL && run->progress.iterations > iterations &&
            run->progress.base != ORIGIN)
            TRY(report(run));
    }
    return CP_OK;
}

/* The device never idles, at the price of a few evaluations too many. A read costs as much as a launch, so a
 * long search makes fewer. */
static cp_status search_ahead(Run *run) {
    TRY(evaluate_trial(run));
    while (run->progress.outcome == SEARCHING) {
        TRY(judge_trial(run));
        for (int unread = smaller(run->progress.evaluations / 32, 8); unread > 0; unread--) {
            TRY(evaluate_trial(run));
            TRY(judge_trial(run));
        }
        TRY(request_progress(run));
        TRY(evaluate_trial(run));
        TRY(await_progress(run));
    }
    return CP_OK;
}

static cp_status search(Run *run) {
    TRY(begin_search(run));
    /* An evaluation that returns its whole energy has waited for the device already. */
    const bool waits = run->task->report != NULL || run->task->energies == NULL;
    return waits ? search_in_step(run) : search_ahead(run);
}

static cp_status check_task(const cp_minimization *task, int atom_count, cp_error *error) {
    REQUIRE(task->tolerance >= 0, "the tolerance of a minimization must be zero or positive, but it is %g",
            task->tolerance);
    REQUIRE(task->max_iterations >= 0,
            "the most iterations of a minimization must be positive, or 0 for no limit, but it is %d",
            task->max_iterations);
    REQUIRE(task->constraint_tolerance >= 0, "the constraint tolerance must not be negative, but it is %g",
            task->constraint_tolerance);
    REQUIRE(task->evaluate != NULL && task->forces != NULL && task->force_stride >= atom_count,
            "the minimization has no evaluation, or its buffer of forces is NULL or too short");
    return CP_OK;
}

cp_status cp_minimize(cp_minimizer *minimizer, const cp_minimization *task, cp_outcome *outcome,
                      cp_progress *progress, cp_error *error) {
    Run run = {minimizer, task, minimizer->constants, .progress.outcome = SEARCHING, .error = error};
    TRY(check_task(task, run.work.atom_count, error));
    run.work.energy_count = task->energies != NULL ? task->energy_count : 0;
    run.work.max_iterations = task->max_iterations;
    run.work.tolerance = task->tolerance * sqrt(minimizer->averaged_count);
    /* A bond that is off by this share of its length changes its neighbours' forces by less than a hundredth
     * of the tolerance. */
    run.length_tolerance = fmin(task->constraint_tolerance, fmin(1e-7 * task->tolerance, 1e-5));
    TRY(ALLOCATE(error, run.gradient, task->report != NULL ? 4 * (size_t)run.work.atom_count : 0));

    minimizer->host.runtime.error = error;
    const cp_status status = search(&run);
    free(run.gradient);
    cp_error later;
    minimizer->host.runtime.error = status == CP_OK ? error : &later;
    run.work.is_over = true;
    const cp_status placed = run.has_placed ? place_atoms(&run) : CP_OK;
    minimizer->host.runtime.error = error;
    *outcome = (cp_outcome)run.progress.outcome;
    *progress = progress_of(&run);
    return status != CP_OK ? status : placed;
}
