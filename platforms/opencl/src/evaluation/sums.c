#include "evaluation/sums.h"

static cp_status zero(DeviceShare *device, cl_mem memory, size_t bytes, cp_error *error) {
    return cp_buffer_clear(queue_for(&device->runtime, error), &(Buffer){memory, bytes}, bytes);
}

static size_t column_bytes(const DeviceShare *device) {
    return device->runtime.mixed_size * device->buffers.energy_count;
}

static cp_status clear_derivatives(DeviceShare *device, cp_error *error) {
    return zero(device, device->buffers.derivatives, column_bytes(device) * device->buffers.derivative_count,
                error);
}

cp_status cp_sums_clear(DeviceShare *device, unsigned want, cp_error *error) {
    const cp_buffers *buffers = &device->buffers;
    REQUIRE(buffers->forces != NULL && buffers->energies != NULL,
            "the simulation has no buffers for its sums");
    TRY(zero(device, buffers->forces, 3 * sizeof(cl_long) * buffers->force_stride, error));
    if (want & CP_WANT_ENERGY)
        TRY(zero(device, buffers->energies, column_bytes(device), error));
    return clear_derivatives(device, error);
}

cp_status cp_sums_read_energy(DeviceShare *device, double *energy, cp_error *error) {
    const cp_buffers *buffers = &device->buffers;
    return cp_buffer_add_columns(queue_for(&device->runtime, error), buffers->energies, buffers->energy_count,
                                 1, energy);
}

cp_status cp_sums_take_derivatives(DeviceShare *device, double *derivatives, cp_error *error) {
    const cp_buffers *buffers = &device->buffers;
    TRY(cp_buffer_add_columns(queue_for(&device->runtime, error), buffers->derivatives, buffers->energy_count,
                              buffers->derivative_count, derivatives));
    return clear_derivatives(device, error);
}
