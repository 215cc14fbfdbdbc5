#include "mesh/stages.h"

/* Atoms for each compute unit of a GPU. With fewer, a tile's longer chain of waits costs more than its
 * fewer loads save. */
enum { ATOMS_WORTH_TILES = 300 };

Gathering cp_gather_plan(const Runtime *runtime, int atom_count) {
    const bool is_gpu = runtime->device.is_gpu;
    /* The compilers of AMD and Intel run out of registers for a tile's gather. */
    const bool is_worth_tiles =
        runtime->device.has_ptx && atom_count / cp_device_units(&runtime->device) >= ATOMS_WORTH_TILES;
    if (!is_double(runtime) && (!is_gpu || is_worth_tiles))
        return (Gathering){1, GROUP_SIZE, true};
    const int lanes = is_gpu ? SPLINE_ORDER : 1;
    return (Gathering){lanes, GROUP_SIZE / lanes, false};
}

void cp_gather_draft(const Runtime *runtime, Gathering gathering, Draft *draft) {
    DRAFT_INCLUDE(draft, cp_source_mesh_layout, cp_source_mesh_splines,
                  gathering.uses_tile ? cp_source_mesh_tile : "", cp_source_mesh_interpolate);
    DRAFT_DEFINE(draft, {"GATHER_LANES", gathering.lanes}, {"GATHER_ATOMS", gathering.atoms},
                 {"GATHERS_FROM_TILE", gathering.uses_tile});
    if (gathering.uses_tile)
        DRAFT_DEFINE(draft, {"TILE_CELLS", tile_cells(runtime)});
}

cp_status cp_gather(MeshJob job, int power) {
    Mesh *mesh = job.mesh;
    const Atoms *atoms = job.atoms;
    if (job.leaves_gather || !job.pass->outputs->forces)
        return CP_OK;
    Runtime *runtime = job.queue->runtime;
    const Gathering gathering = cp_gather_plan(runtime, atoms->count);
    if (mesh->gather.handle == NULL) {
        Draft draft = {0};
        cp_gather_draft(runtime, gathering, &draft);
        DRAFT_INCLUDE(&draft, cp_source_mesh_gather);
        TRY(cp_draft_build_one(runtime, &draft, "gather", &mesh->gather));
    }
    const GatherScalars scalars = {.weights = cp_mesh_weights(job, power), .stride = atoms->stride};
    cp_queue_enter_stage(job.queue, CP_STAGE_GATHER);
    return LAUNCH(job.queue, &mesh->gather, divide_up(atoms->count, gathering.atoms), AS_IS(scalars),
                  BUFFER(atoms->slots), BUFFER(mesh->potential), BUFFER(atoms->force_planes),
                  MEMORY(job.pass->status));
}
