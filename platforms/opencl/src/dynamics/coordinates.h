/* The host's atoms, with the means to launch kernels on them. */
#ifndef CLUSTERPAIR_DYNAMICS_COORDINATES_H
#define CLUSTERPAIR_DYNAMICS_COORDINATES_H

#include "clusterpair/coordinates.h"
#include "device/launch.h"
#include "kernels/dynamics/coordinates.h"

/* It points into itself, so it cannot be moved. Releasing its queue releases all of it. */
typedef struct {
    Runtime runtime;
    Queue queue;
    cp_coordinates buffers;
    AtomRange range;
} Coordinates;

cp_status cp_coordinates_attach(const cp_host *host, const cp_coordinates *buffers, Coordinates *coordinates,
                                cp_error *error);

/* Builds kernels from a source that follows coordinates.h and positions.cl. */
cp_status cp_coordinates_build(Coordinates *coordinates, const char *source, const Export *exports,
                               size_t export_count);

/* A work-item for each atom. */
#define LAUNCH_ON_ATOMS(coordinates, kernel, ...)                                                            \
    LAUNCH(&(coordinates)->queue, kernel, groups_for(kernel, (coordinates)->range.atom_count), __VA_ARGS__)

#define POSITIONS(coordinates)                                                                               \
    MEMORY((coordinates)->buffers.positions), MEMORY((coordinates)->buffers.corrections)

#endif
