#include "dynamics/coordinates.h"
#include "dynamics/staging.h"

#include <limits.h>
#include <stdlib.h>

/* Enough to fill a large GPU, and few enough for one work-group to add up at once. */
enum { MAX_KINETIC_PARTS = 1024 };

struct cp_transfers {
    Coordinates coordinates;
    Kernel place_positions, list_positions, place_velocities, find_runaways, unwrap, add_kinetic_energies,
        add_parts;
    Staging positions, velocities; /* apart, so that neither waits for the other */
    Buffer cells, kinetic_parts, runaways;
};

cp_status cp_transfers_create(const cp_host *host, const cp_coordinates *coordinates,
                              cp_transfers **transfers, cp_error *error) {
    *transfers = NULL;
    cp_transfers *created = NULL;
    TRY(ALLOCATE(error, created, 1));
    const cp_status status = cp_coordinates_attach(host, coordinates, &created->coordinates, error);
    if (status == CP_OK)
        *transfers = created;
    else
        cp_transfers_destroy(created);
    return status;
}

void cp_transfers_destroy(cp_transfers *transfers) {
    if (transfers == NULL)
        return;
    Coordinates *coordinates = &transfers->coordinates;
    if (coordinates->queue.handle != NULL) {
        cp_staging_release(&coordinates->queue, &transfers->positions);
        cp_staging_release(&coordinates->queue, &transfers->velocities);
    }
    cp_queue_release(&coordinates->queue);
    cp_buffer_release(&coordinates->runtime, &transfers->cells);
    cp_buffer_release(&coordinates->runtime, &transfers->kinetic_parts);
    cp_buffer_release(&coordinates->runtime, &transfers->runaways);
    cp_kernel_release(&transfers->place_positions);
    cp_kernel_release(&transfers->list_positions);
    cp_kernel_release(&transfers->place_velocities);
    cp_kernel_release(&transfers->find_runaways);
    cp_kernel_release(&transfers->unwrap);
    cp_kernel_release(&transfers->add_kinetic_energies);
    cp_kernel_release(&transfers->add_parts);
    free(transfers);
}

static cp_status enter(cp_transfers *transfers, cp_error *error) {
    transfers->coordinates.runtime.error = error;
    if (transfers->unwrap.handle != NULL)
        return CP_OK;
    const Export exports[] = {{"place_positions", &transfers->place_positions},
                              {"list_positions", &transfers->list_positions},
                              {"place_velocities", &transfers->place_velocities},
                              {"find_runaways", &transfers->find_runaways},
                              {"unwrap", &transfers->unwrap},
                              {"add_kinetic_energies", &transfers->add_kinetic_energies},
                              {"add_parts", &transfers->add_parts}};
    return cp_coordinates_build(&transfers->coordinates, cp_source_dynamics_transfers, ITEMS(exports));
}

cp_status cp_transfers_set_positions(cp_transfers *transfers, const double *values, cp_error *error) {
    Coordinates *atoms = &transfers->coordinates;
    TRY(enter(transfers, error));
    TRY(cp_staging_send(&atoms->queue, &transfers->positions, 3 * (size_t)atoms->range.atom_count, values));
    return LAUNCH_ON_ATOMS(atoms, &transfers->place_positions, AS_IS(atoms->range),
                           BUFFER(transfers->positions.buffer), MEMORY(atoms->buffers.order),
                           POSITIONS(atoms));
}

cp_status cp_transfers_get_positions(cp_transfers *transfers, double *values, cp_error *error) {
    Coordinates *atoms = &transfers->coordinates;
    const size_t count = 3 * (size_t)atoms->range.atom_count;
    TRY(enter(transfers, error));
    TRY(cp_staging_reserve(&atoms->queue, &transfers->positions, count));
    TRY(LAUNCH_ON_ATOMS(atoms, &transfers->list_positions, AS_IS(atoms->range),
                        BUFFER(transfers->positions.buffer), MEMORY(atoms->buffers.order), POSITIONS(atoms)));
    return cp_staging_fetch(&atoms->queue, &transfers->positions, count, values);
}

