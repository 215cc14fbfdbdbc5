/* Seats that ask for the same program get the same kernels, which is how their launches are known to be
 * alike.
 */
#include "device/batch/source.h"
#include "device/batch/state.h"

#include <string.h>

typedef struct Named {
    const char *name;
    cl_kernel kernel;
    struct Named *next;
} Named;

typedef struct Program {
    const char *source, *options;
    cl_program handle;
    Named *kernels;
    struct Program *next;
} Program;

static void release_program(UNUSED void *user, void *program) {
    (void)clReleaseProgram(program);
}

static cp_status add_program(Runtime *runtime, const char *source, const char *options, Program **added) {
    Batch *batch = runtime->seat->batch;
    Pool *pool = &batch->runtime.pool;
    Text rewritten = {0};
    cl_program handle = NULL;
    cp_rewrite_for_batch(source, &rewritten);
    cp_status status = cp_text_check(&rewritten, runtime->error);
    if (status == CP_OK)
        status = cp_compile(runtime, rewritten.characters, options, &handle);
    cp_text_free(&rewritten);
    TRY(status);
    TRY(cp_pool_hold(pool, release_program, NULL, handle, runtime->error));
    bool failed = false;
    const Program program = {cp_pool_copy(pool, source, strlen(source), 1, &failed),
                             cp_pool_copy(pool, options, strlen(options), 1, &failed), handle, NULL,
                             batch->programs};
    *added = cp_pool_copy(pool, &program, 1, sizeof program, &failed);
    if (failed)
        return OUT_OF_MEMORY(runtime->error);
    batch->programs = *added;
    return CP_OK;
}

cp_status cp_seat_build_program(Runtime *runtime, const char *source, const char *options,
                                cl_program *program) {
    Program *found = runtime->seat->batch->programs;
    while (found != NULL && (strcmp(found->options, options) != 0 || strcmp(found->source, source) != 0))
        found = found->next;
    if (found == NULL)
        TRY(add_program(runtime, source, options, &found));
    *program = found->handle;
    return CP_OK;
}

cp_status cp_seat_create_kernel(Runtime *runtime, cl_program program, const char *name, cl_kernel *kernel) {
    Pool *pool = &runtime->seat->batch->runtime.pool;
    Program *own = runtime->seat->batch->programs;
    while (own->handle != program)
        own = own->next;
    Named *found = own->kernels;
    while (found != NULL && strcmp(found->name, name) != 0)
        found = found->next;
    if (found == NULL) {
        TRY(ALLOCATE_IN(pool, runtime->error, found, 1));
        TRY(cp_create_kernel(pool, program, name, &found->kernel, runtime->error));
        found->name = name;
        found->next = own->kernels;
        own->kernels = found;
    }
    *kernel = found->kernel;
    return CP_OK;
}
