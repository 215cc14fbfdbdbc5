#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCES = 16, MAX_OPTIONS_LENGTH = 2048 };

static void append_defines(char *options, const Define *defines) {
    for (; defines != NULL && defines->name != NULL; defines++) {
        const size_t used = strlen(options);
        (void)snprintf(options + used, MAX_OPTIONS_LENGTH - used, " -D%s=%d", defines->name, defines->value);
    }
}

static void write_options(const Runtime *runtime, const Define *own, char *options) {
    const TeamKind team = runtime->team;
    const char *language = !team.uses_subgroups                ? "CL1.2"
                           : runtime->device.opencl_major >= 3 ? "CL3.0"
                                                               : "CL2.0";
    /* Not -cl-fast-relaxed-math: the kernels must see NaN and infinity. */
    (void)snprintf(options, MAX_OPTIONS_LENGTH, "-cl-std=%s -cl-mad-enable -cl-no-signed-zeros -w", language);
    const Define common[] = {
        {"REAL_IS_DOUBLE", is_double(runtime)},
        {"MIXED_IS_DOUBLE", runtime->mixed_size == sizeof(double)},
        {"TEAM_SIZE", team.size},
        {"TEAM_USES_PTX", team.uses_ptx},
        {"TEAM_HAS_HALF_PAIRS", team.uses_ptx && runtime->device.has_half_pairs},
        {"TEAM_USES_SUBGROUPS", team.uses_subgroups},
        {"TEAM_FIXES_SUBGROUP_SIZE", team.uses_subgroups && runtime->device.can_fix_subgroup_size},
        {"SATURATED_FORCE", (int)CP_SATURATED_FORCE},
        {0}};
    append_defines(options, common);
    append_defines(options, own);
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

static cp_status create_kernel(const Runtime *runtime, cl_program program, Export export) {
    cp_error *error = runtime->error;
    const Device *device = &runtime->device;
    cl_int code = CL_SUCCESS;
    cl_kernel handle = clCreateKernel(program, export.name, &code);
    TRY(cp_check_opencl(error, code, "clCreateKernel"));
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

static cp_status compile(const Runtime *runtime, cl_program program, Recipe recipe) {
    char options[MAX_OPTIONS_LENGTH];
    write_options(runtime, recipe.defines, options);
    const cp_status status =
        CHECK_CL(runtime->error, clBuildProgram, program, 1, &runtime->device.id, options, NULL, NULL);
    if (status != CP_OK) {
        append_build_log(runtime, program);
        return status;
    }
    for (const Export *export = recipe.exports; export->name != NULL; export++)
        TRY(create_kernel(runtime, program, *export));
    return CP_OK;
}

cp_status cp_build(Runtime *runtime, Recipe recipe) {
    const char *sources[MAX_SOURCES] = {cp_source_prelude, cp_source_layout, cp_source_geometry,
                                        cp_source_sums};
    cl_uint count = 4;
    for (const char *const *source = recipe.sources; *source != NULL; source++)
        sources[count++] = *source;
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(runtime->context, count, sources, NULL, &code);
    TRY(cp_check_opencl(runtime->error, code, "clCreateProgramWithSource"));
    const cp_status status = compile(runtime, program, recipe);
    (void)clReleaseProgram(program); /* its kernels keep it */
    for (const Export *export = recipe.exports; status != CP_OK && export->name != NULL; export++)
        cp_kernel_release(export->kernel);
    return status;
}

void cp_kernel_release(Kernel *kernel) {
    if (kernel->handle != NULL)
        (void)clReleaseKernel(kernel->handle);
    *kernel = (Kernel){0};
}
