/* The OpenCL device that the tests run on: a GPU if there is one. */
#ifndef TESTS_DEVICE_H
#define TESTS_DEVICE_H

#include "clusterpair/engine.h"

#define CHECK_CL(call) CHECK_EQUAL(call, CL_SUCCESS)

typedef struct {
    cl_device_id id;
    cl_context context;
    bool is_gpu;
} device;

const device *test_device(void);
void skip_without_gpu(void);

/* It is released when the test ends. */
cl_mem device_buffer(size_t bytes);
/* With a queue and a state of its own, which are released likewise, and no FFT. */
cp_host device_host(cp_precision precision);

static inline size_t real_size(cp_precision precision) {
    return precision == CP_DOUBLE ? sizeof(double) : sizeof(float);
}

/* Between doubles on the host and values of `size` bytes on the device. Both wait. */
void write_reals(cl_command_queue queue, cl_mem buffer, size_t size, size_t count, const double *values);
void read_reals(cl_command_queue queue, cl_mem buffer, size_t size, size_t count, double *values);

#endif
