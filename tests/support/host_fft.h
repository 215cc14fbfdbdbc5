/* The host's transform, as the engine's callback. It runs on the device in double precision and never waits,
 * so it hides no race between the engine's queues. */
#ifndef TESTS_HOST_FFT_H
#define TESTS_HOST_FFT_H

#include "clusterpair/engine.h"

typedef struct {
    cp_precision precision;
    int live_plans, runs;
    int failing_call, calls; /* the call of create or run with this number fails; the first is 1 */
    /* If set, these get the input of the latest forward and backward transform. */
    double *grid, *spectrum;
} host_fft;

#define HOST_FFT_FAILURE "the host's transform failed"

cp_fft host_fft_callbacks(host_fft *fft);

#endif
