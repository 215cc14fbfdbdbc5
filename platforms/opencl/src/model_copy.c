#include "model_copy.h"

#include "error.h"

#include <stdlib.h>
#include <string.h>

static void *duplicate(const void *items, int count, size_t size, bool *failed) {
    void *copy = calloc((size_t)count + 1, size);
    if (copy == NULL)
        *failed = true;
    else if (count > 0)
        memcpy(copy, items, (size_t)count * size);
    return copy;
}

#define DUPLICATE(array, count) copy->array = duplicate(model->array, count, sizeof *model->array, &failed)

cp_status cp_model_copy(const cp_model *model, cp_model *copy, cp_error *error) {
    bool failed = false;
    *copy = *model;
    DUPLICATE(particles, model->particle_count);
    DUPLICATE(exceptions, model->exception_count);
    DUPLICATE(type_pairs, model->type_count * model->type_count);
    DUPLICATE(global_defaults, model->global_count);
    DUPLICATE(particle_offsets, model->particle_offset_count);
    DUPLICATE(exception_offsets, model->exception_offset_count);
    return failed ? FAIL(error, CP_OUT_OF_MEMORY, "out of host memory") : CP_OK;
}

void cp_model_free(cp_model *copy) {
    free((void *)copy->particles);
    free((void *)copy->exceptions);
    free((void *)copy->type_pairs);
    free((void *)copy->global_defaults);
    free((void *)copy->particle_offsets);
    free((void *)copy->exception_offsets);
    *copy = (cp_model){0};
}

static cp_status check_count(const char *name, int before, int after, cp_error *error) {
    if (before == after)
        return CP_OK;
    return FAIL(error, CP_BAD_INPUT, "the number of %s has changed from %d to %d", name, before, after);
}

cp_status cp_model_merge(const cp_model *old, const cp_model *update, cp_model *merged, cp_error *error) {
    TRY(check_count("particles", old->particle_count, update->particle_count, error));
    TRY(check_count("exceptions", old->exception_count, update->exception_count, error));
    TRY(check_count("types", old->type_count, update->type_count, error));
    TRY(check_count("global parameters", old->global_count, update->global_count, error));
    *merged = *old;
    merged->particles = update->particles;
    merged->exceptions = update->exceptions;
    merged->type_pairs = update->type_pairs;
    merged->global_defaults = update->global_defaults;
    merged->particle_offsets = update->particle_offsets;
    merged->particle_offset_count = update->particle_offset_count;
    merged->exception_offsets = update->exception_offsets;
    merged->exception_offset_count = update->exception_offset_count;
    TRY(cp_model_check(merged, error));
    for (int k = 0; k < old->exception_count; k++) {
        const cp_exception *a = &old->exceptions[k], *b = &merged->exceptions[k];
        if (!(a->first == b->first && a->second == b->second) &&
            !(a->first == b->second && a->second == b->first))
            return FAIL(error, CP_BAD_INPUT, "the particles of exception %d have changed", k);
    }
    return CP_OK;
}
