#include "waves.h"

#include "influence.h"

static cp_status build_kernels(Runtime *runtime, Waves *waves) {
    const char *const sources[] = {cp_source_influence, cp_source_waves, NULL};
    const Export exports[] = {{"sum_waves", &waves->sum_waves}, {"wave_forces", &waves->wave_forces}, {0}};
    return cp_build(runtime, (Recipe){sources, NULL, exports});
}

cp_status cp_waves_enqueue(Queue *queue, Waves *waves, const PairList *list, const Pass *pass) {
    const cp_mesh *mesh = &pass->parameters->model.coulomb_mesh;
    const cl_int4 limit = {{mesh->size[0], mesh->size[1], mesh->size[2], 0}};
    const int count = (2 * limit.s[0] - 1) * (2 * limit.s[1] - 1) * (2 * limit.s[2] - 1) / 2;
    if (count == 0)
        return CP_OK;
    if (waves->sum_waves.handle == NULL)
        TRY(build_kernels(queue->runtime, waves));
    TRY(cp_buffer_reserve(queue->runtime, &waves->amplitudes, 2 * (size_t)count * queue->runtime->real_size));

    const Influence influence = coulomb_influence(mesh->alpha, &pass->box);
    const int groups = smaller(count, WAVE_MAX_ROWS), first_row = cp_tallies_claim(pass->tallies, groups);
    cp_queue_enter_stage(queue, CP_STAGE_SOLVE);
    TRY(LAUNCH(queue, &waves->sum_waves, groups, BUFFER(list->clusters), INT(list->atom_count),
               REALS(influence), REALS(pass->box), AS_IS(limit), INT(count), BUFFER(waves->amplitudes),
               INT(pass->tallies->kind), BUFFER(pass->tallies->rows), INT(first_row)));
    if (!pass->wants_forces)
        return CP_OK;
    cp_queue_enter_stage(queue, CP_STAGE_GATHER);
    return LAUNCH(queue, &waves->wave_forces, groups_for(&waves->wave_forces, list->atom_count),
                  BUFFER(list->clusters), INT(list->atom_count), REALS(pass->box), AS_IS(limit), INT(count),
                  BUFFER(waves->amplitudes), BUFFER(list->force_planes), INT(list->stride),
                  ULONG(pass->number));
}

void cp_waves_release(Runtime *runtime, Waves *waves) {
    cp_kernel_release(&waves->sum_waves);
    cp_kernel_release(&waves->wave_forces);
    cp_buffer_release(runtime, &waves->amplitudes);
}
