/* Gathers a batch's tasks into launches. Small shapes are solved inside those. Coupled constraints take the
 * solver's own launches, between them. */
#include "dynamics/constraints/solver.h"
#include "dynamics/coordinates.h"
#include "dynamics/program/custom_source.h"

#include <stdlib.h>
#include <string.h>

typedef struct Variant {
    struct Variant *next;
    Sequence sequence;
    Kernel kernel;
} Variant;

struct cp_custom_step {
    Coordinates coordinates;
    cp_step *solver;
    Computation *computations;
    int computation_count, variable_count;
    Variant *variants;
    Kernel set_aside;
    Buffer variables, displacements, parts;
    bool holds_displacements; /* otherwise they are zero, whatever is in the buffer */
};

/* The launch that is being gathered. */
typedef struct {
    Sequence sequence;
    CustomWork work;
    cl_mem forces[MAX_LAUNCH_FORCES];
    int uniform_count, force_count, draw_count, sum_count;
    bool solves, changes_displacements;
} Launch;

/* What the launches of one batch share. */
typedef struct {
    cp_custom_step *step;
    const cp_batch *batch;
    Loan loan;
    double *next_sum;
    Launch launch;
} Run;

static size_t values_per_variable(const cp_custom_step *step) {
    return 3 * (size_t)step->coordinates.range.atom_count;
}

static cp_status assemble(cp_custom_step *step, const cp_host *host, const cp_coordinates *coordinates,
                          cp_error *error) {
    Runtime *runtime = &step->coordinates.runtime;
    TRY(cp_coordinates_attach(host, coordinates, &step->coordinates, error));
    REQUIRE(step->solver != NULL && step->variable_count >= 0,
            "the solver is NULL, or the number of variables is negative");
    return cp_buffer_reserve(runtime, &step->variables,
                             (size_t)step->variable_count * values_per_variable(step) * runtime->mixed_size);
}

cp_status cp_custom_step_create(const cp_host *host, const cp_coordinates *coordinates, cp_step *solver,
                                int variable_count, cp_custom_step **step, cp_error *error) {
    *step = NULL;
    cp_custom_step *created = NULL;
    TRY(ALLOCATE(error, created, 1));
    created->solver = solver;
    created->variable_count = variable_count;
    const cp_status status = assemble(created, host, coordinates, error);
    if (status == CP_OK)
        *step = created;
    else
        cp_custom_step_destroy(created);
    return status;
}

void cp_custom_step_destroy(cp_custom_step *step) {
    if (step == NULL)
        return;
    Runtime *runtime = &step->coordinates.runtime;
    cp_queue_release(&step->coordinates.queue);
    while (step->variants != NULL) {
        Variant *variant = step->variants;
        step->variants = variant->next;
        cp_kernel_release(&variant->kernel);
        free(variant);
    }
    cp_kernel_release(&step->set_aside);
    for (int i = 0; i < step->computation_count; i++)
        cp_computation_free(&step->computations[i]);
    free(step->computations);
    cp_buffer_release(runtime, &step->variables);
    cp_buffer_release(runtime, &step->displacements);
    cp_buffer_release(runtime, &step->parts);
    free(step);
}

cp_status cp_custom_step_add(cp_custom_step *step, const cp_computation *computation, cp_error *error) {
    const int number = step->computation_count;
    Computation *grown = realloc(step->computations, ((size_t)number + 1) * sizeof *grown);
    if (grown == NULL)
        return OUT_OF_MEMORY(error);
    step->computations = grown;
    const cp_status status =
        cp_computation_create(computation, number, step->variable_count, &grown[number], error);
    if (status == CP_OK)
        step->computation_count++;
    else
        cp_computation_free(&grown[number]);
    return status;
}

static cp_status find_kernel(const Run *run, const Kernel **kernel) {
    cp_custom_step *step = run->step;
    Runtime *runtime = &step->coordinates.runtime;
    const Sequence *sequence = &run->launch.sequence;
    Variant **link = &step->variants;
    while (*link != NULL && memcmp(&(*link)->sequence, sequence, sizeof *sequence) != 0)
        link = &(*link)->next;
    if (*link == NULL) {
        TRY(ALLOCATE(runtime->error, *link, 1));
        (*link)->sequence = *sequence;
    }
    *kernel = &(*link)->kernel;
    if ((*link)->kernel.handle != NULL)
        return CP_OK;
    return cp_sequence_build(runtime, sequence, step->computations, step->variable_count,
                             run->loan.work.counts, &(*link)->kernel);
}

