#include "dynamics/transfers.h"

#include <limits.h>

/* Enough to fill a large GPU, and few enough for one work-group to add up at once. */
enum { MAX_KINETIC_PARTS = 1024 };

static cp_status enter(Transfers *transfers, cp_error *error) {
    transfers->atoms.runtime->error = error;
    if (transfers->unwrap.handle != NULL)
        return CP_OK;
    const Export exports[] = {{"place_positions", &transfers->place_positions},
                              {"list_positions", &transfers->list_positions},
                              {"place_velocities", &transfers->place_velocities},
                              {"find_runaways", &transfers->find_runaways},
                              {"pack_atoms", &transfers->pack_atoms},
                              {"unpack_atoms", &transfers->unpack_atoms},
                              {"unwrap", &transfers->unwrap},
                              {"add_kinetic_energies", &transfers->add_kinetic_energies},
                              {"add_parts", &transfers->add_parts}};
    return cp_coordinates_build(&transfers->atoms, cp_source_dynamics_transfers, ITEMS(exports));
}

cp_status cp_transfers_set_positions(Transfers *transfers, const double *values, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    TRY(enter(transfers, error));
    TRY(cp_staging_send(&atoms->runtime->queue, &transfers->positions, 3 * (size_t)atoms->buffers.atom_count,
                        values));
    return LAUNCH_ON_ATOMS(atoms, &transfers->place_positions, ATOM_RANGE(atoms),
                           BUFFER(transfers->positions.buffer), MEMORY(atoms->buffers.order),
                           POSITIONS(atoms));
}

cp_status cp_transfers_get_positions(Transfers *transfers, double *values, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    const size_t count = 3 * (size_t)atoms->buffers.atom_count;
    TRY(enter(transfers, error));
    TRY(cp_staging_reserve(&atoms->runtime->queue, &transfers->positions, count));
    TRY(LAUNCH_ON_ATOMS(atoms, &transfers->list_positions, ATOM_RANGE(atoms),
                        BUFFER(transfers->positions.buffer), MEMORY(atoms->buffers.order), POSITIONS(atoms)));
    return cp_staging_fetch(&atoms->runtime->queue, &transfers->positions, count, values);
}

cp_status cp_transfers_set_velocities(Transfers *transfers, const double *values, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    TRY(enter(transfers, error));
    TRY(cp_staging_send(&atoms->runtime->queue, &transfers->velocities, 3 * (size_t)atoms->buffers.atom_count,
                        values));
    return LAUNCH_ON_ATOMS(atoms, &transfers->place_velocities, ATOM_RANGE(atoms),
                           BUFFER(transfers->velocities.buffer), MEMORY(atoms->buffers.order),
                           MEMORY(atoms->buffers.velocities));
}

static size_t packed_count(const Transfers *transfers) {
    return PACKED_NUMBERS * (size_t)transfers->atoms.buffers.atom_count;
}

cp_status cp_transfers_pack(Transfers *transfers, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    Staging *packed = &transfers->packed;
    TRY(enter(transfers, error));
    TRY(cp_staging_reserve(&atoms->runtime->queue, packed, packed_count(transfers)));
    TRY(LAUNCH_ON_ATOMS(atoms, &transfers->pack_atoms, ATOM_RANGE(atoms), BUFFER(packed->buffer),
                        MEMORY(atoms->buffers.order), POSITIONS(atoms), MEMORY(atoms->buffers.velocities)));
    return cp_pinned_fetch(&atoms->runtime->queue, &packed->values, &packed->buffer, packed->buffer.bytes,
                           NULL);
}

cp_status cp_transfers_unpack(Transfers *transfers, Transfers *source, bool takes_places, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    Buffer *packed = &transfers->packed.buffer;
    const Unpacking work = {atoms->buffers.atom_count, takes_places};
    TRY(enter(transfers, error));
    TRY(cp_buffer_reserve(atoms->runtime, packed, packed_count(transfers) * atoms->runtime->mixed_size));
    TRY(cp_pinned_await(queue_for(source->atoms.runtime, error)->runtime, &source->packed.values));
    TRY(cp_buffer_write(&atoms->runtime->queue, packed, 0, packed->bytes, source->packed.values.data));
    return LAUNCH_ON_ATOMS(atoms, &transfers->unpack_atoms, AS_IS(work), BUFFER(*packed),
                           MEMORY(atoms->buffers.order), POSITIONS(atoms), MEMORY(atoms->buffers.velocities));
}

cp_status cp_transfers_find_runaways(Transfers *transfers, cp_runaways *runaways, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    Runaways first = {INT_MAX, INT_MAX};
    TRY(enter(transfers, error));
    TRY(cp_buffer_reserve(atoms->runtime, &transfers->runaways, sizeof first));
    TRY(cp_buffer_write(&atoms->runtime->queue, &transfers->runaways, 0, sizeof first, &first));
    TRY(LAUNCH_ON_ATOMS(atoms, &transfers->find_runaways, ATOM_RANGE(atoms), MEMORY(atoms->buffers.order),
                        MEMORY(atoms->buffers.positions), MEMORY(atoms->buffers.velocities),
                        BUFFER(transfers->runaways)));
    TRY(cp_buffer_read(&atoms->runtime->queue, &transfers->runaways, 0, sizeof first, &first));
    *runaways = (cp_runaways){first.too_far < INT_MAX ? first.too_far : -1,
                              first.too_fast < INT_MAX ? first.too_fast : -1};
    return CP_OK;
}

static double remainder_of(const Runtime *runtime, double value) {
    return is_double(runtime) ? 0 : value - (float)value;
}

cp_status cp_transfers_unwrap(Transfers *transfers, const int *cells, const double box[3][3],
                              cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    Runtime *runtime = atoms->runtime;
    const size_t bytes = (size_t)atoms->buffers.atom_count * sizeof(cl_int4);
    TRY(enter(transfers, error));
    TRY(cp_buffer_reserve(runtime, &transfers->cells, bytes));
    TRY(cp_buffer_write(&atoms->runtime->queue, &transfers->cells, 0, bytes, cells));
    const Triangle m = {box[0][0], box[1][0], box[1][1], box[2][0], box[2][1], box[2][2]};
    const Unwrapping work = {.atom_count = atoms->buffers.atom_count,
                             .box = m,
                             .box_remainder = {remainder_of(runtime, m.ax), remainder_of(runtime, m.bx),
                                               remainder_of(runtime, m.by), remainder_of(runtime, m.cx),
                                               remainder_of(runtime, m.cy), remainder_of(runtime, m.cz)}};
    return LAUNCH_ON_ATOMS(atoms, &transfers->unwrap, SCALARS(work), BUFFER(transfers->cells),
                           POSITIONS(atoms));
}

cp_status cp_transfers_sum_kinetic_energy(Transfers *transfers, cl_mem total, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    Buffer *parts = &transfers->kinetic_parts;
    const cl_int count =
        smaller(divide_up(atoms->buffers.atom_count, KINETIC_ATOMS * GROUP_SIZE), MAX_KINETIC_PARTS);
    TRY(enter(transfers, error));
    TRY(cp_buffer_reserve(atoms->runtime, parts, count * atoms->runtime->mixed_size));
    TRY(LAUNCH(&atoms->runtime->queue, &transfers->add_kinetic_energies, count, ATOM_RANGE(atoms),
               MEMORY(atoms->buffers.velocities), BUFFER(*parts)));
    return LAUNCH(&atoms->runtime->queue, &transfers->add_parts, 1, AS_IS(count), BUFFER(*parts),
                  MEMORY(total));
}
