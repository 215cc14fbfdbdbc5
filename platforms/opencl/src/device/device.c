#include "device/device.h"

#include "device/error.h"
#include "device/shared.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUERY(error, id, name, value)                                                                        \
    CHECK_CL(error, clGetDeviceInfo, id, name, sizeof(value), &(value), NULL)

/* The caller frees *text, also after a failure. */
static cp_status query_text(cl_device_id id, cl_device_info name, char **text, cp_error *error) {
    size_t size = 0;
    TRY_CL(error, clGetDeviceInfo, id, name, 0, NULL, &size);
    TRY(ALLOCATE(error, *text, size));
    return CHECK_CL(error, clGetDeviceInfo, id, name, size, *text, NULL);
}

static bool has_word(const char *words, const char *word) {
    const size_t length = strlen(word);
    for (const char *at = strstr(words, word); at != NULL; at = strstr(at + length, word)) {
        if (at[length] == ' ' || at[length] == '\0')
            return true;
    }
    return false;
}

static cp_status query_subgroups(Device *device, const char *extensions, cp_error *error) {
    if (!has_word(extensions, "cl_khr_subgroup_ballot") || !has_word(extensions, "cl_khr_subgroup_shuffle"))
        return CP_OK;
    device->can_fix_subgroup_size = has_word(extensions, "cl_intel_required_subgroup_size");
    if (device->can_fix_subgroup_size) {
        size_t sizes[32] = {0};
        const cl_int code =
            clGetDeviceInfo(device->id, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL);
        /* PoCL compiles any width, and so has no list. confirm_team() checks the width that it gets. */
        if (code == CL_INVALID_VALUE)
            device->subgroup_sizes = 8 | 16 | 32 | 64;
        else
            TRY(cp_check_opencl(error, code, "clGetDeviceInfo"));
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            device->subgroup_sizes |= (sizes[i] & (sizes[i] - 1)) == 0 ? (unsigned)sizes[i] : 0;
    }
    return CP_OK;
}

/* AMD's drivers have "LC" in their version where their compiler is clang. */
static cp_status query_waves(Device *device, const char *extensions, cp_error *error) {
    if (!device->is_gpu || !has_word(extensions, "cl_amd_device_attribute_query") ||
        strstr(device->driver, ",LC)") == NULL)
        return CP_OK;
    return QUERY(error, device->id, CL_DEVICE_WAVEFRONT_WIDTH_AMD, device->wave_width);
}

static cp_status read_extensions(Device *device, const char *extensions, cp_error *error) {
    device->has_double = has_word(extensions, "cl_khr_fp64");
    device->has_long_atomics = has_word(extensions, "cl_khr_int64_base_atomics");
    device->has_priorities = device->opencl_major >= 2 && has_word(extensions, "cl_khr_priority_hints");
    device->has_ptx = has_word(extensions, "cl_nv_compiler_options");
    if (device->has_ptx) {
        cl_uint generation = 0;
        TRY(QUERY(error, device->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, generation));
        device->has_half_pairs = generation >= 8;
        device->has_ordered_atomics = generation >= 7;
    }
    TRY(query_waves(device, extensions, error));
    return query_subgroups(device, extensions, error);
}

static cp_status query_with_texts(Device *device, char *texts[4], cp_error *error) {
    TRY(query_text(device->id, CL_DEVICE_NAME, &texts[0], error));
    TRY(query_text(device->id, CL_DEVICE_VERSION, &texts[1], error));
    TRY(query_text(device->id, CL_DEVICE_EXTENSIONS, &texts[2], error));
    TRY(query_text(device->id, CL_DRIVER_VERSION, &texts[3], error));
    (void)snprintf(device->driver, sizeof device->driver, "%s", texts[3]);
    (void)snprintf(device->name, sizeof device->name, "%s", texts[0]);
    (void)snprintf(device->version, sizeof device->version, "%s", texts[1]);
    device->opencl_major = (int)strtol(texts[1] + strcspn(texts[1], "0123456789"), NULL, 10);
    return read_extensions(device, texts[2], error);
}

cp_status cp_device_query(cl_device_id id, Device *device, cp_error *error) {
    *device = (Device){.id = id};
    cl_device_type type = 0;
    TRY(QUERY(error, id, CL_DEVICE_TYPE, type));
    device->is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
    TRY(QUERY(error, id, CL_DEVICE_VENDOR_ID, device->vendor));
    TRY(QUERY(error, id, CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units));
    TRY(QUERY(error, id, CL_DEVICE_MAX_WORK_GROUP_SIZE, device->max_group_size));
    TRY(QUERY(error, id, CL_DEVICE_LOCAL_MEM_SIZE, device->local_bytes));
    TRY(QUERY(error, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_buffer_bytes));

    char *texts[4] = {NULL};
    const cp_status status = query_with_texts(device, texts, error);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    return status;
}

cp_status cp_device_check(const Device *device, cp_precision precision, cp_error *error) {
    if (precision != CP_SINGLE && !device->has_double)
        return FAIL(error, CP_UNSUPPORTED, "%s lacks double precision (cl_khr_fp64); use single",
                    device->name);
    if (device->max_group_size < SUPER_SIZE)
        return FAIL(error, CP_UNSUPPORTED, "%s allows work-groups of %zu, but the kernels need %d",
                    device->name, device->max_group_size, SUPER_SIZE);
    if (device->local_bytes < MIN_LOCAL_BYTES)
        return FAIL(error, CP_UNSUPPORTED, "%s has %llu bytes of local memory, but the kernels need %d",
                    device->name, (unsigned long long)device->local_bytes, MIN_LOCAL_BYTES);
    return CP_OK;
}
