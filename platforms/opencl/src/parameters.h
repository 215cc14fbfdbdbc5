/* A model's parameters at the present values of its globals, in the kernels' form and in atom order. */
#ifndef CLUSTERPAIR_PARAMETERS_H
#define CLUSTERPAIR_PARAMETERS_H

#include "buffer.h"

enum { GRID_POWERS = 7 }; /* the terms of (a + b)^6 */

/* Sums and maxima over particles. */
typedef struct {
    double charge, charge_squared, grid_c6;
    double max_charge, max_grid_weight[GRID_POWERS]; /* as the mesh sees them */
} Totals;

/* A change of globals rewrites only the blocks that have offsets. */
typedef struct {
    int count;
    bool *has_offsets;
} Blocks;

typedef struct {
    cp_model model;               /* owned */
    double dispersion_correction; /* times the volume */
    bool has_power4;
    bool *type_has_lj;

    double *globals;
    cp_particle *particles;
    cp_exception *exceptions;
    Blocks particle_blocks, exception_blocks;
    Totals *block_totals, totals;
    bool is_uploaded, globals_apply;
    long long version; /* counts the changes on the device */
} Parameters;

typedef struct {
    Buffer values, type_table;
    ParameterSections sections; /* of the values */
} ParameterBuffers;

/* Copies a checked model, and touches no device. Free the result after a failure too. */
cp_status cp_parameters_create(const cp_model *model, Parameters *parameters, cp_error *error);
void cp_parameters_free(Parameters *parameters);

/* Brings the buffers up to date. NULL stands for the defaults. */
cp_status cp_parameters_upload(Parameters *parameters, const double *globals, const Queue *queue,
                               ParameterBuffers *buffers);
void cp_parameter_buffers_release(Runtime *runtime, ParameterBuffers *buffers);

#endif
