/* clusterpair-helper compiles programs only so that the driver's cache has them; see src/device/helpers.h.
 * Its input is a JobBoard, and its argument the path of an OpenCL loader. It fails if it leaves a job undone.
 */
#include "device/job_board.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

static void *symbols;

/* Every loader has these functions. A preloaded tool that changes builds must see these too. */
#define CALL(function, ...) ((__typeof__(&(function)))dlsym(symbols, #function))(__VA_ARGS__)

static bool has_uuid(cl_device_id device, const cl_uchar *wanted) {
    cl_uchar uuid[CL_UUID_SIZE_KHR];
    return CALL(clGetDeviceInfo, device, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL) == CL_SUCCESS &&
           memcmp(uuid, wanted, sizeof uuid) == 0;
}

static cl_device_id find_device(const cl_uchar *uuid) {
    cl_platform_id platforms[MAX_PLATFORMS] = {0};
    if (CALL(clGetPlatformIDs, MAX_PLATFORMS, platforms, NULL) != CL_SUCCESS)
        return NULL;
    for (int p = 0; p < MAX_PLATFORMS && platforms[p] != NULL; p++) {
        cl_device_id devices[MAX_DEVICES] = {0};
        if (CALL(clGetDeviceIDs, platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, NULL) != CL_SUCCESS)
            continue;
        for (int d = 0; d < MAX_DEVICES && devices[d] != NULL; d++)
            if (has_uuid(devices[d], uuid))
                return devices[d];
    }
    return NULL;
}

static const char *text_at(const JobBoard *board, int number) {
    const char *text = board->texts;
    for (int k = 0; k < number; k++)
        text += strlen(text) + 1;
    return text;
}

static bool compile(cl_context context, const char *options, const char *source) {
    cl_int code = CL_SUCCESS;
    cl_program program = CALL(clCreateProgramWithSource, context, 1, &source, NULL, &code);
    return code == CL_SUCCESS && CALL(clBuildProgram, program, 0, NULL, options, NULL, NULL) == CL_SUCCESS &&
           CALL(clReleaseProgram, program) == CL_SUCCESS;
}

static bool work(JobBoard *board) {
    cl_device_id device = find_device(board->device);
    if (device == NULL)
        return false;
    cl_int code = CL_SUCCESS;
    cl_context context = CALL(clCreateContext, NULL, 1, &device, NULL, NULL, &code);
    if (code != CL_SUCCESS)
        return false;
    for (int job; (job = take_job(board)) >= 0;)
        if (!compile(context, text_at(board, 2 * job), text_at(board, 2 * job + 1)))
            return false;
    return true;
}

int main(int count, char **arguments) {
    struct stat input;
    JobBoard *board = MAP_FAILED;
    if (count == 2 && fstat(STDIN_FILENO, &input) == 0 && input.st_size > (off_t)sizeof *board)
        board = mmap(NULL, (size_t)input.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, STDIN_FILENO, 0);
    if (board == MAP_FAILED) {
        (void)fputs("ClusterPair starts this program itself, to compile its kernels.\n", stderr);
        return EXIT_FAILURE;
    }
    /* NVIDIA's driver makes a context in half the time if it has one hardware queue. */
    (void)setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", true);
    symbols = dlopen(arguments[1], RTLD_LAZY | RTLD_GLOBAL) != NULL ? dlopen(NULL, RTLD_LAZY) : NULL;
    return symbols != NULL && work(board) ? EXIT_SUCCESS : EXIT_FAILURE;
}
