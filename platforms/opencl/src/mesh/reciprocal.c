#include "mesh/reciprocal.h"

#include "model/method.h"

cp_status cp_reciprocal_create(const Queue *queue, const Nonbonded *force, const cp_options *options,
                               cp_fft fft, Reciprocal *reciprocal) {
    const cp_model *model = &force->parameters.model;
    reciprocal->force = uses_ewald(model) ? force : NULL;
    if (uses_mesh(model))
        TRY(cp_mesh_create(queue, model, options, false, fft, &reciprocal->coulomb));
    if (model->method == CP_LJPME)
        TRY(cp_mesh_create(queue, model, options, true, fft, &reciprocal->dispersion));
    return CP_OK;
}

int cp_reciprocal_max_rows(const Reciprocal *reciprocal) {
    if (reciprocal->force != NULL && !uses_mesh(&reciprocal->force->parameters.model))
        return WAVE_MAX_ROWS;
    return cp_mesh_max_rows(&reciprocal->coulomb) + cp_mesh_max_rows(&reciprocal->dispersion);
}

cp_status cp_reciprocal_enqueue(Queue *queue, Reciprocal *reciprocal, const Atoms *atoms, const Pass *pass,
                                MeshJob *left) {
    const Nonbonded *force = reciprocal->force;
    const cp_model *model = &force->parameters.model;
    if (!uses_mesh(model))
        return cp_waves_enqueue(queue, &reciprocal->waves, force, atoms, pass);
    if (model->method == CP_LJPME)
        TRY(cp_mesh_enqueue((MeshJob){queue, &reciprocal->dispersion, force, atoms, pass, false}));
    const MeshJob job = {queue, &reciprocal->coulomb, force, atoms, pass, left->mesh == NULL};
    if (job.leaves_gather)
        *left = job;
    return cp_mesh_enqueue(job);
}
