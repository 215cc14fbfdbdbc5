#include "model/copy.h"

#include "model/check.h"

#define DUPLICATE(array, count)                                                                              \
    copy->array = cp_pool_copy(pool, model->array, (size_t)(count), sizeof *model->array, &failed)

cp_status cp_model_copy(Pool *pool, const cp_model *model, cp_model *copy, cp_error *error) {
    bool failed = false;
    *copy = *model;
    DUPLICATE(particles, model->particle_count);
    DUPLICATE(exceptions, model->exception_count);
    DUPLICATE(type_pairs, model->type_count * model->type_count);
    DUPLICATE(global_defaults, model->global_count);
    DUPLICATE(particle_offsets, model->particle_offset_count);
    DUPLICATE(exception_offsets, model->exception_offset_count);
    return failed ? OUT_OF_MEMORY(error) : CP_OK;
}

static cp_status check_same_particles(const cp_model *old, const cp_model *update, int index,
                                      cp_error *error) {
    const cp_exception *a = &old->exceptions[index], *b = &update->exceptions[index];
    REQUIRE((a->first == b->first && a->second == b->second) ||
                (a->first == b->second && a->second == b->first),
            "the particles of exception %d have changed", index);
    return CP_OK;
}

static cp_status check_changes(const cp_model *old, const cp_model *merged, const cp_changes *changes,
                               cp_error *error) {
    for (int k = 0; k < changes->particle_count; k++)
        TRY(cp_check_particle(merged, changes->particles[k], error));
    for (int k = 0; k < changes->exception_count; k++) {
        const int index = changes->exceptions[k];
        REQUIRE(is_within(index, 0, old->exception_count - 1), "there is no exception %d to change", index);
        TRY(cp_check_exception(merged, index, error));
        TRY(check_same_particles(old, merged, index, error));
    }
    return CP_OK;
}

cp_status cp_model_merge(const cp_model *old, const cp_model *update, const cp_changes *changes,
                         cp_model *merged, cp_error *error) {
    TRY(cp_check_same_count("particles", old->particle_count, update->particle_count, error));
    TRY(cp_check_same_count("exceptions", old->exception_count, update->exception_count, error));
    TRY(cp_check_same_count("types", old->type_count, update->type_count, error));
    TRY(cp_check_same_count("global parameters", old->global_count, update->global_count, error));
    *merged = *old;
    merged->particles = update->particles;
    merged->exceptions = update->exceptions;
    if (changes != NULL)
        return check_changes(old, merged, changes, error);
    merged->type_pairs = update->type_pairs;
    merged->global_defaults = update->global_defaults;
    merged->particle_offsets = update->particle_offsets;
    merged->particle_offset_count = update->particle_offset_count;
    merged->exception_offsets = update->exception_offsets;
    merged->exception_offset_count = update->exception_offset_count;
    TRY(cp_model_check(merged, error));
    for (int k = 0; k < old->exception_count; k++)
        TRY(check_same_particles(old, merged, k, error));
    return CP_OK;
}
