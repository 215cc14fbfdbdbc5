/* The molecular pressure: an evaluation aside that leaves its forces in a buffer of its own, and one launch.
 */
#include "queries/queries.h"

#include "model/box.h"
#include "model/check.h"
#include "model/molecules.h"

#include <stdlib.h>

/* So that no work-item sums more than a few of the virial's rows. */
enum { ROWS_PER_GROUP = 4 * GROUP_SIZE };

static cp_status check_molecules(const cp_molecules *molecules, int atom_count, cp_error *error) {
    REQUIRE(molecules->tie_count >= 0, "there cannot be %d ties", molecules->tie_count);
    for (int atom = 0; atom < atom_count; atom++)
        REQUIRE(isfinite(molecules->masses[atom]) && molecules->masses[atom] >= 0,
                "particle %d has a mass that is negative or not finite", atom);
    for (int k = 0; k < 2 * molecules->tie_count; k++)
        REQUIRE(is_within(molecules->ties[k / 2][k % 2], 0, atom_count - 1), "tie %d names no particle",
                k / 2);
    return CP_OK;
}

static cp_status upload_molecules(Queries *queries, const cp_molecules *molecules, const MoleculeList *list) {
    const View *view = &queries->view;
    Runtime *runtime = view->runtime;
    const Queue *queue = view->queue;
    const size_t count = (size_t)view->atoms->count, start_count = (size_t)molecules->count + 1;
    const size_t tie_bytes = (size_t)molecules->tie_count * sizeof *molecules->ties;
    PressureScalars *scalars = &queries->molecule_scalars;
    *scalars = (PressureScalars){
        .molecule_count = list->count, .large_count = list->large_count, .tie_count = molecules->tie_count};
    const Section sections[] = {{&scalars->atoms, count * sizeof(int)},
                                {&scalars->masses, count * runtime->mixed_size},
                                {&scalars->ties, tie_bytes},
                                {0}};
    Buffer *buffer = &queries->molecules;
    TRY(cp_buffer_reserve_sections(runtime, buffer, start_count * sizeof(int), sections));
    TRY(cp_buffer_write(queue, buffer, 0, start_count * sizeof(int), list->starts));
    TRY(cp_buffer_write(queue, buffer, scalars->atoms, count * sizeof(int), list->atoms));
    TRY(cp_buffer_write_narrowed(queue, buffer, scalars->masses, count, runtime->mixed_size,
                                 molecules->masses));
    return cp_buffer_write(queue, buffer, scalars->ties, tie_bytes, molecules->ties);
}

static cp_status prepare(Queries *queries, const cp_molecules *molecules, cp_error *error) {
    const View *view = &queries->view;
    if (queries->pressure.handle == NULL) {
        const char *const sources[] = {QUERY_LAYOUTS, cp_source_queries_pressure};
        const Export exports[] = {{"pressure", &queries->pressure}};
        TRY(cp_build(view->runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)}));
    }
    if (molecules->version != 0 && queries->molecules_version == molecules->version)
        return CP_OK;
    TRY(check_molecules(molecules, view->atoms->count, error));
    MoleculeList list;
    TRY(cp_list_molecules(molecules->molecule_of_atom, view->atoms->count, molecules->count, SMALL_MOLECULE,
                          &list, error));
    const cp_status status = upload_molecules(queries, molecules, &list);
    free(list.starts);
    queries->molecules_version = status == CP_OK ? molecules->version : 0;
    return status;
}

/* The corrections that go as 1 / V. */
static cp_status add_constant_virial(Queries *queries, cp_pressure *pressure) {
    const View *view = &queries->view;
    Constants sum = {.volume = box_volume(&view->pass->box), .wants_energy = true};
    if (view->is_first_part)
        TRY(cp_forces_add_constants(view->forces, &sum, view->runtime->error));
    for (int axis = 0; axis < 3; axis++)
        pressure->times_volume[axis][axis] += sum.virial;
    return CP_OK;
}

static cp_status run(Queries *queries, const cp_request *request, const cp_pressure_request *details,
                     cp_pressure *pressure) {
    const View *view = &queries->view;
    Runtime *runtime = view->runtime;
    const int atom_count = view->atoms->count;
    TRY(prepare(queries, details->molecules, runtime->error));
    PressureScalars scalars = queries->molecule_scalars;
    const int groups =
        larger(scalars.large_count + divide_up(scalars.molecule_count - scalars.large_count, GROUP_SIZE),
               divide_up(atom_count, ROWS_PER_GROUP));
    const size_t numbers = 9 * (size_t)groups;
    scalars.force_stride = view->atoms->stride;
    scalars.broken_tie = 3 * (size_t)scalars.force_stride * sizeof(cl_long);
    scalars.rows = scalars.broken_tie + sizeof(cl_long);
    TRY(cp_buffer_reserve(runtime, &queries->results, scalars.rows + numbers * runtime->mixed_size));
    TRY(cp_buffer_reserve_zeroed(view->queue, &queries->results, scalars.rows));

    TRY(cp_view_evaluate_virial(view, request, queries->results.memory));
    scalars.tally_rows = view->pass->outputs->row_count;
    scalars.weighs_masses = details->weighs_masses;
    scalars.has_velocities = details->velocities != NULL;
    scalars.box = view->atoms->sections.box;
    scalars.tie_count = view->atoms->periodic ? scalars.tie_count : 0;
    TRY(LAUNCH(view->queue, &queries->pressure, groups, AS_IS(scalars), BUFFER(queries->molecules),
               MEMORY(request->positions), MEMORY(details->velocities), BUFFER(view->pass->outputs->tallies),
               BUFFER(view->atoms->slots), BUFFER(queries->results)));
    TRY(add_constant_virial(queries, pressure));
    TRY(cp_query_read(queries, scalars.broken_tie, sizeof(cl_long) + numbers * runtime->mixed_size));

    pressure->broken_tie = *(const cl_int *)queries->output.data - 1;
    for (size_t k = 0; k < numbers; k++)
        pressure->times_volume[k % 9 / 3][k % 3] +=
            mixed_at(runtime, (const cl_long *)queries->output.data + 1, k);
    return CP_OK;
}

cp_status cp_engine_pressure(cp_engine *engine, const cp_request *request, const cp_pressure_request *details,
                             cp_pressure *pressure, cp_error *error) {
    *pressure = (cp_pressure){.broken_tie = -1};
    Queries *queries = NULL;
    TRY(cp_query_start(cp_engine_view(engine, error), &queries));
    return cp_view_close(&queries->view, run(queries, request, details, pressure));
}
