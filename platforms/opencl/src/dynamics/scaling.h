/* A barostat's trial move of the positions. */
#ifndef CLUSTERPAIR_DYNAMICS_SCALING_H
#define CLUSTERPAIR_DYNAMICS_SCALING_H

#include "dynamics/coordinates.h"

typedef struct {
    Coordinates atoms;
    Kernel save, scale, restore;
    Buffer table, saved;
    int large_count, molecule_count;
} Scaler;

/* `molecule_of_atom` numbers the molecules from 0 to molecule_count - 1, for each place of the buffers. */
cp_status cp_scaling_create(const Coordinates *atoms, const int *molecule_of_atom, int molecule_count,
                            Scaler *scaler, cp_error *error);

/* A move starts with this. */
cp_status cp_scaling_save(Scaler *scaler, cp_error *error);
/* Multiplies each molecule's centre by the factors, and keeps its shape. */
cp_status cp_scaling_apply(Scaler *scaler, const double factors[3], cp_error *error);
/* Brings back the saved positions, bit for bit. */
cp_status cp_scaling_restore(Scaler *scaler, cp_error *error);

#endif
