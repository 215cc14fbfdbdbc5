/* Launching a kernel, with its arguments listed in the order of its signature. */
#ifndef CLUSTERPAIR_LAUNCH_H
#define CLUSTERPAIR_LAUNCH_H

#include "buffer.h"
#include "program.h"

typedef struct {
    const void *value;
    size_t bytes;
    bool holds_reals; /* doubles, to be narrowed to the device's precision */
} Argument;

#define AS_IS(lvalue) ((Argument){&(lvalue), sizeof(lvalue), false})
#define MEMORY(handle) ((Argument){(const void *)&(handle), sizeof(cl_mem), false})
#define BUFFER(buffer) MEMORY((buffer).memory)
/* NULL costs the driver less, for a buffer that this launch does not touch. */
#define MEMORY_IF(is_used, handle) MEMORY((cl_mem){(is_used) ? (handle) : NULL})
#define INT(value) ((Argument){&(cl_int){(value)}, sizeof(cl_int), false})
#define ULONG(value) ((Argument){&(cl_ulong){(value)}, sizeof(cl_ulong), false})
#define REAL(value) ((Argument){&(double){(value)}, sizeof(double), true})
#define REALS(lvalue) ((Argument){&(lvalue), sizeof(lvalue), true})

/* If `done` is not NULL, the launch's event replaces *done. */
cp_status cp_launch(Queue *queue, const Kernel *kernel, int groups, cl_event *done,
                    const Argument *arguments);

#define LAUNCH_MARKED(queue, kernel, groups, done, ...)                                                      \
    cp_launch(queue, kernel, groups, done, (const Argument[]){__VA_ARGS__, {0}})
#define LAUNCH(queue, kernel, groups, ...) LAUNCH_MARKED(queue, kernel, groups, NULL, __VA_ARGS__)

/* The work-groups that give each item a work-item. */
static inline int groups_for(const Kernel *kernel, int items) {
    return divide_up(items, kernel->group_size);
}

#endif
