/* One particle-mesh sum: the Coulomb one, or the dispersion one of LJPME. */
#ifndef CLUSTERPAIR_MESH_H
#define CLUSTERPAIR_MESH_H

#include "convolution.h"
#include "pair_list.h"

typedef struct {
    cl_int4 size;
    double alpha;
    bool is_dispersion, couples_powers;
    bool uses_host_fft;
    Convolution convolution;
    cp_fft fft;
    void *plan;
    Kernel spread, gather, convert_grid, solve; /* the last two serve the host's transform */
    Buffer sums;                                /* fixed point, and zero between passes */
    Buffer potential;                           /* the weights before the transform, the potential after it */
    Buffer spectra[2], deconvolution;
    bool sums_are_clear;
} Mesh;

cp_status cp_mesh_create(const Queue *queue, const cp_model *model, const cp_options *options,
                         bool is_dispersion, cp_fft fft, Mesh *mesh);
void cp_mesh_release(Runtime *runtime, Mesh *mesh);

/* Accepts a mesh that was never created. */
int cp_mesh_max_rows(const Mesh *mesh);

/* The work-items that read the mesh for one atom, and the work-groups of such a kernel; see interpolate.cl.
 */
static inline int gather_lanes(const Runtime *runtime) {
    return runtime->device.is_gpu ? SPLINE_ORDER : 1;
}

static inline int gather_groups(const Kernel *kernel, int atom_count) {
    return divide_up(atom_count, kernel->group_size == GROUP_SIZE ? GROUP_SIZE : GATHER_GROUP_ATOMS);
}

/* The dispersion mesh adds its forces to the list's sums. The Coulomb mesh leaves its potential for the
 * kernel that ends the evaluation. */
cp_status cp_mesh_enqueue(Queue *queue, Mesh *mesh, const PairList *list, const Pass *pass);

#endif
