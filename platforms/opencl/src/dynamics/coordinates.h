/* The host's atoms, with the means to launch kernels on them. */
#ifndef CLUSTERPAIR_DYNAMICS_COORDINATES_H
#define CLUSTERPAIR_DYNAMICS_COORDINATES_H

#include "clusterpair/coordinates.h"
#include "device/journal.h"
#include "kernels/dynamics/coordinates.h"

typedef struct {
    Runtime *runtime;
    cp_coordinates buffers;
} Coordinates;

cp_status cp_coordinates_check(const Coordinates *coordinates, cp_error *error);

/* Builds kernels from a source that follows coordinates.h and positions.cl. */
cp_status cp_coordinates_build(const Coordinates *coordinates, const char *source, const Export *exports,
                               size_t export_count);

/* A work-item for each atom. */
#define LAUNCH_ON_ATOMS(coordinates, kernel, ...)                                                            \
    LAUNCH(&(coordinates)->runtime->queue, kernel, groups_for(kernel, (coordinates)->buffers.atom_count),    \
           __VA_ARGS__)

#define ATOM_RANGE(coordinates) AS_IS((AtomRange){(coordinates)->buffers.atom_count})
#define POSITIONS(coordinates)                                                                               \
    MEMORY((coordinates)->buffers.positions), MEMORY((coordinates)->buffers.corrections)

#endif
