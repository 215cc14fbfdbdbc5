#include "mesh/stages.h"

static cp_status build_kernel(Runtime *runtime, Kernel *kernel) {
    const char *const sources[] = {cp_source_mesh_layout, cp_source_mesh_splines, cp_source_mesh_interpolate,
                                   cp_source_mesh_gather};
    const Define defines[] = {{"GATHER_LANES", gather_lanes(runtime)}};
    const Export exports[] = {{"gather", kernel}};
    return cp_build(runtime, (Recipe){ITEMS(sources), ITEMS(defines), ITEMS(exports)});
}

cp_status cp_gather(MeshJob job, int power) {
    Mesh *mesh = job.mesh;
    const Atoms *atoms = job.atoms;
    if (job.leaves_gather || !job.pass->outputs->forces)
        return CP_OK;
    if (mesh->gather.handle == NULL)
        TRY(build_kernel(job.queue->runtime, &mesh->gather));
    const GatherScalars scalars = {.weights = cp_mesh_weights(job, power), .stride = atoms->stride};
    cp_queue_enter_stage(job.queue, CP_STAGE_GATHER);
    return LAUNCH(job.queue, &mesh->gather, gather_groups(&mesh->gather, atoms->count), AS_IS(scalars),
                  BUFFER(atoms->slots), BUFFER(mesh->potential), BUFFER(atoms->force_planes),
                  MEMORY(job.pass->status));
}
