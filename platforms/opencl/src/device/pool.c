#include "device/pool.h"

#include <string.h>

typedef struct Holding {
    struct Holding *older;
    Release release;
    void *user, *object;
} Holding;

cp_status cp_pool_hold(Pool *pool, Release release, void *user, void *object, cp_error *error) {
    Holding *holding = malloc(sizeof *holding);
    if (holding == NULL) {
        release(user, object);
        return OUT_OF_MEMORY(error);
    }
    *holding = (Holding){pool->newest, release, user, object};
    pool->newest = holding;
    return CP_OK;
}

static void release_memory(UNUSED void *user, void *memory) {
    free(memory);
}

/* Passes on the result of an allocation, or NULL if either fails. */
static void *hold_memory(Pool *pool, void *memory) {
    cp_error unread;
    return memory != NULL && cp_pool_hold(pool, release_memory, NULL, memory, &unread) == CP_OK ? memory
                                                                                                : NULL;
}

void *cp_pool_allocate(Pool *pool, size_t count, size_t size) {
    return hold_memory(pool, calloc(count, size));
}

static Holding **find(Pool *pool, const void *object) {
    Holding **link = &pool->newest;
    while (*link != NULL && (*link)->object != object)
        link = &(*link)->older;
    return link;
}

void *cp_pool_resize(Pool *pool, void *memory, size_t bytes) {
    Holding *holding = *find(pool, memory);
    void *resized = realloc(memory, bytes);
    if (holding == NULL)
        return hold_memory(pool, resized);
    if (resized != NULL)
        holding->object = resized;
    return resized;
}

void *cp_pool_copy(Pool *pool, const void *items, size_t count, size_t size, bool *failed) {
    void *copy = cp_pool_allocate(pool, count + 1, size);
    *failed |= copy == NULL;
    return copy != NULL && count > 0 ? memcpy(copy, items, count * size) : copy;
}

static void release_at(Holding **link) {
    Holding *holding = *link;
    *link = holding->older;
    holding->release(holding->user, holding->object);
    free(holding);
}

void cp_pool_drop(Pool *pool, const void *object) {
    Holding **link = find(pool, object);
    if (*link != NULL)
        release_at(link);
}

void cp_pool_release(Pool *pool) {
    while (pool->newest != NULL)
        release_at(&pool->newest);
}

cp_status cp_storage_reserve(Pool *pool, Storage *storage, size_t bytes, cp_error *error) {
    if (storage->data != NULL && bytes <= storage->bytes)
        return CP_OK;
    cp_pool_drop(pool, storage->data);
    *storage = (Storage){0};
    char *data;
    TRY(ALLOCATE_IN(pool, error, data, bytes));
    *storage = (Storage){data, bytes};
    return CP_OK;
}
