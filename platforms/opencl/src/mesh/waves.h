/* The reciprocal part of an Ewald sum without a mesh. */
#ifndef CLUSTERPAIR_MESH_WAVES_H
#define CLUSTERPAIR_MESH_WAVES_H

#include "terms/nonbonded.h"

enum { WAVE_MAX_ROWS = 4096 };

typedef struct {
    Kernel sum_waves, wave_forces;
    Buffer amplitudes;
} Waves;

cp_status cp_waves_enqueue(Queue *queue, Waves *waves, const Nonbonded *force, const Atoms *atoms,
                           const Pass *pass);

#endif
