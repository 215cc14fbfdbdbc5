/* One particle-mesh sum: the Coulomb one, or the dispersion one of LJPME. */
#ifndef CLUSTERPAIR_MESH_H
#define CLUSTERPAIR_MESH_H

#include "device/draft.h"
#include "device/shared.h"
#include "kernels/mesh/layout.h"
#include "terms/nonbonded.h"

/* The engine's own way from the spread weights to the potential; see convolve.cl. It takes fewer launches and
 * passes over memory than the host's transform, which serves the grids that this cannot. */
typedef struct {
    int size[3], radices[3];
    int sequences, group_size;
    bool fuses_planes;
    Kernel forward_z, transform_y, convolve_x, inverse_z;
} Convolution;

typedef struct {
    cp_fft fft;
    void *plan;
    Kernel convert_grid, solve;
} HostTransform;

typedef struct {
    GridSize size;
    float curvature;
    double alpha;
    bool is_dispersion, couples_powers;
    bool uses_host_fft;
    Convolution convolution;
    HostTransform host;
    Kernel spread, gather;
    Buffer sums;      /* fixed point, and zero between passes */
    Buffer potential; /* the weights before the host's transform, the potential after either */
    Buffer spectra[2];
    Buffer
        deconvolution; /* for the host's transform; the engine's own keeps its tables behind the spectrum */
    bool sums_are_clear;
} Mesh;

typedef struct {
    Queue *queue;
    Mesh *mesh;
    const Nonbonded *force;
    const Atoms *atoms;
    const Pass *pass;
    bool leaves_gather; /* to the kernel that ends the evaluation */
} MeshJob;

cp_status cp_mesh_create(const Queue *queue, const cp_model *model, const cp_options *options,
                         bool is_dispersion, cp_fft fft, Mesh *mesh);

/* Accepts a mesh that was never created. */
int cp_mesh_max_rows(const Mesh *mesh);

cp_status cp_mesh_enqueue(MeshJob job);

Weights cp_mesh_weights(MeshJob job, int power);

/* How a work-group reads the mesh; see interpolate.cl. */
typedef struct {
    int lanes, atoms;
    bool uses_tile;
} Gathering;

Gathering cp_gather_plan(const Runtime *runtime, int atom_count);
void cp_gather_draft(const Runtime *runtime, Gathering gathering, Draft *draft);

#endif
