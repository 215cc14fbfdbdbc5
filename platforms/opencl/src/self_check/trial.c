#include "self_check/trial.h"

#include "device/state.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    cp_problem problem;
    cp_host host; /* with a state of its own */
    cp_engine *engine;
    const Queue *queue;
    Buffer positions, forces, energy;
    double padded_positions[CP_PROBLEM_ATOMS][4];
    cl_long found[3][CP_PROBLEM_ATOMS];
} Trial;

static cp_status compare_forces(Trial *trial, Verdict *verdict) {
    TRY(cp_buffer_read(trial->queue, &trial->forces, 0, sizeof trial->found, trial->found));
    int wrong_count = 0;
    double worst = 0;
    for (int i = 0; i < CP_PROBLEM_ATOMS; i++) {
        double squared = 0;
        for (int axis = 0; axis < 3; axis++)
            squared += square(ldexp((double)trial->found[axis][i], -32) - trial->problem.forces[i][axis]);
        wrong_count += sqrt(squared) > trial->problem.force_tolerance;
        worst = fmax(worst, sqrt(squared));
    }
    if (wrong_count > 0)
        (void)snprintf(verdict->mismatch, sizeof verdict->mismatch,
                       "%d of %d forces were wrong, by up to %.3g kJ/mol/nm where %g is allowed", wrong_count,
                       CP_PROBLEM_ATOMS, worst, trial->problem.force_tolerance);
    return CP_OK;
}

static cp_status compare_energy(const Trial *trial, double host_energy, Verdict *verdict) {
    double sum = 0;
    TRY(cp_buffer_read_mixed(trial->queue, &trial->energy, 0, 1, &sum));
    const double energy = host_energy + sum;
    if (!(fabs(energy - trial->problem.energy) <= trial->problem.energy_tolerance))
        (void)snprintf(verdict->mismatch, sizeof verdict->mismatch, "the energy was %.8g kJ/mol, not %.8g",
                       energy, trial->problem.energy);
    return CP_OK;
}

static cp_status evaluate(Trial *trial, unsigned want, Verdict *verdict) {
    Runtime *runtime = trial->queue->runtime;
    TRY(cp_buffer_reserve_zeroed(trial->queue, &trial->forces, sizeof trial->found));
    TRY(cp_buffer_reserve_zeroed(trial->queue, &trial->energy, runtime->mixed_size));
    cp_request request = {.want = want,
                          .selections = &(cp_selection){.direct = true, .reciprocal = true},
                          .positions = trial->positions.memory,
                          .forces = trial->forces.memory,
                          .force_stride = CP_PROBLEM_ATOMS,
                          .energies = trial->energy.memory,
                          .energy_count = 1};
    memcpy(request.box, trial->problem.box, sizeof request.box);
    cp_result result;
    TRY(cp_engine_begin(trial->engine, &request, runtime->error));
    TRY(cp_engine_finish(trial->engine, &result, runtime->error));
    if (want & CP_WANT_ENERGY)
        TRY(compare_energy(trial, result.host_energy, verdict));
    return compare_forces(trial, verdict);
}

/* The two evaluations have pair kernels of their own, and the second keeps the list of the first. */
static cp_status run(Trial *trial, Runtime *runtime, cp_options options, Verdict *verdict) {
    cp_self_check_problem(&trial->problem);
    for (int i = 0; i < CP_PROBLEM_ATOMS; i++)
        memcpy(trial->padded_positions[i], trial->problem.positions[i], sizeof trial->problem.positions[i]);
    TRY(cp_buffer_assign_reals(trial->queue, &trial->positions, (size_t)4 * CP_PROBLEM_ATOMS,
                               (const double *)trial->padded_positions));
    TRY(cp_state_create(runtime, &trial->host.state));
    TRY(cp_engine_create(&trial->host, &(cp_force){.nonbonded = &trial->problem.model}, 1, &options,
                         &trial->engine, runtime->error));
    TRY(evaluate(trial, CP_WANT_FORCES, verdict));
    return verdict->mismatch[0] != '\0' ? CP_OK : evaluate(trial, CP_WANT_FORCES | CP_WANT_ENERGY, verdict);
}

cp_status cp_trial_run(Runtime *runtime, const cp_host *host, cp_options options, Verdict *verdict) {
    *verdict = (Verdict){0};
    Trial *trial;
    TRY(ALLOCATE_FOR(runtime, trial, 1));
    trial->queue = &runtime->queue;
    trial->host = *host;
    const cp_status status = run(trial, runtime, options, verdict);
    cp_engine_destroy(trial->engine);
    return status;
}
