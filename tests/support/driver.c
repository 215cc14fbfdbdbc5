/* The watcher, and the calls that allocate, release and enqueue. */
#include "wrap.h"

#include "check.h"

#include <stdlib.h>

_Thread_local driver *current_watcher;

driver *driver_watch(driver *watcher) {
    driver *before = current_watcher;
    current_watcher = watcher;
    return before;
}

bool must_fail(const char *call, const char *error_name) {
    if (!current_watcher || ++current_watcher->calls != current_watcher->failing_call)
        return false;
    current_watcher->failed_call = call;
    current_watcher->error_name = error_name;
    return true;
}

void count_held(held_kind kind, int change) {
    if (current_watcher)
        current_watcher->held[kind] += change;
}

void check_nothing_held(const driver *watcher) {
    const char *const names[HELD_KINDS] = {"host allocations", "buffers", "mappings", "queues",
                                           "programs",         "kernels", "events"};
    for (int kind = 0; kind < HELD_KINDS; kind++)
        CHECK_THAT(watcher->held[kind] == 0, "%d %s are still held", watcher->held[kind], names[kind]);
}

void driver_fail_call(driver *watcher, int call) {
    test_note("failing call %d", call);
    *watcher = (driver){.failing_call = call};
}

bool check_fault_report(driver *watcher, cp_status status, const cp_error *error) {
    watcher->failing_call = 0;
    if (watcher->failed_call == NULL) {
        CHECK_THAT(status == CP_OK, "an error without a fault: %s", error->message);
        return false;
    }
    CHECK_THAT(status != CP_OK, "the failure of %s was ignored", watcher->failed_call);
    if (watcher->error_name == NULL) {
        CHECK_EQUAL(status, CP_OUT_OF_MEMORY);
        CHECK_CONTAINS(error->message, "memory");
        return true;
    }
    CHECK(status == CP_OPENCL_FAILED || status == CP_OUT_OF_MEMORY);
    CHECK_CONTAINS(error->message, watcher->failed_call);
    CHECK_CONTAINS(error->message, watcher->error_name);
    return true;
}

WRAP(void *, malloc)(size_t size) {
    return must_fail("malloc", NULL) ? NULL : created(HELD_HOST_MEMORY, REAL(malloc)(size));
}

WRAP(void *, calloc)(size_t count, size_t size) {
    return must_fail("calloc", NULL) ? NULL : created(HELD_HOST_MEMORY, REAL(calloc)(count, size));
}

WRAP(void *, realloc)(void *memory, size_t size) {
    if (must_fail("realloc", NULL))
        return NULL;
    count_held(HELD_HOST_MEMORY, memory == NULL);
    return REAL(realloc)(memory, size);
}

WRAP(void, free)(void *memory) {
    count_held(HELD_HOST_MEMORY, -(memory != NULL));
    REAL(free)(memory);
}

