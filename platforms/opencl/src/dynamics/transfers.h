/* Changes to the host's positions and velocities between steps, and reads of them, on the device. */
#ifndef CLUSTERPAIR_DYNAMICS_TRANSFERS_H
#define CLUSTERPAIR_DYNAMICS_TRANSFERS_H

#include "clusterpair/evaluation.h"
#include "dynamics/coordinates.h"
#include "dynamics/staging.h"

/* It starts with its atoms alone. */
typedef struct {
    Coordinates atoms;
    Kernel place_positions, list_positions, place_velocities, find_runaways, unwrap, add_energies,
        add_kinetic_parts, pack_atoms, unpack_atoms;
    Staging positions, velocities; /* apart, so that neither waits for the other */
    Staging energy_parts;
    int energy_part_count;
    Pinned relay;
    Buffer packed, cells, runaways;
} Transfers;

/* Unless its kernels are built. The other calls do so too. */
cp_status cp_transfers_build(Transfers *transfers, cp_error *error);

/* As the functions of cp_simulation. */
cp_status cp_transfers_set_positions(Transfers *transfers, const double *values, cp_error *error);
cp_status cp_transfers_set_velocities(Transfers *transfers, const double *values, cp_error *error);
cp_status cp_transfers_get_positions(Transfers *transfers, double *values, cp_error *error);
cp_status cp_transfers_unwrap(Transfers *transfers, const int *cells, const double box[3][3],
                              cp_error *error);
cp_status cp_transfers_sum_kinetic_energy(Transfers *transfers, cl_mem total, cp_error *error);

/* The two halves of cp_simulation_read_energies. Only the second waits. */
cp_status cp_transfers_ask_energies(Transfers *transfers, const cp_buffers *sums, cp_error *error);
cp_status cp_transfers_collect_energies(Transfers *transfers, cp_energies *energies);

/* Between two simulations, which may be in different contexts. The first copies a buffer to one of its size.
 * The second copies the positions and the velocities. Each particle then takes the place that it has in the
 * source, or else keeps its own. Both wait for the source's device. */
cp_status cp_transfers_relay(Transfers *transfers, const Buffer *buffer, Transfers *source,
                             const Buffer *original, cp_error *error);
cp_status cp_transfers_take_atoms(Transfers *transfers, Transfers *source, bool takes_places,
                                  cp_error *error);

/* The first particle of each kind that a blow-up leaves, or -1. */
typedef struct {
    int too_far;  /* NaN, or beyond 1e15 nm */
    int too_fast; /* NaN, or over 5e7 nm/ps, and with a mass */
} cp_runaways;

/* Waits for the device. */
cp_status cp_transfers_find_runaways(Transfers *transfers, cp_runaways *runaways, cp_error *error);

#endif
