/* Launching a kernel. Its scalars travel as one structure with named fields, which its folder's layout.h
 * declares for both sides. Its buffers follow in the order of its signature. */
#ifndef CLUSTERPAIR_DEVICE_LAUNCH_H
#define CLUSTERPAIR_DEVICE_LAUNCH_H

#include "device/buffer.h"
#include "device/program.h"

/* The limit of all of a kernel's arguments, on the least device. */
enum { MAX_ARGUMENT_BYTES = 1024 };

typedef struct {
    const void *value;
    size_t bytes;
    size_t reals_start; /* from this byte on it holds doubles, to be narrowed to the device's precision */
    bool is_common;
} Argument;

/* A structure of integers, then REALS_FOLLOW, then reals. */
#define SCALARS(lvalue)                                                                                      \
    ((Argument){&(lvalue), sizeof(lvalue), offsetof(__typeof__(lvalue), reals_follow) + sizeof(Offset),      \
                false})
/* Passed without narrowing. */
#define AS_IS(lvalue) ((Argument){&(lvalue), sizeof(lvalue), sizeof(lvalue), false})
/* Its reals are of the type `mixed`, so they are narrowed only in single precision. */
#define MIXED_SCALARS(runtime, lvalue)                                                                       \
    ((runtime)->mixed_size == sizeof(double) ? AS_IS(lvalue) : SCALARS(lvalue))

#define MEMORY(handle) ((Argument){(const void *)&(handle), sizeof(cl_mem), sizeof(cl_mem), false})
#define BUFFER(buffer) MEMORY((buffer).memory)
/* NULL costs the driver less, for a buffer that this launch does not touch. */
#define MEMORY_IF(is_used, handle) MEMORY((cl_mem){(is_used) ? (handle) : NULL})

/* For a kernel's first parameters, if it marks them COMMON. A batch merges only launches in which they are
 * equal, and so can leave them where they take no registers. */
static inline Argument common(Argument argument) {
    argument.is_common = true;
    return argument;
}

/* As the device takes it. */
size_t cp_argument_bytes(const Runtime *runtime, const Argument *argument);
void cp_argument_write(const Runtime *runtime, const Argument *argument, void *place);

/* If `done` is not NULL, the launch's event replaces *done. */
cp_status cp_launch(Queue *queue, const Kernel *kernel, int groups, cl_event *done,
                    const Argument *arguments);
/* Without catching up first. */
cp_status cp_launch_at_once(Queue *queue, const Kernel *kernel, int groups, cl_event *done,
                            const Argument *arguments);

/* The same, for the launches that a batch has merged. */
typedef struct {
    int groups, seats;
} Grid;
cp_status cp_launch_grid(Queue *queue, const Kernel *kernel, Grid grid, cl_event *done,
                         const Argument *arguments);

#define LAUNCH_MARKED(queue, kernel, groups, done, ...)                                                      \
    cp_launch(queue, kernel, groups, done, (const Argument[]){__VA_ARGS__, {0}})
#define LAUNCH(queue, kernel, groups, ...) LAUNCH_MARKED(queue, kernel, groups, NULL, __VA_ARGS__)

/* The work-groups that give each item a work-item. */
static inline int groups_for(const Kernel *kernel, int items) {
    return divide_up(items, kernel->group_size);
}

#endif
