/* One particle-mesh sum: the Coulomb one, or the dispersion one of LJPME. */
#ifndef CLUSTERPAIR_MESH_H
#define CLUSTERPAIR_MESH_H

#include "pair_list.h"

/* A Lorentz-Berthelot grid solves four times. */
enum { SOLVE_GROUPS = 2048, MESH_MAX_ROWS = 4 * SOLVE_GROUPS };

typedef struct {
    Kernel spread, convert_grid, solve, gather;
} MeshKernels;

typedef struct {
    cl_int4 size;
    double alpha;
    bool is_dispersion, couples_powers;
    cp_fft fft;
    void *plan;
    Buffer sums;      /* fixed point, and zero between passes */
    Buffer potential; /* the weights before the transform, the potential after it */
    Buffer spectra[2], deconvolution;
    bool sums_are_clear;
} Mesh;

cp_status cp_mesh_create(const Queue *queue, const cp_model *model, bool is_dispersion, cp_fft fft,
                         Mesh *mesh);
void cp_mesh_release(Runtime *runtime, Mesh *mesh);
void cp_mesh_kernels_release(MeshKernels *kernels);

/* The dispersion mesh adds its forces to the list's sums. The Coulomb mesh leaves its potential for the
 * kernel that ends the evaluation. */
cp_status cp_mesh_enqueue(Queue *queue, MeshKernels *kernels, Mesh *mesh, const PairList *list,
                          const Pass *pass);

#endif
