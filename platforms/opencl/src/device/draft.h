/* A program that is put together from the sources of several stages. */
#ifndef CLUSTERPAIR_DEVICE_DRAFT_H
#define CLUSTERPAIR_DEVICE_DRAFT_H

#include "device/program.h"

enum { MAX_DRAFT_ITEMS = 64 };

/* A zeroed Draft is empty. */
typedef struct {
    Text text;
    const char *sources[MAX_DRAFT_ITEMS];
    Define defines[MAX_DRAFT_ITEMS];
    size_t source_count, define_count;
    int group_size; /* 0 if the kernels state their own */
} Draft;

/* Each source is taken once, however many stages need it. */
void cp_draft_include(Draft *draft, const char *const *sources, size_t count);
void cp_draft_define(Draft *draft, const Define *defines, size_t count);

#define DRAFT_INCLUDE(draft, ...) cp_draft_include(draft, ITEMS(((const char *const[]){__VA_ARGS__})))
#define DRAFT_DEFINE(draft, ...) cp_draft_define(draft, ITEMS(((const Define[]){__VA_ARGS__})))

/* For NVIDIA's compiler, which ignores the limit if a kernel states the size of its work-groups. */
void cp_draft_limit_registers(Draft *draft, int registers, int group_size);

/* As cp_build_for_team. It also frees the draft. */
cp_status cp_draft_build(Runtime *runtime, TeamKind team, Draft *draft, const Export *exports, size_t count);

static inline cp_status cp_draft_build_one(Runtime *runtime, Draft *draft, const char *name, Kernel *kernel) {
    return cp_draft_build(runtime, runtime->team, draft, &(Export){name, kernel}, 1);
}

#endif
