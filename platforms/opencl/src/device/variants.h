/* The kernels of a program's variants, each of which is built on first use. */
#ifndef CLUSTERPAIR_DEVICE_VARIANTS_H
#define CLUSTERPAIR_DEVICE_VARIANTS_H

#include "device/program.h"

enum { KERNELS_PER_VARIANT = 4 };

/* A list, which is NULL while it is empty. */
typedef struct Variant {
    Kernel kernels[KERNELS_PER_VARIANT];
    struct Variant *next;
    unsigned char key[];
} Variant;

/* Adds the variant, with no kernel built, unless it is there. The keys of a list have one type, without
 * padding. */
cp_status cp_variant_find(Pool *pool, Variant **list, const void *key, size_t key_bytes, Kernel **kernels,
                          cp_error *error);

#endif
