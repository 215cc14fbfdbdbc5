/* The engine's own way from a mesh's spread weights to its potential; see convolve.cl. It takes fewer
 * launches and passes over memory than the host's transform, which serves the grids that this cannot. */
#ifndef CLUSTERPAIR_CONVOLUTION_H
#define CLUSTERPAIR_CONVOLUTION_H

#include "launch.h"
#include "pass.h"

typedef struct {
    int size[3], radices[3];
    int batch, group_size;
    bool fuses_planes, is_dispersion;
    Buffer roots;
    Kernel forward_z, transform_y, convolve_x, inverse_z;
} Convolution;

typedef struct {
    const Buffer *sums, *spectrum, *potential, *deconvolution;
    double inverse_scale; /* of the fixed-point sums */
    Influence influence;
} ConvolutionInput;

/* False if a size has a prime factor over 13, or is too long for the device's local memory. */
bool cp_convolution_plan(const Runtime *runtime, const int size[3], bool is_dispersion, Convolution *plan);
cp_status cp_convolution_upload_roots(const Queue *queue, Convolution *plan);
void cp_convolution_release(Runtime *runtime, Convolution *plan);

int cp_convolution_tally_rows(const Convolution *plan);

/* Leaves the sums zero. Stops after the tally unless the pass wants forces. */
cp_status cp_convolution_enqueue(Queue *queue, Convolution *plan, ConvolutionInput input, const Pass *pass);

#endif
