#include "mesh/waves.h"

#include "mesh/stages.h"

static cp_status build_kernels(Runtime *runtime, Waves *waves) {
    const char *const sources[] = {cp_source_mesh_layout, cp_source_mesh_influence, cp_source_mesh_waves};
    const Export exports[] = {{"sum_waves", &waves->sum_waves}, {"wave_forces", &waves->wave_forces}};
    return cp_build(runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)});
}

cp_status cp_waves_enqueue(Queue *queue, Waves *waves, const Nonbonded *force, const Atoms *atoms,
                           const Pass *pass) {
    const cp_mesh *mesh = &force->parameters.model.coulomb_mesh;
    const GridSize limit = {mesh->size[0], mesh->size[1], mesh->size[2]};
    const int count = (2 * limit.x - 1) * (2 * limit.y - 1) * (2 * limit.z - 1) / 2;
    if (count == 0)
        return CP_OK;
    if (waves->sum_waves.handle == NULL)
        TRY(build_kernels(queue->runtime, waves));
    TRY(cp_buffer_reserve(queue->runtime, &waves->amplitudes, 2 * (size_t)count * queue->runtime->real_size));

    const int groups = smaller(count, WAVE_MAX_ROWS);
    const WaveScalars scalars = {.points = column_place(queue->runtime, atoms, force->term.points),
                                 .limit = limit,
                                 .atom_count = atoms->count,
                                 .stride = atoms->stride,
                                 .wave_count = count,
                                 .tally_kind = pass->outputs->tally_kind,
                                 .first_tally_row = claim_rows(pass->outputs, groups),
                                 .box = atoms->sections.box,
                                 .influence = coulomb_influence(mesh->alpha)};
    cp_queue_enter_stage(queue, CP_STAGE_SOLVE);
    TRY(LAUNCH(queue, &waves->sum_waves, groups, SCALARS(scalars), BUFFER(atoms->slots),
               BUFFER(waves->amplitudes), TALLIES(pass->outputs)));
    if (!pass->outputs->forces)
        return CP_OK;
    cp_queue_enter_stage(queue, CP_STAGE_GATHER);
    return LAUNCH(queue, &waves->wave_forces, groups_for(&waves->wave_forces, atoms->count), SCALARS(scalars),
                  BUFFER(atoms->slots), BUFFER(waves->amplitudes), BUFFER(atoms->force_planes));
}
