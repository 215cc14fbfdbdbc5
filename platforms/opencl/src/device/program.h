/* Building kernels from the embedded sources. */
#ifndef CLUSTERPAIR_DEVICE_PROGRAM_H
#define CLUSTERPAIR_DEVICE_PROGRAM_H

#include "device/runtime.h"
#include "device/text.h"
#include "kernel_sources.h"

#include <string.h>

/* A zeroed Kernel is one that is not built yet. */
typedef struct {
    cl_kernel handle;
    const char *name;
    int group_size;
} Kernel;

/* Only integers configure a program. A name that starts with a dash is an option of the compiler. */
typedef struct {
    const char *name;
    int value;
} Define;

typedef struct {
    const char *name;
    Kernel *kernel;
} Export;

/* The prelude, the layout, the atomics, the geometry, the sums and a batch's macros come before these
 * sources. Each is embedded, or written by the engine: no user's text reaches the compiler. */
typedef struct {
    const char *const *sources;
    size_t source_count;
    const Define *defines;
    size_t define_count;
    const Export *exports;
    size_t export_count;
} Recipe;

/* Generated source, which an update seldom changes. A zeroed one has none. */
typedef struct {
    const char *text;
    int revision;
} KeptSource;

/* Copies the text and counts a revision, if it differs. */
cp_status cp_keep_source(Runtime *runtime, KeptSource *kept, const Text *source);

/* Builds all of the recipe's kernels or none, and checks that the device can launch them. */
cp_status cp_build_for_team(Runtime *runtime, TeamKind team, Recipe recipe);

static inline cp_status cp_build(Runtime *runtime, Recipe recipe) {
    return cp_build_for_team(runtime, runtime->team, recipe);
}

/* The parts of that, which other files of this folder share. The pool owns what they make. */
typedef struct {
    const char *source, *options;
} ProgramText;

static inline bool is_same_program(ProgramText a, ProgramText b) {
    return strcmp(a.options, b.options) == 0 && strcmp(a.source, b.source) == 0;
}

cp_status cp_copy_program_text(Pool *pool, ProgramText text, ProgramText *copy, cp_error *error);
cp_status cp_hold_program(Pool *pool, cl_program program, cp_error *error);
cp_status cp_compile(Pool *pool, const Runtime *runtime, ProgramText text, cl_program *program);
cp_status cp_compile_to_shelf(Pool *pool, const Runtime *runtime, ProgramText text, cl_program *program);
cp_status cp_create_kernel(Pool *pool, cl_program program, const char *name, cl_kernel *kernel,
                           cp_error *error);

/* Before the end of the runtime, which owns its kernels. */
void cp_kernel_release(Runtime *runtime, Kernel *kernel);

#endif
