/* The reciprocal part of a plain Ewald sum. */
#ifndef CLUSTERPAIR_WAVES_H
#define CLUSTERPAIR_WAVES_H

#include "pair_list.h"

enum { WAVE_MAX_ROWS = 4096 };

typedef struct {
    Kernel sum_waves, wave_forces;
    Buffer amplitudes;
} Waves;

cp_status cp_waves_enqueue(Queue *queue, Waves *waves, const PairList *list, const Pass *pass);
void cp_waves_release(Runtime *runtime, Waves *waves);

#endif