static cp_status add_up_sums(Run *run, int groups) {
    const Queue *queue = &run->step->coordinates.queue;
    const size_t sums = (size_t)run->launch.sum_count, count = sums * (size_t)groups;
    double *parts = NULL;
    TRY(ALLOCATE(queue->runtime->error, parts, count));
    const cp_status status = cp_buffer_read_mixed(queue, &run->step->parts, 0, count, parts);
    for (size_t sum = 0; sum < sums; sum++) {
        double total = 0;
        for (size_t i = sum; i < count; i += sums)
            total += parts[i];
        *run->next_sum++ = total;
    }
    free(parts);
    return status;
}

static cp_status enqueue(Run *run) {
    cp_custom_step *step = run->step;
    Coordinates *atoms = &step->coordinates;
    Runtime *runtime = &atoms->runtime;
    const Launch *launch = &run->launch;
    const Kernel *kernel = NULL;
    TRY(find_kernel(run, &kernel));
    const StepCounts counts = run->loan.work.counts;
    const int groups = launch->solves
                           ? groups_for(kernel, counts.triangles) + groups_for(kernel, counts.stars) +
                                 groups_for(kernel, counts.loose_atoms)
                           : groups_for(kernel, atoms->range.atom_count);
    const bool displaces = launch->sequence.loads_displacements || launch->sequence.stores_displacements;
    if (displaces)
        TRY(cp_buffer_reserve(runtime, &step->displacements,
                              (size_t)atoms->range.atom_count * 4 * runtime->mixed_size));
    TRY(cp_buffer_reserve(runtime, &step->parts, (size_t)groups * launch->sum_count * runtime->mixed_size));
    TRY(LAUNCH(&atoms->queue, kernel, groups, step_scalars(runtime, &run->loan.work),
               runtime->device.has_double ? AS_IS(launch->work) : SCALARS(launch->work),
               MEMORY(run->loan.tables), POSITIONS(atoms), MEMORY(atoms->buffers.velocities),
               MEMORY_IF(displaces, step->displacements.memory),
               MEMORY_IF(run->loan.work.clears_forces, run->batch->cleared_forces),
               MEMORY_IF(launch->draw_count > 0, run->batch->random), MEMORY(atoms->buffers.order),
               BUFFER(step->variables), MEMORY(launch->forces[0]), MEMORY(launch->forces[1]),
               MEMORY(launch->forces[2]), MEMORY(launch->forces[3]),
               MEMORY_IF(launch->sum_count > 0, step->parts.memory)));
    run->loan.work.removes_drift = false;
    TRY(cp_step_note_launch(step->solver, &run->loan, launch->work.leaves_momentum));
    return launch->sum_count > 0 ? add_up_sums(run, groups) : CP_OK;
}

static void start_launch(Run *run) {
    run->launch = (Launch){.sequence.loads_displacements = run->step->holds_displacements};
}

static cp_status finish_launch(Run *run) {
    Launch *launch = &run->launch;
    const StepWork *work = &run->loan.work;
    launch->sequence.stores_displacements = launch->changes_displacements && run->step->holds_displacements;
    if (launch->sequence.length > 0 || launch->sequence.stores_displacements || work->removes_drift ||
        work->clears_forces)
        TRY(enqueue(run));
    start_launch(run);
    return CP_OK;
}

static void append(Launch *launch, int code) {
    launch->sequence.codes[launch->sequence.length++] = code;
    launch->solves |= code == SOLVE_LENGTHS || code == SOLVE_VELOCITIES;
}

static void displace(Run *run) {
    run->launch.changes_displacements = run->step->holds_displacements = true;
}

static cp_status add_constraint(Run *run, bool on_lengths) {
    cp_custom_step *step = run->step;
    cp_error *error = step->coordinates.runtime.error;
    const StepCounts counts = run->loan.work.counts;
    if (counts.patches + counts.networks > 0) {
        if (on_lengths && !step->holds_displacements)
            displace(run); /* which writes the zeros */
        TRY(finish_launch(run));
        TRY(on_lengths ? cp_step_constrain_displacements(step->solver, step->displacements.memory,
                                                         run->batch->tolerance, error)
                       : cp_step_constrain_velocities(step->solver, run->batch->tolerance, error));
    } else if (counts.triangles + counts.stars > 0) {
        append(&run->launch, on_lengths ? SOLVE_LENGTHS : SOLVE_VELOCITIES);
    } else if (!step->holds_displacements) {
        return CP_OK;
    }
    if (on_lengths) {
        append(&run->launch, SETTLE);
        step->holds_displacements = false;
    }
    return CP_OK;
}

