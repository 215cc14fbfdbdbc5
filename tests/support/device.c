#include "device.h"

#include "check.h"
#include "parts.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PLATFORMS = 16 };

static cl_device_id first_device(cl_device_type type) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    CHECK_THAT(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) == CL_SUCCESS,
               "no OpenCL driver was found");
    for (cl_uint k = 0; k < count && k < MOST_PLATFORMS; k++) {
        cl_device_id id = NULL;
        if (clGetDeviceIDs(platforms[k], type, 1, &id, NULL) == CL_SUCCESS)
            return id;
    }
    return NULL;
}

const device *test_device(void) {
    static device chosen;
    if (chosen.context)
        return &chosen;
    chosen.id = first_device(CL_DEVICE_TYPE_GPU);
    if (!chosen.id)
        chosen.id = first_device(CL_DEVICE_TYPE_ALL);
    CHECK_THAT(chosen.id, "no OpenCL device was found");

    char name[256];
    cl_device_type type;
    CHECK_CL(clGetDeviceInfo(chosen.id, CL_DEVICE_NAME, sizeof name, name, NULL));
    CHECK_CL(clGetDeviceInfo(chosen.id, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    chosen.is_gpu = !(type & CL_DEVICE_TYPE_CPU); /* a simulator claims every type */
    printf("OpenCL device: %s\n", name);

    cl_int status;
    chosen.context = clCreateContext(NULL, 1, &chosen.id, NULL, NULL, &status);
    CHECK_CL(status);
    return &chosen;
}

void skip_without_gpu(void) {
    if (!test_device()->is_gpu)
        test_skip("needs a GPU");
}

static void release_queue(void *queue) {
    CHECK_CL(clFinish(queue));
    CHECK_CL(clReleaseCommandQueue(queue));
}

static cl_command_queue device_queue(void) {
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(test_device()->context, test_device()->id, 0, &status);
    CHECK_CL(status);
    test_defer(release_queue, queue);
    return queue;
}

static void release_runtime(void *runtime) {
    cp_runtime_release(runtime);
}

cp_host device_host(cp_precision precision) {
    cp_host host = {test_device()->context, test_device()->id, device_queue(), precision, {0}, NULL, NULL};
    cp_error error;
    Runtime *runtime = test_alloc(1, sizeof *runtime);
    test_defer(release_runtime, runtime);
    CHECK_THAT(cp_runtime_create(&host, CP_LANES_BARRIER, runtime, &error) == CP_OK &&
                   cp_state_create(runtime, &host.state) == CP_OK,
               "%s", error.message);
    return host;
}

static void release_buffer(void *buffer) {
    CHECK_CL(clReleaseMemObject(buffer));
}

cl_mem device_buffer(size_t bytes) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(test_device()->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    CHECK_CL(status);
    test_defer(release_buffer, buffer);
    return buffer;
}

void write_reals(cl_command_queue queue, cl_mem buffer, size_t size, size_t count, const double *values) {
    float *narrow = malloc(count * sizeof *narrow);
    CHECK(narrow);
    for (size_t k = 0; k < count; k++)
        narrow[k] = (float)values[k];
    const void *source = size == sizeof(float) ? (const void *)narrow : values;
    cl_int status = clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, count * size, source, 0, NULL, NULL);
    free(narrow);
    CHECK_CL(status);
}

void read_reals(cl_command_queue queue, cl_mem buffer, size_t size, size_t count, double *values) {
    CHECK_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * size, values, 0, NULL, NULL));
    /* Widens in place, so from the end. */
    for (size_t k = count; size == sizeof(float) && k > 0; k--) {
        float narrow;
        memcpy(&narrow, (char *)values + (k - 1) * sizeof narrow, sizeof narrow);
        values[k - 1] = narrow;
    }
}
