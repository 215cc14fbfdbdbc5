/* The queries, answered as a lesser device would. */
#include "wrap.h"

#include <string.h>

#define REPLACE(value, field)                                                                                \
    if (current_watcher->field)                                                                              \
    memcpy(value, &current_watcher->field, sizeof current_watcher->field)

static void hide_extension(char *extensions) {
    char *found =
        current_watcher->hidden_extension ? strstr(extensions, current_watcher->hidden_extension) : NULL;
    if (found)
        memset(found, ' ', strlen(current_watcher->hidden_extension));
}

WRAP(cl_int, clGetDeviceInfo)(cl_device_id device, cl_device_info name, size_t capacity, void *value,
                              size_t *size) {
    MAY_FAIL(clGetDeviceInfo, CL_OUT_OF_RESOURCES);
    cl_int status = REAL(clGetDeviceInfo)(device, name, capacity, value, size);
    if (status != CL_SUCCESS || !current_watcher || !value)
        return status;
    if (name == CL_DEVICE_EXTENSIONS)
        hide_extension(value);
    if (name == CL_DEVICE_TYPE)
        REPLACE(value, device_type);
    if (name == CL_DEVICE_MAX_COMPUTE_UNITS)
        REPLACE(value, compute_units);
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        REPLACE(value, max_group_size);
    if (name == CL_DEVICE_LOCAL_MEM_SIZE)
        REPLACE(value, local_bytes);
    if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
        REPLACE(value, max_buffer_bytes);
    return status;
}

WRAP(cl_int, clGetKernelWorkGroupInfo)(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                       size_t capacity, void *value, size_t *size) {
    MAY_FAIL(clGetKernelWorkGroupInfo, CL_OUT_OF_RESOURCES);
    cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, capacity, value, size);
    if (status != CL_SUCCESS || !current_watcher || !value)
        return status;
    if (name == CL_KERNEL_WORK_GROUP_SIZE)
        REPLACE(value, max_kernel_group_size);
    if (name == CL_KERNEL_LOCAL_MEM_SIZE)
        REPLACE(value, kernel_local_bytes);
    return status;
}