static cp_status add_task(Run *run, const cp_task *task) {
    cp_error *error = run->step->coordinates.runtime.error;
    REQUIRE(task->computation >= 0 && task->computation < run->step->computation_count,
            "there is no computation %d", task->computation);
    Computation *computation = &run->step->computations[task->computation];
    const bool reads_forces = cp_computation_reads(computation, CP_OPERAND_FORCE);
    const bool draws = cp_computation_reads(computation, CP_OPERAND_GAUSSIAN);
    REQUIRE((computation->global_count <= 0 || task->globals != NULL) &&
                (!draws || run->batch->random != NULL) && (!reads_forces || task->forces != NULL),
            "a task lacks its globals, its forces or its random numbers");
    REQUIRE(computation->action != CP_SUM || run->next_sum != NULL, "a task lacks the room for its sum");

    Launch *launch = &run->launch;
    if (launch->sequence.length + 2 > MAX_SEQUENCE ||
        launch->uniform_count + computation->uniform_count > MAX_LAUNCH_UNIFORMS ||
        launch->force_count + reads_forces > MAX_LAUNCH_FORCES ||
        launch->draw_count + draws > MAX_LAUNCH_DRAWS)
        TRY(finish_launch(run));
    if (computation->action >= CP_CONSTRAIN_POSITIONS)
        return add_constraint(run, computation->action == CP_CONSTRAIN_POSITIONS);
    append(launch, task->computation);
    cp_computation_find_uniforms(computation, task->globals, launch->work.uniforms + launch->uniform_count);
    launch->uniform_count += computation->uniform_count;
    if (reads_forces)
        launch->forces[launch->force_count++] = task->forces;
    if (draws)
        launch->work.first_randoms[launch->draw_count++] = task->first_random;
    launch->sum_count += computation->action == CP_SUM;
    if (computation->action == CP_SET_DISPLACED_POSITION)
        displace(run);
    return CP_OK;
}

static cp_status run_batch(Run *run, cp_error *error) {
    const cp_batch *batch = run->batch;
    const int atom_count = run->step->coordinates.range.atom_count;
    StepWork *work = &run->loan.work;
    TRY(cp_step_lend(run->step->solver, batch->tolerance, &run->loan, error));
    REQUIRE(work->atom_count == atom_count && batch->force_stride >= atom_count,
            "the host has %d atoms, the solver %d and the forces %d", atom_count, work->atom_count,
            batch->force_stride);
    work->force_stride = batch->force_stride;
    if (batch->removes_drift && !run->loan.knows_momentum) {
        run->launch.work.leaves_momentum = true;
        TRY(enqueue(run));
    }
    work->removes_drift = batch->removes_drift;
    start_launch(run);
    for (int i = 0; i < batch->task_count; i++)
        TRY(add_task(run, &batch->tasks[i]));
    run->launch.work.leaves_momentum = batch->leaves_momentum;
    work->clears_forces = batch->cleared_forces != NULL;
    return finish_launch(run);
}

cp_status cp_custom_step_run(cp_custom_step *step, const cp_batch *batch, double *sums, cp_error *error) {
    step->coordinates.runtime.error = error;
    const cp_status status = run_batch(&(Run){.step = step, .batch = batch, .next_sum = sums}, error);
    step->holds_displacements &= status == CP_OK; /* they may never have been written */
    return status;
}

cp_status cp_custom_step_set_aside(cp_custom_step *step, cl_mem forces, int force_stride, cl_mem copy,
                                   cp_error *error) {
    Coordinates *atoms = &step->coordinates;
    atoms->runtime.error = error;
    REQUIRE(forces != NULL && copy != NULL && force_stride >= atoms->range.atom_count,
            "the buffer of forces or of their copy is NULL or too short");
    const Export exports[] = {{"set_forces_aside", &step->set_aside}};
    if (step->set_aside.handle == NULL)
        TRY(cp_coordinates_build(atoms, cp_source_program_aside, ITEMS(exports)));
    const int count = 3 * force_stride;
    return LAUNCH(&atoms->queue, &step->set_aside, groups_for(&step->set_aside, count), AS_IS(count),
                  MEMORY(forces), MEMORY(copy));
}

static cp_status enter_variable(cp_custom_step *step, int variable, cp_error *error) {
    step->coordinates.runtime.error = error;
    REQUIRE(variable >= 0 && variable < step->variable_count, "there is no variable %d", variable);
    return CP_OK;
}

cp_status cp_custom_step_set_variable(cp_custom_step *step, int variable, const double *values,
                                      cp_error *error) {
    TRY(enter_variable(step, variable, error));
    const Queue *queue = &step->coordinates.queue;
    const size_t count = values_per_variable(step), size = queue->runtime->mixed_size;
    return cp_buffer_write_narrowed(queue, &step->variables, (size_t)variable * count * size, count, size,
                                    values);
}

cp_status cp_custom_step_get_variable(cp_custom_step *step, int variable, double *values, cp_error *error) {
    TRY(enter_variable(step, variable, error));
    const Queue *queue = &step->coordinates.queue;
    const size_t count = values_per_variable(step), size = queue->runtime->mixed_size;
    return cp_buffer_read_mixed(queue, &step->variables, (size_t)variable * count * size, count, values);
}
