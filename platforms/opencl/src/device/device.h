/* Facts about a device. They never change, and hold no OpenCL object. */
#ifndef CLUSTERPAIR_DEVICE_H
#define CLUSTERPAIR_DEVICE_H

#include "clusterpair/engine.h"

enum { VENDOR_AMD = 0x1002, VENDOR_INTEL = 0x8086, VENDOR_NVIDIA = 0x10de };

typedef struct {
    cl_device_id id;
    char name[256], version[128], driver[128];
    cl_uint vendor;
    int opencl_major;
    bool is_gpu;
    cl_uint compute_units;
    size_t max_group_size;
    cl_ulong local_bytes, max_buffer_bytes;
    bool has_double, has_long_atomics, has_priorities, has_ptx;
    bool has_half_pairs;      /* PTX that takes the minimum of two half-precision numbers at once */
    bool has_ordered_atomics; /* PTX that releases and acquires */
    unsigned subgroup_sizes;  /* the sum of the widths at which it has shuffle and ballot */
    bool can_fix_subgroup_size;
    cl_uint wave_width; /* where the compiler has AMD's ballot and permute, and otherwise 0 */
} Device;

cp_status cp_device_query(cl_device_id id, Device *device, cp_error *error);

/* Refuses a device that cannot run the kernels. */
cp_status cp_device_check(const Device *device, cp_precision precision, cp_error *error);

#endif
