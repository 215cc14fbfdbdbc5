/* The launchers behind cp_mesh_enqueue(), each in the file that is named like its kernels'. */
#ifndef CLUSTERPAIR_MESH_STAGES_H
#define CLUSTERPAIR_MESH_STAGES_H

#include "mesh/mesh.h"

enum { MAX_SOLVE_GROUPS = 2048 };

static inline int point_count(const Mesh *mesh) {
    return mesh->size.x * mesh->size.y * mesh->size.z;
}

static inline int wave_count(const Mesh *mesh) {
    return mesh->size.x * mesh->size.y * (mesh->size.z / 2 + 1);
}

/* The constants of the two influence functions; see influence.cl. Charges carry the Coulomb constant. */
static inline Influence coulomb_influence(double alpha) {
    return (Influence){1 / (2 * PI), square(PI / alpha)};
}

static inline Influence dispersion_influence(double alpha) {
    return (Influence){-PI * SQRT_PI * cube(alpha) / 6, square(PI / alpha)};
}

/* Claims a tally row for each of the work-groups. */
static inline SolveScalars solve_scalars(MeshJob job, int groups) {
    const Mesh *mesh = job.mesh;
    return (SolveScalars){.size = mesh->size,
                          .is_dispersion = mesh->is_dispersion,
                          .tally_kind = job.pass->outputs->tally_kind,
                          .first_tally_row = claim_rows(job.pass->outputs, groups),
                          .box = job.atoms->sections.box,
                          .influence =
                              (mesh->is_dispersion ? dispersion_influence : coulomb_influence)(mesh->alpha)};
}

/* A full tile holds a work-group's atoms of a liquid at the usual spacing. A compute unit of AMD's has 64 KiB
 * for all its groups, and four of the small tiles fit there. */
static inline int tile_cells(const Runtime *runtime) {
    enum { FULL_TILE_CELLS = 5376, SMALL_TILE_CELLS = 3840 };
    return has_scarce_local_memory(&runtime->device) ? SMALL_TILE_CELLS : FULL_TILE_CELLS;
}

typedef struct {
    SpreadScalars scalars;
    ConversionScalars conversion;
    int groups;
} SpreadWork;

/* The parts of cp_spread and cp_convolve that a joint launch shares. */
void cp_spread_draft(const Runtime *runtime, int atom_count, Draft *draft);
cp_status cp_spread_prepare(MeshJob job, int power, SpreadWork *work);
void cp_convolution_draft(const Convolution *plan, bool is_dispersion, Draft *draft);

/* Also says how to read the fixed-point sums. The kernel that reads them leaves them zero. */
cp_status cp_spread(MeshJob job, int power, ConversionScalars *conversion);
cp_status cp_gather(MeshJob job, int power);

/* False if a size has a prime factor over 13, or is too long for the device's local memory. */
bool cp_convolution_plan(const Runtime *runtime, const int size[3], Convolution *plan);
/* The same plan for other work-groups, with more sequences in each if they fit. */
Convolution cp_convolution_regroup(const Runtime *runtime, const Convolution *plan, int group_size,
                                   int sequences);
int cp_convolution_tally_rows(const Convolution *plan);

/* Stops after the tally unless the pass wants forces. */
cp_status cp_convolve(MeshJob job, ConversionScalars conversion);

/* The same in three steps, through the host's transform and one of the mesh's spectra. */
cp_status cp_host_transform_forward(MeshJob job, ConversionScalars conversion, int spectrum);
cp_status cp_host_transform_solve(MeshJob job, bool has_two_spectra, double multiplicity);
cp_status cp_host_transform_back(MeshJob job, int spectrum);

#endif
