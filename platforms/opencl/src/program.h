/* Building kernels from the embedded sources. */
#ifndef CLUSTERPAIR_PROGRAM_H
#define CLUSTERPAIR_PROGRAM_H

#include "kernel_sources.h"
#include "runtime.h"

/* A zeroed Kernel is one that is not built yet. */
typedef struct {
    cl_kernel handle;
    const char *name;
    int group_size;
} Kernel;

/* Only integers configure a program, so no user's text can reach the compiler. */
typedef struct {
    const char *name;
    int value;
} Define;

typedef struct {
    const char *name;
    Kernel *kernel;
} Export;

/* Each list ends with a zeroed item. The prelude, the layout, the geometry and the sums always come first. */
typedef struct {
    const char *const *sources;
    const Define *defines; /* or NULL */
    const Export *exports;
} Recipe;

/* Builds all of the recipe's kernels or none, and checks that the device can launch them. */
cp_status cp_build(Runtime *runtime, Recipe recipe);

void cp_kernel_release(Kernel *kernel);

#endif