cp_status cp_transfers_set_velocities(cp_transfers *transfers, const double *values, cp_error *error) {
    Coordinates *atoms = &transfers->coordinates;
    TRY(enter(transfers, error));
    TRY(cp_staging_send(&atoms->queue, &transfers->velocities, 3 * (size_t)atoms->range.atom_count, values));
    return LAUNCH_ON_ATOMS(atoms, &transfers->place_velocities, AS_IS(atoms->range),
                           BUFFER(transfers->velocities.buffer), MEMORY(atoms->buffers.order),
                           MEMORY(atoms->buffers.velocities));
}

cp_status cp_transfers_find_runaways(cp_transfers *transfers, cp_runaways *runaways, cp_error *error) {
    Coordinates *atoms = &transfers->coordinates;
    Runaways first = {INT_MAX, INT_MAX};
    TRY(enter(transfers, error));
    TRY(cp_buffer_reserve(&atoms->runtime, &transfers->runaways, sizeof first));
    TRY(cp_buffer_write(&atoms->queue, &transfers->runaways, 0, sizeof first, &first));
    TRY(LAUNCH_ON_ATOMS(atoms, &transfers->find_runaways, AS_IS(atoms->range), MEMORY(atoms->buffers.order),
                        MEMORY(atoms->buffers.positions), MEMORY(atoms->buffers.velocities),
                        BUFFER(transfers->runaways)));
    TRY(cp_buffer_read(&atoms->queue, &transfers->runaways, 0, sizeof first, &first));
    *runaways = (cp_runaways){first.too_far < INT_MAX ? first.too_far : -1,
                              first.too_fast < INT_MAX ? first.too_fast : -1};
    return CP_OK;
}

static double remainder_of(const Runtime *runtime, double value) {
    return is_double(runtime) ? 0 : value - (float)value;
}

cp_status cp_transfers_unwrap(cp_transfers *transfers, const int *cells, const double box[3][3],
                              cp_error *error) {
    Coordinates *atoms = &transfers->coordinates;
    Runtime *runtime = &atoms->runtime;
    const size_t bytes = (size_t)atoms->range.atom_count * sizeof(cl_int4);
    TRY(enter(transfers, error));
    TRY(cp_buffer_reserve(runtime, &transfers->cells, bytes));
    TRY(cp_buffer_write(&atoms->queue, &transfers->cells, 0, bytes, cells));
    const Triangle m = {box[0][0], box[1][0], box[1][1], box[2][0], box[2][1], box[2][2]};
    const Unwrapping work = {.atom_count = atoms->range.atom_count,
                             .box = m,
                             .box_remainder = {remainder_of(runtime, m.ax), remainder_of(runtime, m.bx),
                                               remainder_of(runtime, m.by), remainder_of(runtime, m.cx),
                                               remainder_of(runtime, m.cy), remainder_of(runtime, m.cz)}};
    return LAUNCH_ON_ATOMS(atoms, &transfers->unwrap, SCALARS(work), BUFFER(transfers->cells),
                           POSITIONS(atoms));
}

cp_status cp_transfers_sum_kinetic_energy(cp_transfers *transfers, cl_mem total, cp_error *error) {
    Coordinates *atoms = &transfers->coordinates;
    Buffer *parts = &transfers->kinetic_parts;
    const cl_int count =
        smaller(divide_up(atoms->range.atom_count, KINETIC_ATOMS * GROUP_SIZE), MAX_KINETIC_PARTS);
    TRY(enter(transfers, error));
    TRY(cp_buffer_reserve(&atoms->runtime, parts, count * atoms->runtime.mixed_size));
    TRY(LAUNCH(&atoms->queue, &transfers->add_kinetic_energies, count, AS_IS(atoms->range),
               MEMORY(atoms->buffers.velocities), BUFFER(*parts)));
    return LAUNCH(&atoms->queue, &transfers->add_parts, 1, AS_IS(count), BUFFER(*parts), MEMORY(total));
}
