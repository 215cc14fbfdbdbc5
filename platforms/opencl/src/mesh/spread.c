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

/* Atoms for each compute unit of a GPU. With fewer, most units would idle while a few go through long jobs.
 */
enum { ATOMS_WORTH_WHOLE_STENCILS = 50 };

static int spread_lanes(const Runtime *runtime, int atom_count) {
    const bool is_small = atom_count / cp_device_units(&runtime->device) < ATOMS_WORTH_WHOLE_STENCILS;
    return runtime->device.is_gpu && runtime->seat == NULL && is_small ? SPLINE_ORDER : 1;
}

void cp_spread_draft(const Runtime *runtime, int atom_count, Draft *draft) {
    DRAFT_INCLUDE(draft, cp_source_mesh_layout, cp_source_mesh_splines, cp_source_mesh_tile,
                  cp_source_mesh_spread);
    DRAFT_DEFINE(draft, {"TILE_CELLS", tile_cells(runtime)},
                 {"SPREAD_LANES", spread_lanes(runtime, atom_count)});
}

cp_status cp_spread_prepare(MeshJob job, int power, SpreadWork *work) {
    Mesh *mesh = job.mesh;
    const int atom_count = job.atoms->count;
    if (!mesh->sums_are_clear)
        TRY(cp_buffer_reserve_zeroed(job.queue, &mesh->sums, mesh->sums.bytes));
    mesh->sums_are_clear = false;
    const double scale = fixed_point_scale(job, power);
    *work = (SpreadWork){
        .scalars = {.weights = cp_mesh_weights(job, power), .scale = scale},
        .conversion = {.point_count = point_count(mesh), .inverse_scale = 1 / scale},
        .groups = divide_up(atom_count, GROUP_SIZE / spread_lanes(job.queue->runtime, atom_count))};
    return CP_OK;
}

cp_status cp_spread(MeshJob job, int power, ConversionScalars *conversion) {
    Mesh *mesh = job.mesh;
    if (mesh->spread.handle == NULL) {
        Draft draft = {0};
        cp_spread_draft(job.queue->runtime, job.atoms->count, &draft);
        TRY(cp_draft_build_one(job.queue->runtime, &draft, "spread", &mesh->spread));
    }
    SpreadWork work;
    TRY(cp_spread_prepare(job, power, &work));
    *conversion = work.conversion;
    cp_queue_enter_stage(job.queue, CP_STAGE_SPREAD);
    return LAUNCH(job.queue, &mesh->spread, work.groups, SCALARS(work.scalars), BUFFER(job.atoms->slots),
                  BUFFER(mesh->sums), MEMORY(job.pass->status));
}
