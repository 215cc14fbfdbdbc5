#include "mesh/stages.h"

static cp_status build_kernels(Runtime *runtime, HostTransform *host) {
    const char *const sources[] = {cp_source_mesh_layout, cp_source_mesh_influence, cp_source_mesh_solve,
                                   cp_source_mesh_host_transform};
    const Export exports[] = {{"convert_grid", &host->convert_grid}, {"solve", &host->solve}};
    return cp_build(runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)});
}

static cp_status create_plan(Runtime *runtime, Mesh *mesh) {
    const cp_fft fft = mesh->host.fft;
    void *plan = NULL;
    TRY(fft.create(fft.user, (const int[]){mesh->size.x, mesh->size.y, mesh->size.z}, &plan, runtime->error));
    TRY(cp_pool_hold(&runtime->pool, fft.destroy, fft.user, plan, runtime->error));
    mesh->host.plan = plan;
    return CP_OK;
}

static cp_status transform(MeshJob job, int spectrum, bool forward) {
    const Mesh *mesh = job.mesh;
    if (job.queue->timers != NULL)
        job.queue->timers->host_transform_queued = true;
    return mesh->host.fft.run(mesh->host.fft.user, mesh->host.plan, job.queue->handle, mesh->potential.memory,
                              mesh->spectra[spectrum].memory, forward, job.queue->runtime->error);
}

cp_status cp_host_transform_forward(MeshJob job, ConversionScalars conversion, int spectrum) {
    Mesh *mesh = job.mesh;
    HostTransform *host = &mesh->host;
    if (host->solve.handle == NULL)
        TRY(build_kernels(job.queue->runtime, host));
    if (host->plan == NULL)
        TRY(create_plan(job.queue->runtime, mesh));
    TRY(LAUNCH(job.queue, &host->convert_grid, groups_for(&host->convert_grid, conversion.point_count),
               SCALARS(conversion), BUFFER(mesh->sums), BUFFER(mesh->potential)));
    mesh->sums_are_clear = true;
    return transform(job, spectrum, true);
}

cp_status cp_host_transform_solve(MeshJob job, bool has_two_spectra, double multiplicity) {
    const Mesh *mesh = job.mesh;
    const int groups = smaller(groups_for(&mesh->host.solve, wave_count(mesh)), MAX_SOLVE_GROUPS);
    SolveScalars scalars = solve_scalars(job, groups);
    scalars.has_two_spectra = has_two_spectra;
    scalars.influence.scale *= multiplicity;
    cp_queue_enter_stage(job.queue, CP_STAGE_SOLVE);
    return LAUNCH(job.queue, &mesh->host.solve, groups, SCALARS(scalars), BUFFER(job.atoms->slots),
                  BUFFER(mesh->spectra[0]), BUFFER(mesh->spectra[has_two_spectra]),
                  BUFFER(mesh->deconvolution), TALLIES(job.pass->outputs));
}

cp_status cp_host_transform_back(MeshJob job, int spectrum) {
    return transform(job, spectrum, false);
}
