/* Builds. Even with its own cache a driver takes tens of milliseconds for one, and the tests start thousands
 * of engines, so a program that repeats an earlier one's source and options takes its kernels from that one.
 */
#include "wrap.h"

#include "check.h"
#include "parts.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum { MOST_PROGRAMS = 4096 };

static struct {
    uint64_t digest;
    cl_program program;
} built[MOST_PROGRAMS];
static int built_count;
static bool builds_afresh;

/* The engine makes all of a program's kernels before it starts on the next. */
static _Thread_local struct {
    cl_program program, twin;
    uint64_t digest;
} latest;

static void share_builds(void *unused) {
    (void)unused;
    builds_afresh = false;
}

void driver_build_afresh(void) {
    builds_afresh = true;
    test_defer(share_builds, NULL);
}

/* FNV-1a */
static void digest(const char *text, size_t length) {
    for (size_t k = 0; k < length; k++)
        latest.digest = (latest.digest ^ (unsigned char)text[k]) * 0x100000001b3;
}

static const char *preamble(void) {
    return current_watcher ? current_watcher->preamble : NULL;
}

WRAP(cl_program, clCreateProgramWithSource)(cl_context context, cl_uint count, const char **sources,
                                            const size_t *lengths, cl_int *status) {
    MAY_FAIL_TO_CREATE(clCreateProgramWithSource, CL_OUT_OF_HOST_MEMORY, status);
    const char *with_preamble[] = {preamble(), sources[0]};
    if (preamble()) {
        CHECK(count == 1 && !lengths);
        sources = with_preamble;
        count = 2;
    }
    latest.digest = 0xcbf29ce484222325;
    for (cl_uint k = 0; k < count; k++)
        digest(sources[k], lengths && lengths[k] ? lengths[k] : strlen(sources[k]));
    latest.program = latest.twin = REAL(clCreateProgramWithSource)(context, count, sources, lengths, status);
    return created(HELD_PROGRAMS, latest.program);
}

WRAP(cl_program, clCreateProgramWithBinary)(cl_context context, cl_uint count, const cl_device_id *devices,
                                            const size_t *lengths, const unsigned char **binaries,
                                            cl_int *statuses, cl_int *status) {
    MAY_FAIL_TO_CREATE(clCreateProgramWithBinary, CL_INVALID_BINARY, status);
    if (current_watcher)
        current_watcher->loads++;
    latest.program = NULL;
    return created(HELD_PROGRAMS, REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries,
                                                                  statuses, status));
}

static void write_source(const char *source, const char *options, bool is_batched) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%016" PRIx64 "-%d.cl", current_watcher->folder, latest.digest,
             is_batched);
    FILE *file = fopen(path, "wx");
    if (!file) {
        CHECK_THAT(errno == EEXIST, "cannot write %s", path);
        return;
    }
    const int written = fprintf(file, "// %s%s\n// %s\n%s", current_watcher->label,
                                is_batched ? ", batched" : "", options, source);
    CHECK_THAT(fclose(file) == 0 && written > 0, "cannot write %s", path);
}

static void write_program(cl_program program, const char *options) {
    size_t size = 0;
    CHECK_EQUAL(clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size), CL_SUCCESS);
    char *source = test_alloc(size, 1);
    CHECK_EQUAL(clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL), CL_SUCCESS);
    write_source(source, options, false);
    if (strstr(source, "device/transfer.cl")) /* a batch's own, which is never rewritten */
        return;
    Text batched = {0};
    cp_rewrite_for_batch(source, &batched);
    write_source(batched.characters, options, true);
    cp_text_free(&batched);
}

WRAP(cl_int, clRetainProgram)(cl_program program) {
    MAY_FAIL(clRetainProgram, CL_OUT_OF_RESOURCES);
    count_held(HELD_PROGRAMS, 1);
    return REAL(clRetainProgram)(program);
}

WRAP(cl_int, clBuildProgram)(cl_program program, cl_uint count, const cl_device_id *devices,
                             const char *options, void(CL_CALLBACK *notify)(cl_program, void *), void *user) {
    MAY_FAIL(clBuildProgram, CL_BUILD_PROGRAM_FAILURE);
    if (current_watcher && current_watcher->builds++ == 0 && current_watcher->before_first_build)
        current_watcher->before_first_build();
    bool shares = !builds_afresh && program == latest.program;
    char newer_options[4096];
    if (preamble() && current_watcher->card) {
        CHECK(strncmp(options, "-cl-std=", strlen("-cl-std=")) == 0);
        snprintf(newer_options, sizeof newer_options, "-cl-std=CL3.0%s", strchr(options, ' '));
        options = newer_options;
    }
    digest(options, strlen(options));
    if (is_dry_run()) {
        driver *watcher = current_watcher;
        if (watcher->folder) {
            const driver before = *watcher; /* so that the writing is not counted as the engine's */
            write_program(program, options);
            *watcher = before;
        }
        return CL_SUCCESS;
    }
    for (int k = 0; shares && k < built_count; k++)
        if (built[k].digest == latest.digest) {
            latest.twin = built[k].program;
            return CL_SUCCESS;
        }
    cl_int status = REAL(clBuildProgram)(program, count, devices, options, notify, user);
    if (status != CL_SUCCESS || !shares || built_count == MOST_PROGRAMS)
        return status;
    built[built_count].digest = latest.digest;
    built[built_count++].program = program;
    return REAL(clRetainProgram)(program);
}

WRAP(cl_kernel, clCreateKernel)(cl_program program, const char *name, cl_int *status) {
    MAY_FAIL_TO_CREATE(clCreateKernel, CL_OUT_OF_RESOURCES, status);
    if (is_dry_run())
        return created(HELD_KERNELS, (void *)name); /* a dry kernel is its name */
    return created(HELD_KERNELS,
                   REAL(clCreateKernel)(program == latest.program ? latest.twin : program, name, status));
}

WRAP(cl_int, clReleaseProgram)(cl_program program) {
    count_held(HELD_PROGRAMS, -1);
    return REAL(clReleaseProgram)(program);
}
