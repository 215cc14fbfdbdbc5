#include "device/program.h"

#include "device/batch/seat.h"
#include "device/rehearsal.h"
#include "device/shelf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append_defines(Text *options, const Define *defines, size_t count) {
    for (size_t i = 0; i < count; i++)
        cp_text_add(options, " %s%s=%d", defines[i].name[0] == '-' ? "" : "-D", defines[i].name,
                    defines[i].value);
}

static void write_options(const Runtime *runtime, TeamKind team, Recipe recipe, Text *options) {
    const char *language = !team.uses_subgroups                ? "CL1.2"
                           : runtime->device.opencl_major >= 3 ? "CL3.0"
                                                               : "CL2.0";
    /* Not -cl-fast-relaxed-math: the kernels must see NaN and infinity. Some drivers print warnings to the
     * user, so those are left to .ci/kernels. */
    cp_text_add(options, "-cl-std=%s -cl-mad-enable -cl-no-signed-zeros -w", language);
    const Define common[] = {
        {"REAL_IS_DOUBLE", is_double(runtime)},
        {"MIXED_IS_DOUBLE", runtime->mixed_size == sizeof(double)},
        {"HAS_LONG_ATOMICS", runtime->device.has_long_atomics},
        {"TEAM_SIZE", team.size},
        {"TEAM_USES_PTX", team.uses_ptx},
        {"TEAM_HAS_HALF_PAIRS", team.uses_ptx && runtime->device.has_half_pairs},
        {"TEAM_USES_WAVE", team.uses_wave},
        {"TEAM_USES_SUBGROUPS", team.uses_subgroups},
        {"TEAM_FIXES_SUBGROUP_SIZE", team.uses_subgroups && runtime->device.can_fix_subgroup_size},
        {"SATURATED_FORCE", (int)CP_SATURATED_FORCE}};
    append_defines(options, ITEMS(common));
    append_defines(options, recipe.defines, recipe.define_count);
}

static void append_build_log(const Runtime *runtime, cl_program program) {
    size_t size = 0;
    cl_device_id device = runtime->device.id;
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        return;
    char *log = calloc(size + 1, 1), *message = runtime->error->message;
    const size_t used = strlen(message);
    if (log != NULL &&
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS)
        (void)snprintf(message + used, sizeof runtime->error->message - used, "\n%s", log);
    free(log);
}

static void release(UNUSED void *user, void *kernel) {
    (void)clReleaseKernel(kernel);
}

cp_status cp_create_kernel(Pool *pool, cl_program program, const char *name, cl_kernel *kernel,
                           cp_error *error) {
    cl_int code = CL_SUCCESS;
    *kernel = clCreateKernel(program, name, &code);
    TRY(cp_check_opencl(error, code, "clCreateKernel"));
    return cp_pool_hold(pool, release, NULL, *kernel, error);
}

static cp_status export_kernel(Runtime *runtime, cl_program program, Export export) {
    cp_error *error = runtime->error;
    const Device *device = &runtime->device;
    cl_kernel handle = NULL;
    TRY(runtime->seat != NULL ? cp_seat_create_kernel(runtime, program, export.name, &handle)
                              : cp_create_kernel(&runtime->pool, program, export.name, &handle, error));
    *export.kernel = (Kernel){handle, export.name, 0};

    size_t required[3] = {0}, allowed = 0;
    cl_ulong local_bytes = 0;
    TRY_CL(error, clGetKernelWorkGroupInfo, handle, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
           sizeof required, required, NULL);
    TRY_CL(error, clGetKernelWorkGroupInfo, handle, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed,
           &allowed, NULL);
    TRY_CL(error, clGetKernelWorkGroupInfo, handle, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
           &local_bytes, NULL);
    if (required[0] > allowed)
        return FAIL(error, CP_UNSUPPORTED, "the kernel %s needs work-groups of %zu, but %s allows it %zu",
                    export.name, required[0], device->name, allowed);
    if (local_bytes > device->local_bytes)
        return FAIL(error, CP_UNSUPPORTED, "the kernel %s needs %llu bytes of local memory, but %s has %llu",
                    export.name, (unsigned long long)local_bytes, device->name,
                    (unsigned long long)device->local_bytes);
    export.kernel->group_size = (int)required[0];
    return CP_OK;
}

