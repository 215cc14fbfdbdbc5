#include "device/variants.h"

cp_status cp_variant_find(Pool *pool, Variant **list, const void *key, size_t key_bytes, Kernel **kernels,
                          cp_error *error) {
    while (*list != NULL && memcmp((*list)->key, key, key_bytes) != 0)
        list = &(*list)->next;
    if (*list == NULL) {
        *list = cp_pool_allocate(pool, 1, sizeof **list + key_bytes);
        if (*list == NULL)
            return OUT_OF_MEMORY(error);
        memcpy((*list)->key, key, key_bytes);
    }
    *kernels = (*list)->kernels;
    return CP_OK;
}
