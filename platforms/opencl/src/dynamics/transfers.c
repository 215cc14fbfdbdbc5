#include "dynamics/transfers.h"

#include <limits.h>

/* Enough to fill a large GPU, and few enough for one work-group to add up at once. */
enum { MAX_ENERGY_PARTS = 1024 };

cp_status cp_transfers_build(Transfers *transfers, cp_error *error) {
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
                              {"add_energies", &transfers->add_energies},
                              {"add_kinetic_parts", &transfers->add_kinetic_parts}};
    return cp_coordinates_build(&transfers->atoms, cp_source_dynamics_transfers, ITEMS(exports));
}

cp_status cp_transfers_set_positions(Transfers *transfers, const double *values, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    TRY(cp_transfers_build(transfers, error));
    TRY(cp_staging_send(&atoms->runtime->queue, &transfers->positions, 3 * (size_t)atoms->buffers.atom_count,
                        values));
    return LAUNCH_ON_ATOMS(atoms, &transfers->place_positions, ATOM_RANGE(atoms),
                           BUFFER(transfers->positions.buffer), MEMORY(atoms->buffers.order),
                           POSITIONS(atoms));
}

cp_status cp_transfers_get_positions(Transfers *transfers, double *values, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    const size_t count = 3 * (size_t)atoms->buffers.atom_count;
    TRY(cp_transfers_build(transfers, error));
    TRY(cp_staging_reserve(&atoms->runtime->queue, &transfers->positions, count));
    TRY(LAUNCH_ON_ATOMS(atoms, &transfers->list_positions, ATOM_RANGE(atoms),
                        BUFFER(transfers->positions.buffer), MEMORY(atoms->buffers.order), POSITIONS(atoms)));
    return cp_staging_fetch(&atoms->runtime->queue, &transfers->positions, count, values);
}

cp_status cp_transfers_set_velocities(Transfers *transfers, const double *values, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    TRY(cp_transfers_build(transfers, error));
    TRY(cp_staging_send(&atoms->runtime->queue, &transfers->velocities, 3 * (size_t)atoms->buffers.atom_count,
                        values));
    return LAUNCH_ON_ATOMS(atoms, &transfers->place_velocities, ATOM_RANGE(atoms),
                           BUFFER(transfers->velocities.buffer), MEMORY(atoms->buffers.order),
                           MEMORY(atoms->buffers.velocities));
}

cp_status cp_transfers_relay(Transfers *transfers, const Buffer *buffer, Transfers *source,
                             const Buffer *original, cp_error *error) {
    const Queue *to = queue_for(transfers->atoms.runtime, error),
                *from = queue_for(source->atoms.runtime, error);
    Transfers *owner = to->runtime->seat == NULL ? transfers : source; /* a seat's memory is not pinned */
    if (buffer->bytes == 0)
        return CP_OK;
    TRY(cp_pinned_await(owner->atoms.runtime, &owner->relay));
    TRY(cp_pinned_reserve(&owner->atoms.runtime->queue, &owner->relay, buffer->bytes));
    TRY(cp_buffer_read(from, original, 0, buffer->bytes, owner->relay.data));
    TRY(cp_queue_catch_up(to));
    return cp_pinned_send(to, &owner->relay, buffer, buffer->bytes);
}

static cp_status reserve_packed(Transfers *transfers, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    TRY(cp_transfers_build(transfers, error));
    return cp_buffer_reserve(atoms->runtime, &transfers->packed,
                             PACKED_NUMBERS * atoms->runtime->mixed_size * atoms->buffers.atom_count);
}

cp_status cp_transfers_take_atoms(Transfers *transfers, Transfers *source, bool takes_places,
                                  cp_error *error) {
    const Coordinates *to = &transfers->atoms, *from = &source->atoms;
    const Unpacking work = {to->buffers.atom_count, takes_places};
    TRY(reserve_packed(source, error));
    TRY(reserve_packed(transfers, error));
    TRY(LAUNCH_ON_ATOMS(from, &source->pack_atoms, ATOM_RANGE(from), BUFFER(source->packed),
                        MEMORY(from->buffers.order), POSITIONS(from), MEMORY(from->buffers.velocities)));
    TRY(cp_transfers_relay(transfers, &transfers->packed, source, &source->packed, error));
    return LAUNCH_ON_ATOMS(to, &transfers->unpack_atoms, AS_IS(work), BUFFER(transfers->packed),
                           MEMORY(to->buffers.order), POSITIONS(to), MEMORY(to->buffers.velocities));
}

cp_status cp_transfers_find_runaways(Transfers *transfers, cp_runaways *runaways, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    Runaways first = {INT_MAX, INT_MAX};
    TRY(cp_transfers_build(transfers, error));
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
    TRY(cp_transfers_build(transfers, error));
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

static cp_status add_energies(Transfers *transfers, const cp_buffers *sums, cp_error *error) {
    const Coordinates *atoms = &transfers->atoms;
    const EnergyRange range = {atoms->buffers.atom_count, sums->energy_count};
    const int count = transfers->energy_part_count = smaller(
        divide_up(larger(range.atom_count, range.cell_count), ENERGY_TERMS * GROUP_SIZE), MAX_ENERGY_PARTS);
    TRY(cp_transfers_build(transfers, error));
    TRY(cp_staging_reserve(&atoms->runtime->queue, &transfers->energy_parts, 2 * (size_t)MAX_ENERGY_PARTS));
    return LAUNCH(&atoms->runtime->queue, &transfers->add_energies, count, AS_IS(range),
                  MEMORY(sums->energies), MEMORY(atoms->buffers.velocities),
                  BUFFER(transfers->energy_parts.buffer));
}

cp_status cp_transfers_sum_kinetic_energy(Transfers *transfers, cl_mem total, cp_error *error) {
    TRY(add_energies(transfers, &(cp_buffers){0}, error));
    return LAUNCH(&transfers->atoms.runtime->queue, &transfers->add_kinetic_parts, 1,
                  AS_IS(transfers->energy_part_count), BUFFER(transfers->energy_parts.buffer), MEMORY(total));
}

cp_status cp_transfers_ask_energies(Transfers *transfers, const cp_buffers *sums, cp_error *error) {
    const Runtime *runtime = transfers->atoms.runtime;
    Staging *parts = &transfers->energy_parts;
    TRY(add_energies(transfers, sums, error));
    return cp_pinned_fetch(&runtime->queue, &parts->values, &parts->buffer,
                           2 * runtime->mixed_size * transfers->energy_part_count, NULL);
}

cp_status cp_transfers_collect_energies(Transfers *transfers, cp_energies *energies) {
    const Runtime *runtime = transfers->atoms.runtime;
    double parts[MAX_ENERGY_PARTS][2];
    TRY(cp_pinned_await(runtime, &transfers->energy_parts.values));
    cp_widen(transfers->energy_parts.values.data, 2 * (size_t)transfers->energy_part_count,
             runtime->mixed_size, parts[0]);
    *energies = (cp_energies){0};
    for (int k = 0; k < transfers->energy_part_count; k++) {
        energies->potential += parts[k][0];
        energies->kinetic += parts[k][1];
    }
    return CP_OK;
}
