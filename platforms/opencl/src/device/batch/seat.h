/* What this room's functions do in the place of OpenCL's, for a runtime on a seat of a batch. Once the
 * batch's queue has failed, all of them fail. */
#ifndef CLUSTERPAIR_DEVICE_SEAT_H
#define CLUSTERPAIR_DEVICE_SEAT_H

#include "device/launch.h"

/* The runtime's pool owns the memory. */
cp_status cp_seat_allocate(Runtime *runtime, size_t bytes, cl_mem *memory);

/* The share of the device's compute units that a seat should plan for. */
cl_uint cp_seat_units(const Seat *seat);

/* Both are made once for a batch, which owns them. */
cp_status cp_seat_build_program(Runtime *runtime, ProgramText text, cl_program *program);
cp_status cp_seat_create_kernel(Runtime *runtime, cl_program program, const char *name, cl_kernel *kernel);

cp_status cp_seat_launch(const Runtime *runtime, const Kernel *kernel, int groups, const Argument *arguments);
cp_status cp_seat_clear(const Runtime *runtime, cl_mem memory, size_t bytes);
/* The caller may reuse the data at once. */
cp_status cp_seat_send(const Runtime *runtime, cl_mem memory, size_t offset, size_t bytes, const void *data);

/* The data must last until the fetch of this number has been awaited. They arrive in order. */
typedef unsigned long long FetchNumber;
cp_status cp_seat_fetch(const Runtime *runtime, cl_mem memory, size_t offset, size_t bytes, void *data,
                        FetchNumber *number);
cp_status cp_seat_await(Seat *seat, FetchNumber number, cp_error *error);
cp_status cp_seat_await_all(Seat *seat, cp_error *error);

#endif
