/* Makes a minimizer's buffers and kernels. */
#include "dynamics/constraints/graph.h"
#include "dynamics/minimizer/minimizer.h"

/* Enough to fill a GPU, and few enough for one work-group to add up quickly. */
enum { ROWS_PER_UNIT = 2 };

static void count_freedom(Minimizer *minimizer, const cp_topology *topology) {
    MinimizerWork *work = &minimizer->constants;
    *work = (MinimizerWork){.atom_count = topology->atom_count};
    for (int i = 0; i < topology->atom_count; i++)
        work->mobile_count += !is_frozen(topology->masses[i]);
    for (int i = 0; i < topology->constraint_count; i++)
        work->constraint_count += can_move(topology, &topology->constraints[i]);
    /* Redundant constraints can make this count meaningless. */
    const int degrees = 3 * work->mobile_count - work->constraint_count;
    minimizer->averaged_count =
        larger(1, degrees > 0 ? smaller(degrees, work->mobile_count) : work->mobile_count);
}

static cp_status reserve_search(Minimizer *minimizer) {
    Runtime *runtime = minimizer->solver.atoms.runtime;
    MinimizerWork *work = &minimizer->constants;
    MinimizerSections *sections = &work->sections;
    work->row_count = ROWS_PER_UNIT * cp_device_units(&runtime->device);
    const size_t rows = (size_t)work->row_count, constraints = (size_t)work->constraint_count;
    const size_t vectors = 4 * runtime->real_size * work->atom_count;
    const Section all[] = {{&sections->rows, rows * ROW_LENGTH * runtime->real_size},
                           {&sections->row_energies, rows * runtime->mixed_size},
                           {&sections->points, POINT_SETS * minimizer->pulls.bytes},
                           {&sections->forces, 2 * vectors},
                           {&sections->moves, HISTORY_SLOTS * vectors},
                           {&sections->changes, HISTORY_SLOTS * vectors},
                           {&sections->ends, constraints * sizeof(Ends)},
                           {&sections->lengths, constraints * runtime->mixed_size},
                           {0}};
    return cp_buffer_reserve_sections(runtime, &minimizer->search, sizeof(Search), all);
}

static cp_status upload_constraints(const Minimizer *minimizer, const cp_topology *topology, Pool *scratch) {
    const Queue *queue = &minimizer->solver.atoms.runtime->queue;
    const MinimizerSections *sections = &minimizer->constants.sections;
    Ends *ends;
    double *lengths;
    TRY(ALLOCATE_IN(scratch, queue->runtime->error, ends, topology->constraint_count));
    TRY(ALLOCATE_IN(scratch, queue->runtime->error, lengths, topology->constraint_count));
    size_t count = 0;
    for (int i = 0; i < topology->constraint_count; i++) {
        const cp_constraint *constraint = &topology->constraints[i];
        if (can_move(topology, constraint)) {
            ends[count] = (Ends){constraint->atoms[0], constraint->atoms[1]};
            lengths[count++] = constraint->length;
        }
    }
    TRY(cp_buffer_write(queue, &minimizer->search, sections->ends, count * sizeof *ends, ends));
    return cp_buffer_write_narrowed(queue, &minimizer->search, sections->lengths, count,
                                    queue->runtime->mixed_size, lengths);
}

static cp_status build_kernels(Minimizer *minimizer) {
    const char *const sources[] = {
        cp_source_dynamics_positions, cp_source_constraints_tables, cp_source_minimizer_layout,
        cp_source_minimizer_vectors,  cp_source_minimizer_place,    cp_source_minimizer_measure,
        cp_source_minimizer_history,  cp_source_minimizer_plan,     cp_source_minimizer_judge};
    const Export exports[] = {{"begin_search", &minimizer->begin_search},
                              {"place_trial", &minimizer->place_trial},
                              {"measure_trial", &minimizer->measure_trial},
                              {"judge_trial", &minimizer->judge_trial}};
    return cp_build(minimizer->solver.atoms.runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)});
}

cp_status cp_minimizer_prepare(Minimizer *minimizer, const cp_step *step, cp_error *error) {
    Runtime *runtime = step->atoms.runtime;
    cp_step *solver = &minimizer->solver;
    if (minimizer->judge_trial.handle != NULL)
        return CP_OK;
    runtime->error = error;
    TRY(cp_buffer_reserve(runtime, &minimizer->pulls,
                          4 * runtime->mixed_size * step->atoms.buffers.atom_count));
    solver->atoms = step->atoms;
    solver->atoms.buffers.velocities = minimizer->pulls.memory;
    solver->topology = step->topology;
    solver->state = step->state;
    TRY(cp_step_plan(solver, error));
    count_freedom(minimizer, step->topology);
    TRY(reserve_search(minimizer));
    Pool scratch = {0};
    TRY(cp_pool_release_after(&scratch, upload_constraints(minimizer, step->topology, &scratch)));
    TRY(cp_pinned_reserve(&runtime->queue, &minimizer->progress, sizeof(Progress)));
    return build_kernels(minimizer);
}
