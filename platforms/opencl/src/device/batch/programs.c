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
    ProgramText text;
    cl_program handle;
    Named *kernels;
    struct Program *next;
} Program;

static cp_status add_program(Runtime *runtime, ProgramText text, Program **added) {
    Batch *batch = runtime->seat->batch;
    Pool *pool = &batch->runtime.pool;
    Text rewritten = {0};
    cl_program handle = NULL;
    cp_rewrite_for_batch(text.source, &rewritten);
    cp_status status = cp_text_check(&rewritten, runtime->error);
    if (status == CP_OK)
        status = cp_compile(pool, runtime, (ProgramText){rewritten.characters, text.options}, &handle);
    cp_text_free(&rewritten);
    TRY(status);
    TRY(cp_copy_program_text(pool, text, &text, runtime->error));
    TRY(ALLOCATE_IN(pool, runtime->error, *added, 1));
    **added = (Program){text, handle, NULL, batch->programs};
    batch->programs = *added;
    return CP_OK;
}

cp_status cp_seat_build_program(Runtime *runtime, ProgramText text, cl_program *program) {
    Program *found = runtime->seat->batch->programs;
    while (found != NULL && !is_same_program(found->text, text))
        found = found->next;
    if (found == NULL)
        TRY(add_program(runtime, text, &found));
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
