/* Owns things that end together, so that none needs a line of its own to release it. A zeroed Pool is an
 * empty one. */
#ifndef CLUSTERPAIR_DEVICE_POOL_H
#define CLUSTERPAIR_DEVICE_POOL_H

#include "device/error.h"

#include <stdbool.h>
#include <stdlib.h>

typedef void (*Release)(void *user, void *object);
#define UNUSED __attribute__((unused))

typedef struct {
    struct Holding *newest;
} Pool;

/* If this fails, it releases the object. */
cp_status cp_pool_hold(Pool *pool, Release release, void *user, void *object, cp_error *error);

/* As ALLOCATE, for as long as the pool lasts. */
#define ALLOCATE_IN(pool, error, pointer, count)                                                             \
    (((pointer) = cp_pool_allocate(pool, (size_t)(count) + 1, sizeof *(pointer))) != NULL                    \
         ? CP_OK                                                                                             \
         : OUT_OF_MEMORY(error))
void *cp_pool_allocate(Pool *pool, size_t count, size_t size);

/* As realloc(), for memory that the pool owns, or NULL. */
void *cp_pool_resize(Pool *pool, void *memory, size_t bytes);
/* A copy of the items and then a zeroed one, or NULL with *failed set. */
void *cp_pool_copy(Pool *pool, const void *items, size_t count, size_t size, bool *failed);

/* Releases one object early. Accepts NULL. */
void cp_pool_drop(Pool *pool, const void *object);
/* Releases them all, the newest first. */
void cp_pool_release(Pool *pool);

/* For the end of work that took its scratch memory from the pool. */
static inline cp_status cp_pool_release_after(Pool *pool, cp_status status) {
    cp_pool_release(pool);
    return status;
}

/* CPU memory that only grows. A zeroed Storage is an empty one. */
typedef struct {
    void *data;
    size_t bytes;
} Storage;

/* Growing loses the content. */
cp_status cp_storage_reserve(Pool *pool, Storage *storage, size_t bytes, cp_error *error);

#endif