WRAP(cl_mem, clCreateBuffer)(cl_context context, cl_mem_flags flags, size_t size, void *data,
                             cl_int *status) {
    MAY_FAIL_TO_CREATE(clCreateBuffer, CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
    return created(HELD_BUFFERS, REAL(clCreateBuffer)(context, flags, size, data, status));
}

WRAP(cl_mem, clCreateSubBuffer)(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *region, cl_int *status) {
    MAY_FAIL_TO_CREATE(clCreateSubBuffer, CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
    return created(HELD_BUFFERS, REAL(clCreateSubBuffer)(buffer, flags, type, region, status));
}

WRAP(cl_command_queue, clCreateCommandQueue)(cl_context context, cl_device_id device,
                                             cl_command_queue_properties flags, cl_int *status) {
    MAY_FAIL_TO_CREATE(clCreateCommandQueue, CL_OUT_OF_HOST_MEMORY, status);
    return created(HELD_QUEUES, REAL(clCreateCommandQueue)(context, device, flags, status));
}

WRAP(cl_command_queue, clCreateCommandQueueWithProperties)(cl_context context, cl_device_id device,
                                                           const cl_queue_properties *properties,
                                                           cl_int *status) {
    MAY_FAIL_TO_CREATE(clCreateCommandQueue, CL_OUT_OF_HOST_MEMORY, status);
    return created(HELD_QUEUES,
                   REAL(clCreateCommandQueueWithProperties)(context, device, properties, status));
}

WRAP(cl_int, clRetainCommandQueue)(cl_command_queue queue) {
    MAY_FAIL(clRetainCommandQueue, CL_OUT_OF_RESOURCES);
    count_held(HELD_QUEUES, 1);
    return REAL(clRetainCommandQueue)(queue);
}

WRAP(cl_int, clRetainEvent)(cl_event event) {
    MAY_FAIL(clRetainEvent, CL_OUT_OF_RESOURCES);
    count_held(HELD_EVENTS, 1);
    return REAL(clRetainEvent)(event);
}

WRAP(cl_int, clReleaseMemObject)(cl_mem buffer) {
    count_held(HELD_BUFFERS, -1);
    return REAL(clReleaseMemObject)(buffer);
}

WRAP(cl_int, clReleaseCommandQueue)(cl_command_queue queue) {
    count_held(HELD_QUEUES, -1);
    return REAL(clReleaseCommandQueue)(queue);
}

WRAP(cl_int, clReleaseKernel)(cl_kernel kernel) {
    count_held(HELD_KERNELS, -1);
    return is_dry_run() ? CL_SUCCESS : REAL(clReleaseKernel)(kernel);
}

WRAP(cl_int, clReleaseEvent)(cl_event event) {
    count_held(HELD_EVENTS, -1);
    return REAL(clReleaseEvent)(event);
}

/* A launch's arguments all fail alike, so the first stands for them. */
WRAP(cl_int, clSetKernelArg)(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (index == 0)
        MAY_FAIL(clSetKernelArg, CL_OUT_OF_RESOURCES);
    return is_dry_run() ? CL_SUCCESS : REAL(clSetKernelArg)(kernel, index, size, value);
}

WRAP(cl_int, clFlush)(cl_command_queue queue) {
    MAY_FAIL(clFlush, CL_OUT_OF_RESOURCES);
    if (current_watcher)
        current_watcher->flushes++;
    return REAL(clFlush)(queue);
}

static void count_wait(bool waits) {
    if (current_watcher)
        current_watcher->waits += waits;
}

/* A real failure of this call leaves nothing running either. */
WRAP(cl_int, clFinish)(cl_command_queue queue) {
    count_wait(true);
    cl_int status = REAL(clFinish)(queue);
    MAY_FAIL(clFinish, CL_OUT_OF_RESOURCES);
    return status;
}

WRAP(cl_int, clWaitForEvents)(cl_uint count, const cl_event *events) {
    MAY_FAIL(clWaitForEvents, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    count_wait(true);
    return REAL(clWaitForEvents)(count, events);
}

/* Every call that enqueues ends with these parameters. */
#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *done
#define EVENTS wait_count, waits, done

static cl_int enqueued(const cl_event *done, cl_int status) {
    count_held(HELD_EVENTS, done != NULL && status == CL_SUCCESS);
    return status;
}

WRAP(cl_int, clEnqueueMarkerWithWaitList)(cl_command_queue queue, EVENT_PARAMETERS) {
    MAY_FAIL(clEnqueueMarkerWithWaitList, CL_OUT_OF_RESOURCES);
    return enqueued(done, REAL(clEnqueueMarkerWithWaitList)(queue, EVENTS));
}

WRAP(cl_int, clEnqueueNDRangeKernel)(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *global, const size_t *local,
                                     EVENT_PARAMETERS) {
    MAY_FAIL(clEnqueueNDRangeKernel, CL_OUT_OF_RESOURCES);
    if (current_watcher)
        current_watcher->launches++;
    if (is_dry_run() && strcmp((const char *)kernel, "pairs") == 0)
        current_watcher->pair_teams = (int)(*global / *local);
    if (is_dry_run())
        return enqueued(done, REAL(clEnqueueMarkerWithWaitList)(queue, EVENTS));
    return enqueued(done,
                    REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, EVENTS));
}

WRAP(cl_int, clEnqueueReadBuffer)(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                  size_t size, void *data, EVENT_PARAMETERS) {
    MAY_FAIL(clEnqueueReadBuffer, CL_OUT_OF_RESOURCES);
    count_wait(blocks);
    return enqueued(done, REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, size, data, EVENTS));
}

WRAP(cl_int, clEnqueueWriteBuffer)(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                   size_t size, const void *data, EVENT_PARAMETERS) {
    MAY_FAIL(clEnqueueWriteBuffer, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    count_wait(blocks);
    return enqueued(done, REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, data, EVENTS));
}

WRAP(cl_int, clEnqueueFillBuffer)(cl_command_queue queue, cl_mem buffer, const void *pattern,
                                  size_t pattern_size, size_t offset, size_t size, EVENT_PARAMETERS) {
    MAY_FAIL(clEnqueueFillBuffer, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return enqueued(done,
                    REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, EVENTS));
}

WRAP(cl_int, clEnqueueCopyBuffer)(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                  size_t to_offset, size_t size, EVENT_PARAMETERS) {
    MAY_FAIL(clEnqueueCopyBuffer, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return enqueued(done, REAL(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, size, EVENTS));
}

WRAP(cl_int, clEnqueueBarrierWithWaitList)(cl_command_queue queue, EVENT_PARAMETERS) {
    MAY_FAIL(clEnqueueBarrierWithWaitList, CL_OUT_OF_RESOURCES);
    return enqueued(done, REAL(clEnqueueBarrierWithWaitList)(queue, EVENTS));
}

WRAP(void *, clEnqueueMapBuffer)(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                                 size_t offset, size_t size, EVENT_PARAMETERS, cl_int *status) {
    MAY_FAIL_TO_CREATE(clEnqueueMapBuffer, CL_MAP_FAILURE, status);
    void *mapped = REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, size, EVENTS, status);
    enqueued(done, *status);
    return created(HELD_MAPPINGS, mapped);
}

WRAP(cl_int, clEnqueueUnmapMemObject)(cl_command_queue queue, cl_mem buffer, void *mapped, EVENT_PARAMETERS) {
    count_held(HELD_MAPPINGS, -1);
    return enqueued(done, REAL(clEnqueueUnmapMemObject)(queue, buffer, mapped, EVENTS));
}
