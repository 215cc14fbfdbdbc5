#include "device/batch/batch.h"

#include "device/pool.h"

struct Batch {
    cp_host host;
    int seat_count;
};

cp_status cp_batch_create(const cp_host *host, int seat_count, Batch **batch, cp_error *error) {
    cl_int code = CL_SUCCESS;
    TRY(ALLOCATE(error, *batch, 1));
    **batch = (Batch){{.context = host->context, .device = host->device, .precision = host->precision}, seat_count};
    (*batch)->host.queue = clCreateCommandQueue(host->context, host->device, 0, &code);
    return cp_check_opencl(error, code, "clCreateCommandQueue");
}

void cp_batch_destroy(Batch *batch) {
    if (batch != NULL && batch->host.queue != NULL)
        (void)clReleaseCommandQueue(batch->host.queue);
    free(batch);
}

cp_host cp_batch_host(Batch *batch, UNUSED int seat) {
    return batch->host;
}

cp_status cp_batch_perform(Batch *batch, SeatTask task, void *user, UNUSED cp_error *error) {
    for (int seat = 0; seat < batch->seat_count; seat++)
        task(user, seat);
    return CP_OK;
}
