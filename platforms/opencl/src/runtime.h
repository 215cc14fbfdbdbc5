/* What every part of one engine needs to talk to its device. */
#ifndef CLUSTERPAIR_RUNTIME_H
#define CLUSTERPAIR_RUNTIME_H

#include "device.h"
#include "error.h"
#include "shared.h"

typedef struct {
    cl_context context;
    Device device;
    TeamKind team;
    size_t real_size, mixed_size;
    size_t device_bytes;
    cp_error *error; /* the present caller's */
} Runtime;

static inline bool is_double(const Runtime *runtime) {
    return runtime->real_size == sizeof(double);
}

#endif
