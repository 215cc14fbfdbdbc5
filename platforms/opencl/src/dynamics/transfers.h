/* Changes to the host's positions and velocities between steps, and reads of them, on the device. */
#ifndef CLUSTERPAIR_DYNAMICS_TRANSFERS_H
#define CLUSTERPAIR_DYNAMICS_TRANSFERS_H

#include "dynamics/coordinates.h"
#include "dynamics/staging.h"

/* It starts with its atoms alone. */
typedef struct {
    Coordinates atoms;
    Kernel place_positions, list_positions, place_velocities, find_runaways, unwrap, add_kinetic_energies,
        add_parts, pack_atoms, unpack_atoms;
    Staging positions, velocities; /* apart, so that neither waits for the other */
    Staging packed;
    Buffer cells, kinetic_parts, runaways;
} Transfers;

/* As the functions of cp_simulation. */
cp_status cp_transfers_set_positions(Transfers *transfers, const double *values, cp_error *error);
cp_status cp_transfers_set_velocities(Transfers *transfers, const double *values, cp_error *error);
cp_status cp_transfers_get_positions(Transfers *transfers, double *values, cp_error *error);
cp_status cp_transfers_unwrap(Transfers *transfers, const int *cells, const double box[3][3],
                              cp_error *error);
cp_status cp_transfers_sum_kinetic_energy(Transfers *transfers, cl_mem total, cp_error *error);

/* Starts to fetch the positions and the velocities, for another simulation of the same atoms and precision.
 */
cp_status cp_transfers_pack(Transfers *transfers, cp_error *error);
/* Awaits those. Each particle takes the place that it had there, or else keeps its own. */
cp_status cp_transfers_unpack(Transfers *transfers, Transfers *source, bool takes_places, cp_error *error);

/* The first particle of each kind that a blow-up leaves, or -1. */
typedef struct {
    int too_far;  /* NaN, or beyond 1e15 nm */
    int too_fast; /* NaN, or over 5e7 nm/ps, and with a mass */
} cp_runaways;

/* Waits for the device. */
cp_status cp_transfers_find_runaways(Transfers *transfers, cp_runaways *runaways, cp_error *error);

#endif
