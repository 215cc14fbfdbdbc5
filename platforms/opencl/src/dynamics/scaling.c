#include "dynamics/scaling.h"

#include "device/journal.h"
#include "model/molecules.h"

/* Makes the table of scaling.cl. */
cp_status cp_scaling_create(const Coordinates *atoms, cp_state *state, const int *molecule_of_atom,
                            int molecule_count, Scaler *scaler, cp_error *error) {
    const Queue *queue = queue_for(atoms->runtime, error);
    MoleculeList list;
    TRY(cp_list_molecules(molecule_of_atom, atoms->buffers.atom_count, molecule_count, SMALL_MOLECULE, &list,
                          error));
    *scaler = (Scaler){
        .atoms = *atoms, .state = state, .large_count = list.large_count, .molecule_count = molecule_count};
    for (int rank = 0; rank <= list.count; rank++)
        list.starts[rank] += list.count + 1;
    const size_t bytes = (size_t)list.starts[list.count] * sizeof *list.starts;
    cp_status status = cp_buffer_reserve(atoms->runtime, &scaler->table, bytes);
    if (status == CP_OK)
        status = cp_buffer_write(queue, &scaler->table, 0, bytes, list.starts);
    free(list.starts);
    return status;
}

static cp_status prepare(Scaler *scaler) {
    const Coordinates *atoms = &scaler->atoms;
    Runtime *runtime = atoms->runtime;
    const Export exports[] = {
        {"weigh_state", &scaler->weigh}, {"scale_molecules", &scaler->scale}, {"judge_move", &scaler->judge}};
    /* A position and its correction together are as long as a `mixed` one. */
    const size_t atom_bytes = 4 * runtime->mixed_size + 3 * sizeof(cl_long);
    TRY(cp_buffer_reserve(runtime, &scaler->saved, (size_t)atoms->buffers.atom_count * atom_bytes));
    TRY(cp_buffer_reserve_zeroed(&runtime->queue, &scaler->record, sizeof(MoveRecord)));
    return cp_coordinates_build(atoms, cp_source_dynamics_scaling, ITEMS(exports));
}

static Results results_in(const Scaler *scaler, const cp_buffers *sums) {
    return (Results){scaler->atoms.buffers.atom_count, sums->force_stride, sums->energy_count,
                     smaller(divide_up(sums->energy_count, GROUP_SIZE), GROUP_SIZE)};
}

static cp_status weigh(Scaler *scaler, const cp_buffers *sums, bool is_trial) {
    const Coordinates *atoms = &scaler->atoms;
    const Weighing work = {results_in(scaler, sums), is_trial};
    const int groups =
        larger(work.results.part_count, is_trial ? 0 : groups_for(&scaler->weigh, work.results.atom_count));
    if (groups == 0)
        return CP_OK;
    return LAUNCH_AHEAD(&atoms->runtime->queue, &scaler->weigh, groups, AS_IS(work), MEMORY(sums->energies),
                        MEMORY(sums->forces), POSITIONS(atoms), BUFFER(scaler->saved), BUFFER(scaler->record),
                        BUFFER(scaler->state->block));
}

cp_status cp_scaling_save(Scaler *scaler, const cp_buffers *sums, cp_error *error) {
    scaler->atoms.runtime->error = error;
    if (scaler->weigh.handle == NULL)
        TRY(prepare(scaler));
    return weigh(scaler, sums, false);
}

cp_status cp_scaling_apply(Scaler *scaler, const Box *box, const double factors[3], cp_error *error) {
    const Coordinates *atoms = &scaler->atoms;
    const Scaling work = {.large_count = scaler->large_count,
                          .molecule_count = scaler->molecule_count,
                          .strain_x = factors[0] - 1,
                          .strain_y = factors[1] - 1,
                          .strain_z = factors[2] - 1,
                          .box = *box};
    const int groups = work.large_count + groups_for(&scaler->scale, work.molecule_count - work.large_count);
    atoms->runtime->error = error;
    TRY(LAUNCH_AHEAD(&atoms->runtime->queue, &scaler->scale, groups, SCALARS(work), BUFFER(scaler->table),
                     POSITIONS(atoms), BUFFER(scaler->state->block)));
    cp_state_note_box(scaler->state, box);
    return CP_OK;
}

cp_status cp_scaling_judge(Scaler *scaler, const cp_buffers *sums, Rule rule, cp_error *error) {
    const Coordinates *atoms = &scaler->atoms;
    atoms->runtime->error = error;
    rule.results = results_in(scaler, sums);
    TRY(weigh(scaler, sums, true));
    return LAUNCH_AHEAD(&atoms->runtime->queue, &scaler->judge,
                        groups_for(&scaler->judge, rule.results.atom_count),
                        MIXED_SCALARS(atoms->runtime, rule), MEMORY(sums->forces), POSITIONS(atoms),
                        BUFFER(scaler->saved), BUFFER(scaler->record), BUFFER(scaler->state->block));
}
