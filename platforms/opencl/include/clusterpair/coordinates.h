/* Changes to the host's positions and velocities between steps, made on the device and ordered on the host's
 * queue. A handle takes calls from one thread at a time. */
#ifndef CLUSTERPAIR_COORDINATES_H
#define CLUSTERPAIR_COORDINATES_H

#include "clusterpair/engine.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The host's buffers, which must outlive the calls that use them. Fourth components are left alone. */
typedef struct {
    int atom_count;
    cl_mem positions;   /* real4 */
    cl_mem corrections; /* real4: under CP_MIXED, what rounding took from each position; otherwise NULL */
    cl_mem velocities;  /* four floats under CP_SINGLE, otherwise doubles; w is 1 / mass, or 0 */
    cl_mem order;       /* int: the particle that each place of the buffers above holds */
} cp_coordinates;

typedef struct cp_transfers cp_transfers;

cp_status cp_transfers_create(const cp_host *host, const cp_coordinates *coordinates,
                              cp_transfers **transfers, cp_error *error);
void cp_transfers_destroy(cp_transfers *transfers); /* accepts NULL */

/* Three values for each particle, which the caller may free at once. These do not wait for the device. */
cp_status cp_transfers_set_positions(cp_transfers *transfers, const double *values, cp_error *error);
cp_status cp_transfers_set_velocities(cp_transfers *transfers, const double *values, cp_error *error);

/* Three values for each particle. It waits for the device. */
cp_status cp_transfers_get_positions(cp_transfers *transfers, double *values, cp_error *error);

/* `cells` has four integers for each place. The position there loses that many of the box's rows. */
cp_status cp_transfers_unwrap(cp_transfers *transfers, const int *cells, const double box[3][3],
                              cp_error *error);

/* Writes one number of the velocities' type to `total`. */
cp_status cp_transfers_sum_kinetic_energy(cp_transfers *transfers, cl_mem total, cp_error *error);

/* The first particle of each kind that a blow-up leaves, or -1. */
typedef struct {
    int too_far;  /* NaN, or beyond 1e15 nm */
    int too_fast; /* NaN, or over 5e7 nm/ps, and with a mass */
} cp_runaways;

/* Waits for the device. */
cp_status cp_transfers_find_runaways(cp_transfers *transfers, cp_runaways *runaways, cp_error *error);

/* A barostat's trial move. */
typedef struct cp_scaling cp_scaling;

/* `molecule_of_atom` numbers the molecules from 0 to molecule_count - 1, for each place of the buffers. */
cp_status cp_scaling_create(const cp_host *host, const cp_coordinates *coordinates,
                            const int *molecule_of_atom, int molecule_count, cp_scaling **scaling,
                            cp_error *error);
void cp_scaling_destroy(cp_scaling *scaling); /* accepts NULL */

cp_status cp_scaling_save(cp_scaling *scaling, cp_error *error);
/* Multiplies each molecule's centre by the factors, and keeps its shape. */
cp_status cp_scaling_apply(cp_scaling *scaling, const double factors[3], cp_error *error);
/* Brings back the saved positions, bit for bit. */
cp_status cp_scaling_restore(cp_scaling *scaling, cp_error *error);

#ifdef __cplusplus
}
#endif
#endif
