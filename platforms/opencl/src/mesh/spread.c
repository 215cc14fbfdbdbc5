#include "mesh/stages.h"

/* The largest weight, in fixed point, is just under two to this power. In single precision a work-group's 128
 * atoms, each with at most 0.22 of its weight at one point, fit a tile's 32 bits; in double, all atoms
 * fit 64. */
enum { FLOAT_WEIGHT_BITS = 26, DOUBLE_WEIGHT_BITS = 40 };

static double fixed_point_scale(MeshJob job, int power) {
    const Totals *totals = &job.force->parameters.totals;
    int exponent = 0;
    (void)frexp(power == WEIGHT_IS_CHARGE ? totals->max_charge : totals->max_grid_weight[power], &exponent);
    /* The floor keeps the scale of vanishing weights inside a float's range. */
    return ldexp(1, (is_double(job.queue->runtime) ? DOUBLE_WEIGHT_BITS : FLOAT_WEIGHT_BITS) -
                        larger(exponent, -64));
}

/* A full tile holds a work-group's atoms of a liquid at the usual spacing, within the 32 KiB that every
 * device has. A compute unit of AMD's has 64 KiB for all its groups, and four of the small tiles fit there.
 */
enum { FULL_TILE_CELLS = 7168, SMALL_TILE_CELLS = 3840 };

static cp_status build_kernel(Runtime *runtime, Kernel *kernel) {
    const char *const sources[] = {cp_source_mesh_layout, cp_source_mesh_splines, cp_source_mesh_spread};
    const Define defines[] = {
        {"TILE_CELLS", has_scarce_local_memory(&runtime->device) ? SMALL_TILE_CELLS : FULL_TILE_CELLS}};
    const Export exports[] = {{"spread", kernel}};
    return cp_build(runtime, (Recipe){ITEMS(sources), ITEMS(defines), ITEMS(exports)});
}

cp_status cp_spread(MeshJob job, int power, ConversionScalars *conversion) {
    Mesh *mesh = job.mesh;
    if (mesh->spread.handle == NULL)
        TRY(build_kernel(job.queue->runtime, &mesh->spread));
    if (!mesh->sums_are_clear)
        TRY(cp_buffer_reserve_zeroed(job.queue, &mesh->sums, mesh->sums.bytes));
    mesh->sums_are_clear = false;
    const SpreadScalars scalars = {.weights = cp_mesh_weights(job, power),
                                   .scale = fixed_point_scale(job, power)};
    *conversion = (ConversionScalars){.point_count = point_count(mesh), .inverse_scale = 1 / scalars.scale};
    cp_queue_enter_stage(job.queue, CP_STAGE_SPREAD);
    return LAUNCH(job.queue, &mesh->spread, groups_for(&mesh->spread, job.atoms->count), SCALARS(scalars),
                  BUFFER(job.atoms->slots), BUFFER(mesh->sums), MEMORY(job.pass->status));
}
