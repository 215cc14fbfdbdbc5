#include "dynamics/scaling.h"

#include "model/molecules.h"

/* Makes the table of scaling.cl. */
cp_status cp_scaling_create(const Coordinates *atoms, const int *molecule_of_atom, int molecule_count,
                            Scaler *scaler, cp_error *error) {
    const Queue *queue = queue_for(atoms->runtime, error);
    MoleculeList list;
    TRY(cp_list_molecules(molecule_of_atom, atoms->buffers.atom_count, molecule_count, SMALL_MOLECULE, &list,
                          error));
    *scaler = (Scaler){.atoms = *atoms, .large_count = list.large_count, .molecule_count = molecule_count};
    for (int rank = 0; rank <= list.count; rank++)
        list.starts[rank] += list.count + 1;
    const size_t bytes = (size_t)list.starts[list.count] * sizeof *list.starts;
    cp_status status = cp_buffer_reserve(atoms->runtime, &scaler->table, bytes);
    if (status == CP_OK)
        status = cp_buffer_write(queue, &scaler->table, 0, bytes, list.starts);
    free(list.starts);
    return status;
}

static cp_status copy(Scaler *scaler, const Kernel *kernel, cp_error *error) {
    const Coordinates *atoms = &scaler->atoms;
    Runtime *runtime = atoms->runtime;
    const Export exports[] = {{"save_positions", &scaler->save},
                              {"scale_molecules", &scaler->scale},
                              {"restore_positions", &scaler->restore}};
    runtime->error = error;
    if (kernel->handle == NULL)
        TRY(cp_coordinates_build(atoms, cp_source_dynamics_scaling, ITEMS(exports)));
    /* A position and its correction together are as long as a `mixed` one. */
    TRY(cp_buffer_reserve(runtime, &scaler->saved,
                          (size_t)atoms->buffers.atom_count * 4 * runtime->mixed_size));
    return LAUNCH_ON_ATOMS(atoms, kernel, ATOM_RANGE(atoms), POSITIONS(atoms), BUFFER(scaler->saved));
}

cp_status cp_scaling_save(Scaler *scaler, cp_error *error) {
    return copy(scaler, &scaler->save, error);
}

cp_status cp_scaling_restore(Scaler *scaler, cp_error *error) {
    return copy(scaler, &scaler->restore, error);
}

cp_status cp_scaling_apply(Scaler *scaler, const double factors[3], cp_error *error) {
    const Coordinates *atoms = &scaler->atoms;
    atoms->runtime->error = error;
    const Scaling work = {.large_count = scaler->large_count,
                          .molecule_count = scaler->molecule_count,
                          .strain_x = factors[0] - 1,
                          .strain_y = factors[1] - 1,
                          .strain_z = factors[2] - 1};
    const int groups = work.large_count + groups_for(&scaler->scale, work.molecule_count - work.large_count);
    return LAUNCH(&atoms->runtime->queue, &scaler->scale, groups, SCALARS(work), BUFFER(scaler->table),
                  POSITIONS(atoms));
}
