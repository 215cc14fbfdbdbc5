#include "dynamics/coordinates.h"

#include "model/molecules.h"

#include <stdlib.h>

struct cp_scaling {
    Coordinates coordinates;
    Kernel save, scale, restore;
    Buffer table, saved;
    int large_count, molecule_count;
};

/* Makes the table of scaling.cl. */
static cp_status upload_molecules(cp_scaling *scaling, const int *molecule_of_atom) {
    Coordinates *atoms = &scaling->coordinates;
    MoleculeList list;
    TRY(cp_list_molecules(molecule_of_atom, atoms->range.atom_count, scaling->molecule_count, SMALL_MOLECULE,
                          &list, atoms->runtime.error));
    scaling->large_count = list.large_count;
    for (int rank = 0; rank <= list.count; rank++)
        list.starts[rank] += list.count + 1;
    const size_t bytes = (size_t)list.starts[list.count] * sizeof *list.starts;
    cp_status status = cp_buffer_reserve(&atoms->runtime, &scaling->table, bytes);
    if (status == CP_OK)
        status = cp_buffer_write(&atoms->queue, &scaling->table, 0, bytes, list.starts);
    free(list.starts);
    return status;
}

static cp_status assemble(cp_scaling *scaling, const cp_host *host, const cp_coordinates *buffers,
                          const int *molecule_of_atom, cp_error *error) {
    Coordinates *atoms = &scaling->coordinates;
    TRY(cp_coordinates_attach(host, buffers, atoms, error));
    TRY(upload_molecules(scaling, molecule_of_atom));
    const size_t copies = host->precision == CP_MIXED ? 2 : 1;
    TRY(cp_buffer_reserve(&atoms->runtime, &scaling->saved,
                          copies * (size_t)buffers->atom_count * 4 * atoms->runtime.real_size));
    const Export exports[] = {{"save_positions", &scaling->save},
                              {"scale_molecules", &scaling->scale},
                              {"restore_positions", &scaling->restore}};
    return cp_coordinates_build(atoms, cp_source_dynamics_scaling, ITEMS(exports));
}

cp_status cp_scaling_create(const cp_host *host, const cp_coordinates *coordinates,
                            const int *molecule_of_atom, int molecule_count, cp_scaling **scaling,
                            cp_error *error) {
    *scaling = NULL;
    cp_scaling *created = NULL;
    TRY(ALLOCATE(error, created, 1));
    created->molecule_count = molecule_count;
    const cp_status status = assemble(created, host, coordinates, molecule_of_atom, error);
    if (status == CP_OK)
        *scaling = created;
    else
        cp_scaling_destroy(created);
    return status;
}

void cp_scaling_destroy(cp_scaling *scaling) {
    if (scaling == NULL)
        return;
    cp_queue_release(&scaling->coordinates.queue);
    cp_buffer_release(&scaling->coordinates.runtime, &scaling->table);
    cp_buffer_release(&scaling->coordinates.runtime, &scaling->saved);
    cp_kernel_release(&scaling->save);
    cp_kernel_release(&scaling->scale);
    cp_kernel_release(&scaling->restore);
    free(scaling);
}

static cp_status copy(cp_scaling *scaling, const Kernel *kernel, cp_error *error) {
    Coordinates *atoms = &scaling->coordinates;
    atoms->runtime.error = error;
    return LAUNCH_ON_ATOMS(atoms, kernel, AS_IS(atoms->range), POSITIONS(atoms), BUFFER(scaling->saved));
}

cp_status cp_scaling_save(cp_scaling *scaling, cp_error *error) {
    return copy(scaling, &scaling->save, error);
}

cp_status cp_scaling_restore(cp_scaling *scaling, cp_error *error) {
    return copy(scaling, &scaling->restore, error);
}

cp_status cp_scaling_apply(cp_scaling *scaling, const double factors[3], cp_error *error) {
    Coordinates *atoms = &scaling->coordinates;
    atoms->runtime.error = error;
    const Scaling work = {.large_count = scaling->large_count,
                          .molecule_count = scaling->molecule_count,
                          .strain_x = factors[0] - 1,
                          .strain_y = factors[1] - 1,
                          .strain_z = factors[2] - 1};
    const int groups = work.large_count + groups_for(&scaling->scale, work.molecule_count - work.large_count);
    return LAUNCH(&atoms->queue, &scaling->scale, groups, SCALARS(work), BUFFER(scaling->table),
                  POSITIONS(atoms));
}
