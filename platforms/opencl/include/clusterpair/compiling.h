/* What spares a new simulation the driver's compiler. */
#ifndef CLUSTERPAIR_COMPILING_H
#define CLUSTERPAIR_COMPILING_H

#include "clusterpair/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps the latest programs of some simulations, which may be on different threads, for each other. It must
 * outlast them, and it holds on to their OpenCL contexts. */
typedef struct cp_shelf cp_shelf;

/* Unless `folder` is empty, it also stores the programs there for other processes. That needs contexts of one
 * device each. */
cp_status cp_shelf_create(const char *folder, cp_shelf **shelf, cp_error *error);
void cp_shelf_destroy(cp_shelf *shelf); /* accepts NULL */

/* Processes that compile into the driver's cache. Each takes an OpenCL context of its own while it runs. */
typedef struct {
    const char *path; /* of the executable that helper/main.c makes */
    int count;        /* the most that may run */
} cp_helpers;

#define CP_MAX_HELPERS 8
#define CP_USUAL_HELPERS (-1) /* as suits the driver and the CPU */

#ifdef __cplusplus
}
#endif
#endif
