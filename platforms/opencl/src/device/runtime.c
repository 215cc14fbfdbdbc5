#include "device/runtime.h"

#include "device/batch/seat.h"

cp_status cp_runtime_create(const cp_host *host, cp_lanes lanes, Runtime *runtime, cp_error *error) {
    *runtime = (Runtime){.context = host->context,
                         .seat = host->seat,
                         .real_size = host->precision == CP_DOUBLE ? sizeof(double) : sizeof(float),
                         .mixed_size = host->precision == CP_SINGLE ? sizeof(float) : sizeof(double),
                         .error = error};
    REQUIRE(host->context != NULL && host->device != NULL && host->queue != NULL,
            "the host's OpenCL context, device or queue is NULL");
    REQUIRE((unsigned)host->precision <= CP_DOUBLE, "unknown precision %d", (int)host->precision);
    TRY(cp_device_query(host->device, &runtime->device, error));
    if (host->seat != NULL)
        runtime->device.compute_units = cp_seat_units(host->seat);
    TRY(cp_device_check(&runtime->device, host->precision, error));
    TRY(cp_device_choose_team(&runtime->device, lanes, &runtime->team, error));
    return cp_queue_borrow(runtime, host->queue, &runtime->queue);
}

void cp_runtime_release(Runtime *runtime) {
    if (runtime->seat != NULL)
        (void)cp_seat_await_all(runtime->seat, &(cp_error){0});
    else if (runtime->queue.handle != NULL)
        (void)clFinish(runtime->queue.handle); /* a transfer may still read the pool's memory */
    cp_pool_release(&runtime->pool);
    cp_queue_release(&runtime->queue);
}
