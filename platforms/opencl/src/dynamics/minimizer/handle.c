/* Makes a minimizer's buffers and kernels. */
#include "dynamics/constraints/graph.h"
#include "dynamics/minimizer/minimizer.h"

#include <stdlib.h>

/* Enough to fill a GPU, and few enough for one work-group to add up quickly. */
enum { ROWS_PER_UNIT = 2 };

static void count_freedom(Minimizer *minimizer, const cp_topology *topology) {
    MinimizerWork *work = &minimizer->constants;
    work->atom_count = topology->atom_count;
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
    Runtime *runtime = &minimizer->host.runtime;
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

static cp_status write_constraints(const Minimizer *minimizer, const cp_topology *topology, Ends *ends,
                                   double *lengths) {
    const Queue *queue = &minimizer->host.queue;
    const MinimizerSections *sections = &minimizer->constants.sections;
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

static cp_status upload_constraints(const Minimizer *minimizer, const cp_topology *topology,
                                    cp_error *error) {
    Ends *ends = NULL;
    double *lengths = NULL;
    cp_status status = ALLOCATE(error, ends, topology->constraint_count);
    if (status == CP_OK)
        status = ALLOCATE(error, lengths, topology->constraint_count);
    if (status == CP_OK)
        status = write_constraints(minimizer, topology, ends, lengths);
    free(ends);
    free(lengths);
    return status;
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
    return cp_build(&minimizer->host.runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)});
}

static cp_status set_up(Minimizer *minimizer, const cp_host *host, const cp_coordinates *coordinates,
                        const cp_topology *topology, cp_error *error) {
    Runtime *runtime = &minimizer->host.runtime;
    TRY(cp_coordinates_attach(host, coordinates, &minimizer->host, error));
    TRY(cp_buffer_reserve(runtime, &minimizer->pulls, 4 * runtime->mixed_size * coordinates->atom_count));
    cp_coordinates pulled = *coordinates;
    pulled.velocities = minimizer->pulls.memory;
    TRY(cp_step_create(host, &pulled, topology, &minimizer->solver, error));
    count_freedom(minimizer, topology);
    TRY(reserve_search(minimizer));
    TRY(upload_constraints(minimizer, topology, error));
    TRY(cp_pinned_reserve(&minimizer->host.queue, &minimizer->progress, sizeof(Progress)));
    return build_kernels(minimizer);
}

cp_status cp_minimizer_create(const Run *run, Minimizer **minimizer, cp_error *error) {
    Minimizer *created = NULL;
    *minimizer = NULL;
    TRY(ALLOCATE(error, created, 1));
    const cp_status status = set_up(created, host_of(run), &run->coordinates, &run->topology, error);
    if (status == CP_OK)
        *minimizer = created;
    else
        cp_minimizer_destroy(created);
    return status;
}

void cp_minimizer_destroy(Minimizer *minimizer) {
    if (minimizer == NULL)
        return;
    cp_step_destroy(minimizer->solver);
    cp_pinned_release(&minimizer->host.queue, &minimizer->progress);
    cp_queue_release(&minimizer->host.queue);
    cp_kernel_release(&minimizer->begin_search);
    cp_kernel_release(&minimizer->place_trial);
    cp_kernel_release(&minimizer->measure_trial);
    cp_kernel_release(&minimizer->judge_trial);
    cp_buffer_release(&minimizer->host.runtime, &minimizer->search);
    cp_buffer_release(&minimizer->host.runtime, &minimizer->pulls);
    free(minimizer);
}