cp_status cp_copy_program_text(Pool *pool, ProgramText text, ProgramText *copy, cp_error *error) {
    bool failed = false;
    copy->source = cp_pool_copy(pool, text.source, strlen(text.source), 1, &failed);
    copy->options = cp_pool_copy(pool, text.options, strlen(text.options), 1, &failed);
    return failed ? OUT_OF_MEMORY(error) : CP_OK;
}

static void release_program(UNUSED void *user, void *program) {
    (void)clReleaseProgram(program);
}

cp_status cp_hold_program(Pool *pool, cl_program program, cp_error *error) {
    return cp_pool_hold(pool, release_program, NULL, program, error);
}

cp_status cp_compile(Pool *pool, const Runtime *runtime, ProgramText text, cl_program *program) {
    cl_int code = CL_SUCCESS;
    *program = clCreateProgramWithSource(runtime->context, 1, &text.source, NULL, &code);
    TRY(cp_check_opencl(runtime->error, code, "clCreateProgramWithSource"));
    TRY(cp_hold_program(pool, *program, runtime->error));
    const cp_status status =
        CHECK_CL(runtime->error, clBuildProgram, *program, 1, &runtime->device.id, text.options, NULL, NULL);
    if (status != CP_OK) {
        append_build_log(runtime, *program);
        cp_pool_drop(pool, *program);
    }
    return status;
}

cp_status cp_compile_to_shelf(Pool *pool, const Runtime *runtime, ProgramText text, cl_program *program) {
    TRY(cp_compile(pool, runtime, text, program));
    return cp_shelf_put(runtime, text, *program);
}

/* The kernels keep their program, so it may go with the scratch. */
static cp_status export_kernels(Runtime *runtime, ProgramText text, Recipe recipe, Pool *scratch) {
    cl_program program = NULL;
    TRY(runtime->seat != NULL ? cp_seat_build_program(runtime, text, &program)
                              : cp_shelf_take(scratch, runtime, text, &program));
    if (program == NULL && is_rehearsing(runtime)) {
        for (size_t i = 0; i < recipe.export_count; i++) /* launchers divide by the size */
            recipe.exports[i].kernel->group_size = GROUP_SIZE;
        return cp_rehearsal_note(runtime, text);
    }
    if (program == NULL)
        TRY(cp_compile_to_shelf(scratch, runtime, text, &program));
    for (size_t i = 0; i < recipe.export_count; i++)
        TRY(export_kernel(runtime, program, recipe.exports[i]));
    return CP_OK;
}

static cp_status build(Runtime *runtime, TeamKind team, Recipe recipe, Text *source, Text *options) {
    cp_text_add(source, "%s%s%s%s%s%s%s%s", cp_source_device_prelude, cp_source_device_layout,
                cp_source_device_atomics, cp_source_device_state, cp_source_device_geometry,
                cp_source_device_sums, cp_source_device_batch_layout, cp_source_device_batch);
    for (size_t i = 0; i < recipe.source_count; i++)
        cp_text_add(source, "%s", recipe.sources[i]);
    write_options(runtime, team, recipe, options);
    TRY(cp_text_check(source, runtime->error));
    TRY(cp_text_check(options, runtime->error));

    const ProgramText text = {source->characters, options->characters};
    Pool scratch = {0};
    return cp_pool_release_after(&scratch, export_kernels(runtime, text, recipe, &scratch));
}

cp_status cp_build_for_team(Runtime *runtime, TeamKind team, Recipe recipe) {
    Text source = {0}, options = {0};
    const cp_status status = build(runtime, team, recipe, &source, &options);
    cp_text_free(&source);
    cp_text_free(&options);
    for (size_t i = 0; status != CP_OK && i < recipe.export_count; i++)
        cp_kernel_release(runtime, recipe.exports[i].kernel);
    return status;
}

void cp_kernel_release(Runtime *runtime, Kernel *kernel) {
    cp_pool_drop(&runtime->pool, kernel->handle);
    *kernel = (Kernel){0};
}

cp_status cp_keep_source(Runtime *runtime, KeptSource *kept, const Text *source) {
    TRY(cp_text_check(source, runtime->error));
    if (kept->text != NULL && strcmp(kept->text, source->characters) == 0)
        return CP_OK;
    bool failed = false;
    const char *copy = cp_pool_copy(&runtime->pool, source->characters, source->length, 1, &failed);
    if (failed)
        return OUT_OF_MEMORY(runtime->error);
    cp_pool_drop(&runtime->pool, kept->text);
    *kept = (KeptSource){copy, kept->revision + 1};
    return CP_OK;
}
