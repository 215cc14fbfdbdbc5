#include "host_fft.h"

#include "check.h"
#include "device.h"
#include "dft.h"
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>

/* Each step is one launch over the whole complex grid. */
enum { LOAD_GRID, LOAD_SPECTRUM, TRANSFORM_AXIS, STORE_GRID, STORE_SPECTRUM };
enum { ITEMS_PER_GROUP = 64 };

static const char *const SOURCE =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "enum { LOAD_GRID, LOAD_SPECTRUM, TRANSFORM_AXIS, STORE_GRID, STORE_SPECTRUM };\n"
    "double get(global const double *a, int i, int wide) {\n"
    "    return wide ? a[i] : ((global const float *)a)[i];\n"
    "}\n"
    "void put(global double *a, int i, int wide, double value) {\n"
    "    if (wide) a[i] = value; else ((global float *)a)[i] = value;\n"
    "}\n"
    "kernel void fft_step(global const double *in, global double *out, int8 settings) {\n"
    "    const int3 n = settings.s012;\n"
    "    const int step = settings.s3, wide = settings.s4, count = settings.s5, stride = settings.s6;\n"
    "    const int i = get_global_id(0), x = i / n.z / n.y, y = i / n.z % n.y, z = i % n.z, nh = n.z / 2 + "
    "1;\n"
    "    if (x >= n.x) return;\n"
    "    const int stored = z < nh ? (x * n.y + y) * nh + z\n"
    "                              : ((n.x - x) % n.x * n.y + (n.y - y) % n.y) * nh + n.z - z;\n"
    "    if (step == LOAD_GRID) {\n"
    "        vstore2((double2)(get(in, i, wide), 0), i, out);\n"
    "    } else if (step == LOAD_SPECTRUM) {\n"
    "        out[2 * i] = get(in, 2 * stored, wide);\n"
    "        out[2 * i + 1] = get(in, 2 * stored + 1, wide) * (z < nh ? 1 : -1);\n"
    "    } else if (step == TRANSFORM_AXIS) {\n"
    "        const int k = i / stride % count;\n"
    "        const double c = cospi(2.0 * k / count), s = settings.s7 * sinpi(2.0 * k / count);\n"
    "        double2 sum = 0;\n"
    "        for (int j = count - 1; j >= 0; j--)\n"
    "            sum = c * sum + s * (double2)(-sum.y, sum.x) + vload2(i + (j - k) * stride, in);\n"
    "        vstore2(sum, i, out);\n"
    "    } else if (step == STORE_GRID) {\n"
    "        put(out, i, wide, in[2 * i]);\n"
    "    } else if (z < nh) {\n"
    "        put(out, 2 * stored, wide, in[2 * i]);\n"
    "        put(out, 2 * stored + 1, wide, in[2 * i + 1]);\n"
    "    }\n"
    "}\n";

typedef struct {
    int size[3];
    cl_kernel kernel;
    cl_mem work[2];
} plan;

/* The callbacks are the host's code, so each hides its calls from the engine's watcher. */

/* Built once, by the first call of host_fft_callbacks. */
static cl_program program;

static bool fails_now(host_fft *fft, cp_error *error) {
    if (++fft->calls != fft->failing_call)
        return false;
    snprintf(error->message, sizeof error->message, HOST_FFT_FAILURE);
    return true;
}

static cp_status create(void *user, const int size[3], void **result, cp_error *error) {
    host_fft *fft = user;
    if (fails_now(fft, error))
        return CP_OPENCL_FAILED;
    driver *watcher = driver_watch(NULL);
    plan *p = *result = calloc(1, sizeof *p);
    CHECK(p);
    memcpy(p->size, size, sizeof p->size);
    cl_int status;
    p->kernel = clCreateKernel(program, "fft_step", &status);
    CHECK_CL(status);
    for (int k = 0; k < 2; k++) {
        p->work[k] = clCreateBuffer(test_device()->context, CL_MEM_READ_WRITE,
                                    grid_points(size) * sizeof(cl_double2), NULL, &status);
        CHECK_CL(status);
    }
    fft->live_plans++;
    driver_watch(watcher);
    return CP_OK;
}

static void destroy(void *user, void *handle) {
    plan *p = handle;
    driver *watcher = driver_watch(NULL);
    CHECK_CL(clReleaseKernel(p->kernel));
    for (int k = 0; k < 2; k++)
        CHECK_CL(clReleaseMemObject(p->work[k]));
    free(p);
    ((host_fft *)user)->live_plans--;
    driver_watch(watcher);
}

static void launch(const plan *p, cl_command_queue queue, cl_mem in, cl_mem out, cl_int settings[8],
                   int step) {
    size_t local = ITEMS_PER_GROUP, global = (grid_points(p->size) + local - 1) / local * local;
    settings[3] = step;
    CHECK_CL(clSetKernelArg(p->kernel, 0, sizeof(cl_mem), (const void *)&in));
    CHECK_CL(clSetKernelArg(p->kernel, 1, sizeof(cl_mem), (const void *)&out));
    CHECK_CL(clSetKernelArg(p->kernel, 2, sizeof(cl_int8), settings));
    CHECK_CL(clEnqueueNDRangeKernel(queue, p->kernel, 1, NULL, &global, &local, 0, NULL, NULL));
}

static cp_status run(void *user, void *handle, cl_command_queue queue, cl_mem real, cl_mem spectrum,
                     bool forward, cp_error *error) {
    host_fft *fft = user;
    const plan *p = handle;
    const int *n = p->size;
    if (fails_now(fft, error))
        return CP_OPENCL_FAILED;
    driver *watcher = driver_watch(NULL);
    fft->runs++;
    if (forward && fft->grid)
        read_reals(queue, real, real_size(fft->precision), grid_points(n), fft->grid);
    if (!forward && fft->spectrum)
        read_reals(queue, spectrum, real_size(fft->precision), 2 * spectrum_points(n), fft->spectrum);

    cl_int settings[8] = {n[0], n[1], n[2], 0, fft->precision == CP_DOUBLE, 1, 1, forward ? -1 : 1};
    launch(p, queue, forward ? real : spectrum, p->work[0], settings, forward ? LOAD_GRID : LOAD_SPECTRUM);
    for (int axis = 2; axis >= 0; axis--) {
        settings[6] *= settings[5];
        settings[5] = n[axis];
        launch(p, queue, p->work[axis % 2], p->work[1 - axis % 2], settings, TRANSFORM_AXIS);
    }
    launch(p, queue, p->work[1], forward ? spectrum : real, settings, forward ? STORE_SPECTRUM : STORE_GRID);
    driver_watch(watcher);
    return CP_OK;
}

cp_fft host_fft_callbacks(host_fft *fft) {
    if (!program) {
        cl_int status;
        const char *source = SOURCE;
        program = clCreateProgramWithSource(test_device()->context, 1, &source, NULL, &status);
        CHECK_CL(status);
        CHECK_CL(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    }
    return (cp_fft){fft, create, run, destroy};
}
