/* All of one force's reciprocal sums. A zeroed Reciprocal has none. */
#ifndef CLUSTERPAIR_MESH_RECIPROCAL_H
#define CLUSTERPAIR_MESH_RECIPROCAL_H

#include "mesh/mesh.h"
#include "mesh/waves.h"

typedef struct {
    const Nonbonded *force;
    Mesh coulomb, dispersion;
    Waves waves;
} Reciprocal;

cp_status cp_reciprocal_create(const Queue *queue, const Nonbonded *force, const cp_options *options,
                               cp_fft fft, Reciprocal *reciprocal);
int cp_reciprocal_max_rows(const Reciprocal *reciprocal);

/* The first Coulomb mesh of a pass leaves its potential for the kernel that ends the evaluation, and its job
 * in *left, whose mesh is NULL until then. All the others add their forces to the sums. */
cp_status cp_reciprocal_enqueue(Queue *queue, Reciprocal *reciprocal, const Atoms *atoms, const Pass *pass,
                                MeshJob *left);

#endif
