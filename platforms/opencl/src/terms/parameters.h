/* A NonbondedForce's parameters on the CPU: what the device still lacks, and the sums that the meshes need.
 */
#ifndef CLUSTERPAIR_TERMS_PARAMETERS_H
#define CLUSTERPAIR_TERMS_PARAMETERS_H

#include "terms/blocks.h"
#include "terms/correction.h"
#include "terms/flavour.h"

enum { GRID_POWERS = 7 }; /* the terms of (a + b)^6 */

/* Sums and maxima over particles, at the present globals. */
typedef struct {
    double charge, charge_squared, grid_c6;
    double max_charge, max_grid_weight[GRID_POWERS]; /* as the mesh sees them */
} Totals;

typedef struct {
    Pool memory; /* of all the arrays, also the model's */
    cp_model model;
    CorrectionSums correction_sums;
    double dispersion_correction; /* times the volume */
    bool has_power4, has_lj_offsets;
    bool *type_is_active;
    int active_count; /* particles with a Lennard-Jones term of their own */

    Blocks stale_particles, stale_exceptions;
    bool table_is_stale, offsets_are_stale;

    double *globals;
    bool globals_apply;
    cp_particle *particles; /* with their offsets */
    Blocks with_offsets, stale_totals;
    Totals *block_totals, totals;
} Parameters;

/* Copies a checked model. Release its memory after a failure too. */
cp_status cp_parameters_create(const cp_model *model, Parameters *parameters, cp_error *error);

/* A refused update changes nothing. */
cp_status cp_parameters_update(Parameters *parameters, const cp_model *update, const cp_changes *changes,
                               cp_error *error);

/* Checks what these globals do, and brings the totals up to date. If they `are_new`, the caller
 * applies them on the device and then sets `globals_apply`. */
cp_status cp_parameters_set_globals(Parameters *parameters, const Flavour *flavour, const double *globals,
                                    bool *are_new, cp_error *error);

#endif
