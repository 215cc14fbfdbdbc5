#include "terms/classes.h"

#include "device/hash.h"
#include "device/shared.h"

#include <stdlib.h>

/* Settling waits for this many rows more than are sorted, so that its cost for each stays small. */
enum { SPARE_ROWS = 16 };

static int compare_keys(const void *first, const void *second) {
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

cp_status cp_classes_reserve(Pool *pool, Classes *classes, int additions, cp_error *error) {
    const int needed = classes->count + classes->promised + additions;
    if (needed > classes->capacity) {
        const int capacity = needed + needed / 2;
        char *rows = cp_pool_resize(pool, classes->rows, (size_t)capacity * class_bytes(classes));
        if (rows == NULL)
            return OUT_OF_MEMORY(error);
        classes->rows = rows;
        classes->capacity = capacity;
    }
    classes->promised += additions;
    return CP_OK;
}

static void merge(Class *into, int members, int particle) {
    into->members += members;
    into->lowest_particle = smaller(into->lowest_particle, particle);
}

void cp_classes_add(Classes *classes, int particle, const double *parameters, int members) {
    const uint64_t key = hash_reals(0, parameters, classes->parameter_count);
    Class *own = bsearch(&key, classes->rows, (size_t)classes->sorted, class_bytes(classes), compare_keys);
    classes->promised = 0;
    if (own != NULL) {
        merge(own, members, particle);
        return;
    }
    own = class_at(classes, classes->count++);
    *own = (Class){.key = key, .members = members, .lowest_particle = particle};
    for (int k = 0; k < classes->parameter_count; k++)
        own->parameters[k] = parameters[k];
    if (classes->count > 2 * classes->sorted + SPARE_ROWS)
        cp_classes_settle(classes);
}

void cp_classes_settle(Classes *classes) {
    if (classes->count > classes->sorted)
        qsort(classes->rows, (size_t)classes->count, class_bytes(classes), compare_keys);
    int kept = 0;
    for (int next = 0; next < classes->count;) {
        Class *own = class_at(classes, next++);
        for (; next < classes->count && class_at(classes, next)->key == own->key; next++)
            merge(own, class_at(classes, next)->members, class_at(classes, next)->lowest_particle);
        if (own->members != 0)
            memmove(class_at(classes, kept++), own, class_bytes(classes));
    }
    classes->count = classes->sorted = kept;
}
